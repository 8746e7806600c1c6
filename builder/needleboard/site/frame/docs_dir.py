"""The maintainers' own Markdown and files, read and rendered by MkDocs."""

import re
from collections.abc import Iterable, Iterator
from contextlib import chdir
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import unquote, urlsplit

from markupsafe import Markup
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure import StructureItem
from mkdocs.structure.files import File, Files, get_files, set_exclusions
from mkdocs.structure.nav import Link, Section, get_navigation
from mkdocs.structure.pages import Page
from mkdocs.structure.toc import AnchorLink
from mkdocs.utils.meta import YAML_RE, get_data

from needleboard.formats.limits import YAML_BYTES
from needleboard.formats.problems import DataError, Problem, quoted, raise_errors, refusal
from needleboard.store.parsing.files import is_backup, read_text
from needleboard.store.parsing.yaml_file import parse_yaml

from .authored import Authored, MarkdownPage
from .embed_marks import EmbedMarks, marked
from .navigation import HOME, SECTIONS, Tab
from .settings import Settings

_EXTENSIONS: list[Any] = [
    *("abbr", "admonition", "attr_list", "def_list", "footnotes", "md_in_html"),
    *(f"pymdownx.{name}" for name in ("details", "highlight", "keys", "mark", "superfences", "tilde")),
    {"pymdownx.tabbed": {"alternate_style": True}},
    {"pymdownx.tasklist": {"custom_checkbox": True}},
    {"toc": {"permalink": True}},
]
# MkDocs does not know the generated pages, so links are checked in the finished site.
_NO_VALIDATION = {
    **dict.fromkeys(("omitted_files", "absolute_links", "unrecognized_links", "anchors"), "ignore"),
    "not_found": "ignore",
}
_DATA_FOLDERS = ("benchmark", "submissions", ".needleboard", ".git")
_BESIDE_DATA = (".md", ".css", ".svg", ".png", ".jpg", ".ico", ".pdf")
_TITLES = {address: title for title, address in SECTIONS.items()}


def read_docs(settings: Settings) -> Authored:
    if settings.docs_dir is None:
        return Authored([], {}, [])
    folder = settings.docs_dir
    beside_data = _is_beside_data(settings, folder)
    root = settings.root.resolve()
    # Extensions such as snippets take paths from the working folder.
    with chdir(root), TemporaryDirectory() as empty:
        # Git keeps no empty folder, so `pages/` disappears when its last page is deleted.
        is_gone = settings.values.get("docs_dir") == "pages" and not (root / "pages").exists()
        config = _config(settings, root, {"docs_dir": empty} if is_gone else {})
        files = _top_files(config) if beside_data else get_files(config)
    files = Files(file for file in files if _is_published(file))
    for file in files:
        if not (path := folder / file.src_uri).resolve().is_relative_to(folder.resolve()):
            raise refusal(path, f"it links to a place outside {folder.name}/", "put the file itself there")
        if path.suffix.lower() == ".md" != path.suffix:
            raise refusal(path, "MkDocs would copy it and make no page of it", "end its name in `.md`")
    raise_errors(_missing_files(settings, config, files))
    navigation = _navigation(files, config)
    pages = [_render(file, folder, config, files, root) for file in files.documentation_pages()]
    others = {file.dest_uri: folder / file.src_uri for file in files if not file.is_documentation_page()}
    named = bool(settings.values.get("nav"))
    tabs = [_tab(item, named_home=named) for item in navigation]
    return Authored(pages, others, tabs)


def _is_published(file: File) -> bool:
    return file.inclusion.is_included() and not is_backup(Path(file.src_uri).name)  # type: ignore[no-untyped-call]


def _navigation(files: Files, config: MkDocsConfig) -> list[StructureItem]:
    """What `nav` names, and then the other pages. Only `not_in_nav` leaves a page without a tab."""
    named = get_navigation(files, config)
    others = [
        file for file in files.documentation_pages() if file.page not in named.pages and file.url != "./"
    ]
    # MkDocs makes a new page for each file that it is given.
    for file in others:
        file.page = None
    config.nav = None
    return [*named, *get_navigation(Files(others), config)]


def _is_beside_data(settings: Settings, folder: Path) -> bool:
    """Whether `docs_dir` is benchmark/ itself. No other folder of a benchmark's data can be published."""
    root, folder = settings.root.resolve(), folder.resolve()
    if folder == (root / "benchmark").resolve():
        return True
    if root not in folder.parents or any(folder.is_relative_to(root / name) for name in _DATA_FOLDERS):
        cause = "it must be a folder of this repository, apart from the benchmark's data"
        raise DataError(settings.problem("docs_dir", cause, "use `pages`"))
    return False


