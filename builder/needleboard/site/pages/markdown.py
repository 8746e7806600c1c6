"""The maintainers' own pages and files."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import PurePosixPath

from markupsafe import Markup

from needleboard.formats.problems import quoted, refusal
from needleboard.site.frame.authored import MarkdownPage
from needleboard.site.parts.embeds import EmbedError, embed
from needleboard.site.writer import Listed, Site

# A new case or entry could claim any name in these. The last two are written after the check.
_RESERVED = ("badges", "boards", "cases", "entries", "revisions", "tools", "search", "sitemap.xml")
_EMBED = re.compile(r'(<p>)?<span data-embed="([^"]*)"></span>(?(1)(</p>)?)')
_CODE = re.compile(r"<code\b.*?</code>", re.DOTALL)
_TEXT = re.compile(">[^<]+")
_HEADING = re.compile(r'<h[23] [^>]*?\bid="([^"]+)"[^>]*>(.*?)</h[23]>', re.DOTALL)
_NOT_TEXT = re.compile(r'<a class="headerlink".*?</a>|<(script|style)\b.*?</\1>', re.DOTALL)


def write(site: Site) -> None:
    for page in site.authored.pages:
        if page.address != "/":
            description = page.description or site.description
            site.page(page.address, "markdown.html", page.title, page=page, description=description)
    for name, path in site.authored.files.items():
        site.file(name, path.read_bytes())


def content(site: Site, page: MarkdownPage) -> Markup:
    """A page's HTML, with today's figures in it."""
    # What only looks like a link must not be made relative, or checked.
    html = _CODE.sub(lambda code: _TEXT.sub(lambda text: text[0].replace('"', "&quot;"), code[0]), page.html)
    return Markup(_EMBED.sub(partial(_embedded, site, page), html))


def _embedded(site: Site, page: MarkdownPage, found: re.Match[str]) -> str:
    opening, words, closing = found.groups("")
    try:
        html, is_block = embed(site, words.split(), alone=bool(closing))
    except EmbedError as error:
        cause, remedy = error.args
        raise refusal(page.source, cause, remedy, page.line_with(f"{words} }}}}", words)) from None
    return html if is_block else f"{opening}{html}{closing}"


def refuse_taken(site: Site, generated: set[str]) -> None:
    """No page or file may replace a generated one, or another of its own kind."""
    pages = [
        (f"{page.address[1:]}index.html", page.source) for page in site.authored.pages if page.address != "/"
    ]
    # Some file systems ignore letter case.
    files = {name.casefold() for name in generated if name.partition("/")[0] not in _RESERVED}
    folders = {folder for name in files for folder in _folders_of(name)}
    for given, source in (*pages, *site.authored.files.items()):
        name = given.casefold()
        if source.parent.resolve() == (site.settings.root / "benchmark").resolve() and any(
            source.name in (case.case.diff, case.case.source) for case in site.view.cases.values()
        ):
            raise refusal(
                source, "it is a case's file, and would be published as a page", "use `docs_dir: pages`"
            )
        if (
            name.partition("/")[0] in _RESERVED
            or name in folders
            or not files.isdisjoint([name, *_folders_of(name)])
        ):
            cause = f"its address, {quoted(given.removesuffix('index.html'))}, belongs to the generated site"
            raise refusal(source, cause, "rename it, or extend that page's template in templates/")
        files.add(name)
        folders.update(_folders_of(name))


def _folders_of(name: str) -> list[str]:
    return list(map(str, PurePosixPath(name).parents))


def sections(site: Site) -> list[Listed]:
    return [section for page in site.authored.pages for section in _sections(page)]


def _sections(page: MarkdownPage) -> Iterator[Listed]:
    """The search leads to the heading above a word."""
    start, *rest = _HEADING.split(_NOT_TEXT.sub("", page.html))
    yield Listed(page.address, page.title, f"{page.description} {_text(re.sub('<h1.*?</h1>', '', start))}")
    for anchor, heading, html in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        yield Listed(f"{page.address}#{anchor}", f"{page.title}: {_text(heading)}", _text(html))


def _text(html: str) -> str:
    return Markup(re.sub(r"</(?:label|summary)>", " ", html)).striptags()
