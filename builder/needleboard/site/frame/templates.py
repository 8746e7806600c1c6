"""Find and compile templates."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jinja2

from needleboard.formats.problems import DataError, refusal
from needleboard.site.parts.filters import FILTERS
from needleboard.store.parsing.files import shipped


class _Environment(jinja2.Environment):
    def make_globals(self, d: object) -> dict[str, Any]:
        """No template has globals of its own, and Jinja's chain of the two is slow to copy for every page."""
        return self.globals


def compiled_templates(use: str) -> jinja2.BytecodeCache:
    """These are kept in the user's temporary folder, since compiling them takes longer than a small build."""
    # Jinja checks each against its source. The pattern keeps apart those of another installation, and those
    # of another use, which may not escape.
    installation = f"{jinja2.__version__}-{Path(__file__).stat().st_mtime_ns}"
    return jinja2.FileSystemBytecodeCache(pattern=f"needleboard-{use}-{installation}-%s")


def environment(root: Path, frame: str) -> jinja2.Environment:
    templates = _Environment(
        loader=jinja2.ChoiceLoader(
            [jinja2.DictLoader({"frame.html": frame}), loader(*template_folders(root))]
        ),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=compiled_templates("pages"),
    )
    templates.filters.update(FILTERS, entry_of=_entry_of)
    return templates


@jinja2.pass_environment
def _entry_of(templates: jinja2.Environment, name: str) -> object:
    view: Any = templates.globals["view"]
    return view.entries[name]


def template_folders(root: Path) -> tuple[Path, Path]:
    """The benchmark's own, and the built-in ones."""
    return root / "templates", shipped("site_templates")


class _Files(jinja2.FileSystemLoader):
    def get_source(self, environment: jinja2.Environment, template: str) -> tuple[str, str, None]:  # type: ignore[override]
        try:
            return (*super().get_source(environment, template)[:2], None)
        except UnicodeDecodeError:
            path = Path(self.searchpath[0], template)
            raise refusal(path, "it is not UTF-8 text", "save it as UTF-8") from None


def loader(overrides: Path, built_in: Path) -> jinja2.BaseLoader:
    """A template that replaces another can still extend it, as `default/<name>`."""
    defaults = _Files(built_in)
    return jinja2.ChoiceLoader(
        [_Files(overrides, "utf-8-sig"), defaults, jinja2.PrefixLoader({"default": defaults})]
    )


@contextmanager
def blaming_templates(overrides: Path) -> Iterator[None]:
    """Report an error that passed through one of the benchmark's templates, with its file and line."""
    try:
        yield
    except DataError:
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        places = [
            frame for frame in frames if Path(frame.filename).resolve().is_relative_to(overrides.resolve())
        ]
        cause = getattr(error, "message", None) or str(error)
        if not places and isinstance(error, jinja2.TemplateError) and any(overrides.rglob("*.html")):
            remedy = "a template here lacks what a built-in one needs of it, so compare it with its namesake"
            raise refusal(overrides, cause, remedy) from None
        if not places:
            raise
        remedy = "correct the template, or remove it to use the built-in one"
        raise refusal(places[-1].filename, cause, remedy, places[-1].lineno) from None
