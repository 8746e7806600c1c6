"""Read mkdocs.yml, and refuse by name what cannot work on this site. MkDocs checks the rest."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from needleboard.formats.benchmark import Benchmark
from needleboard.formats.limits import MIB
from needleboard.formats.problems import DataError, Problem, quoted, raise_errors, refusal, suggest
from needleboard.store.parsing.files import read_text
from needleboard.store.parsing.yaml_file import parse_yaml

# What `init` writes as `site_name`. It stands for the benchmark's own name.
_UNNAMED = "Needleboard"
_PLUGINS = ("needleboard", "search")
_SETTINGS = (
    *("site_name", "site_description", "site_author", "site_url", "repo_url", "copyright"),
    *("docs_dir", "site_dir", "nav", "exclude_docs", "not_in_nav", "markdown_extensions", "strict"),
    *("theme", "extra_css", "extra_javascript", "plugins", "use_directory_urls"),
    *("dev_addr", "watch", "remote_branch", "remote_name"),
)
_THEME_SETTINGS = ("name", "palette", "logo", "favicon", "icon", "features", "font", "language")
_FEATURES = (
    *("content.code.annotate", "content.code.copy", "content.tabs.link", "content.tooltips"),
    "navigation.tabs",
)
_INSTEAD = {
    "theme.custom_dir": "put templates in templates/",
    "extra_templates": "put templates in templates/",
    "validation": "remove it: every link of a page is checked, and `strict: true` makes a dead one an error",
    "draft_docs": "use `exclude_docs`",
    "extra": "add to the footer in templates/page.html, and add scripts with `extra_javascript`",
}
# Settings that can have only one value, and why.
_FIXED = {
    "use_directory_urls": (True, "cited addresses end in a slash"),
    "theme.name": ("material", "the pages are made for Material"),
    "theme.font": (False, "the site asks nothing of other hosts, so load a font in `extra_css`"),
    "theme.language": ("en", "the generated pages are in English"),
}
# Settings that benchmark.yaml has too.
_SHARED = {"site_url": "url", "repo_url": "repository"}


@dataclass(frozen=True)
class Settings:
    """An mkdocs.yml. `values` is empty where a benchmark has none."""

    file: Path
    values: dict[str, Any] = field(default_factory=dict)
    # By dotted name.
    lines: dict[str, int] = field(default_factory=dict)
    warnings: tuple[Problem, ...] = ()

    @property
    def root(self) -> Path:
        return self.file.parent

    @property
    def docs_dir(self) -> Path | None:
        return self.root / self.values.get("docs_dir", "docs") if self.values else None

    @property
    def site_dir(self) -> Path:
        return self.root / str(self.values.get("site_dir", "site"))

    @property
    def theme(self) -> dict[str, Any]:
        theme = self.values.get("theme") or "material"
        return theme if isinstance(theme, dict) else {"name": theme}

    def problem(self, name: str, cause: str, remedy: str) -> Problem:
        line = self.lines.get(name) or self.lines.get(name.partition(".")[0])
        return Problem(self.file, cause, remedy, line, name)

    def site_name(self, benchmark: Benchmark) -> str:
        name: str = self.values.get("site_name", _UNNAMED)
        return benchmark.name if name == _UNNAMED else name

    def applied_to(self, benchmark: Benchmark) -> Benchmark:
        """The benchmark, with `site_url` and `repo_url` where benchmark.yaml gives no such address."""
        for name, own in _SHARED.items():
            given, known = self.values.get(name), getattr(benchmark, own)
            if given and known and str(given).rstrip("/") != known.rstrip("/"):
                cause = f"it differs from `{own}` in benchmark.yaml"
                raise DataError(self.problem(name, cause, "remove one of them"))
            benchmark = benchmark.model_copy(update={own: known or (given and str(given)) or None})
        return benchmark


def settings_file(root: Path) -> Path:
    named = (root / name for name in ("mkdocs.yml", "mkdocs.yaml"))
    return next(filter(Path.exists, named), root / "mkdocs.yml")


def read_settings(root: Path, file: Path | None = None) -> Settings:
    file = file or settings_file(root)
    if not file.exists():
        return _without(file, "it is missing") if any(root.glob("pages/*.md")) else Settings(file)
    text = read_text(file, MIB)
    # The file may belong to the repository's own documentation, and use tags that we cannot read.
    if "needleboard" not in text:
        return _without(file, "it does not list the plugin")
    settings = Settings(file, *_parse(file, text))
    if "needleboard" not in _names(settings.values.get("plugins")):
        return _without(file, "it does not list the plugin")
    raise_errors(_unusable(settings))
    return settings


def _without(file: Path, why: str) -> Settings:
    cause = f"{why}, so the site has no pages or settings of your own"
    remedy = "to have some, give it `site_name`, `docs_dir: pages` and `plugins: [needleboard]`"
    return Settings(file, warnings=(Problem(file, cause, remedy, severity="warning"),))


def _parse(file: Path, text: str) -> tuple[dict[str, Any], dict[str, int]]:
    # PyYAML alone has no limits, and lets the last of two keys win.
    problems: list[Problem] = []
    lines = parse_yaml(text, file, problems).lines
    raise_errors(problems)
    try:
        # As in MkDocs, tags can name Python objects, which some of Material's extensions need.
        values = yaml.load(text, yaml.Loader)
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"not valid YAML: {getattr(error, 'problem', error)}"
        remedy = "correct it; `!ENV` and `!relative` cannot be used"
        raise refusal(file, cause, remedy, mark and mark.line + 1) from None
    return values if isinstance(values, dict) else {}, {".".join(map(str, at)): n for at, n in lines.items()}


def _names(listed: object) -> list[str]:
    """The names in a setting such as `plugins`, which can be a mapping or a list."""
    items = listed if isinstance(listed, list) else [listed] if listed else []
    return [str(name) for item in items for name in (item if isinstance(item, dict) else [item])]


def _unusable(settings: Settings) -> Iterator[Problem]:
    values, theme = settings.values, settings.theme
    given = {str(name): value for name, value in values.items()}
    given |= {f"theme.{name}": value for name, value in theme.items()}
    usable = [*_SETTINGS, *(f"theme.{name}" for name in _THEME_SETTINGS)]
    for name, value in given.items():
        if name not in usable:
            remedy = _INSTEAD.get(name) or suggest(name, usable, "remove it")
            yield settings.problem(name, "this setting would have no effect on the site", remedy)
        elif name in _FIXED and value != _FIXED[name][0]:
            only, why = _FIXED[name]
            yield settings.problem(name, f"it can only be `{str(only).lower()}`", why)
        elif name in ("docs_dir", "site_dir") and not isinstance(value, str):
            yield settings.problem(name, "it is not a folder's name", "give one, in quotes")
    lists = {"plugins": _PLUGINS, "theme.features": _FEATURES, "theme.icon": ("logo",)}
    for name, allowed in lists.items():
        for item in (item for item in _names(given.get(name)) if item not in allowed):
            remedy = f"remove it; those that can are {', '.join(map(quoted, allowed))}"
            yield settings.problem(name, f"{quoted(item)} cannot work on this site", remedy)