def _config(settings: Settings, root: Path, instead: dict[str, str]) -> MkDocsConfig:
    values = deepcopy(settings.values) | instead
    own = values.get("markdown_extensions") or []
    listed = [{name: options} for name, options in own.items()] if isinstance(own, dict) else own
    config = MkDocsConfig(config_file_path=str(root / settings.file.name))
    config.load_dict(values | {"theme": values.get("theme") or "material"})
    config.load_dict({"plugins": [], "validation": dict(_NO_VALIDATION)})
    if isinstance(listed, list):
        config.load_dict({"markdown_extensions": [*deepcopy(_EXTENSIONS), *listed]})
    errors, _ = config.validate()
    raise_errors(
        settings.problem(name, _ends_of(str(error)).rstrip("."), "correct it") for name, error in errors
    )
    config.markdown_extensions.append(EmbedMarks())  # type: ignore[arg-type]
    return config


def _ends_of(message: str) -> str:
    """A message's first and last lines, without the traceback that MkDocs puts between them."""
    lines = message.splitlines()
    return " ".join(lines[:1] + lines[1:][-1:])


def _top_files(config: MkDocsConfig) -> Files:
    """The pages directly in benchmark/. Its folders hold the cases, and its README is not for the site."""
    paths = sorted(Path(config.docs_dir).iterdir())
    names = [path.name for path in paths if path.suffix in _BESIDE_DATA and path.is_file()]
    files = Files(File(name, config.docs_dir, config.site_dir, True) for name in names if name != "README.md")
    set_exclusions(files, config)
    return files


def _missing_files(settings: Settings, config: MkDocsConfig, files: Files) -> Iterator[Problem]:
    named: dict[str, list[Any]] = {"extra_css": config.extra_css, "extra_javascript": config.extra_javascript}
    named |= {
        f"theme.{name}": [settings.theme[name]] for name in ("logo", "favicon") if settings.theme.get(name)
    }
    for name, paths in named.items():
        for address in (urlsplit(str(path)) for path in paths):
            elsewhere = address.scheme or address.netloc
            if not (elsewhere or files.get_file_from_path(unquote(address.path).lstrip("/"))):
                cause = f"{quoted(address.path)} is not among the files of `docs_dir`"
                yield settings.problem(name, cause, "put it there, or correct the path")


def _render(file: File, folder: Path, config: MkDocsConfig, files: Files, root: Path) -> MarkdownPage:
    page, source = file.page, folder / file.src_uri
    assert page is not None
    file.content_string = text = re.sub("\r\n?", "\n", read_text(source, YAML_BYTES))
    if front := YAML_RE.match(text):
        # MkDocs would publish broken front matter as the page's text.
        parse_yaml(f"\n{front[1]}", source, [])
    elif get_data(text)[1].keys().isdisjoint(("title", "description")):
        # MkDocs would take a first line such as "Update: …" for a setting, and drop it.
        file.content_string = f"\n{text}"
    page.read_source(config)
    page.meta.update(
        {name: marked(str(page.meta[name])) for name in ("title", "description") if page.meta.get(name)}
    )
    try:
        with chdir(root):
            page.render(config, files)
    except Exception as error:
        raise refusal(source, f"a Markdown extension failed: {error}", "correct the page") from None
    if "template" in page.meta:
        raise refusal(source, "`template` has no effect here", "replace templates/markdown.html instead")
    headings = [inner for top in page.toc for inner in (top.children if top.level == 1 else [top])]
    return MarkdownPage(
        source=source,
        text=text,
        address=_address(page),
        title=_plain(page.title),
        description=str(page.meta.get("description") or ""),
        html=page.content or "",
        contents=[] if "toc" in str(page.meta.get("hide")) else _contents(headings),
    )


def _address(page: Page) -> str:
    return "/" + unquote(page.url)


def _plain(title: object) -> str:
    """MkDocs gives titles as HTML."""
    return Markup(str(title)).striptags()


def _contents(headings: Iterable[AnchorLink]) -> list[Tab]:
    return [Tab(_plain(heading.title), heading.url, _contents(heading.children)) for heading in headings]


def _tab(item: StructureItem, *, named_home: bool) -> Tab:
    if isinstance(item, Section):
        return Tab(str(item.title), "", [_tab(child, named_home=named_home) for child in item.children])
    if isinstance(item, Page):
        address = _address(item)
        return HOME if address == "/" and not named_home else Tab(_plain(item.title), address)
    assert isinstance(item, Link)
    parts = urlsplit(item.url)
    if parts.scheme or parts.netloc:
        return Tab(str(item.title or item.url), item.url)
    path = "/" + parts.path.lstrip("/")
    # There is a home page even without an index.md.
    path = next((address for address in _TITLES if path in (address[:-1], f"{address}index.md")), path)
    return Tab(str(item.title or _TITLES.get(path, item.url)), parts._replace(path=path).geturl())
