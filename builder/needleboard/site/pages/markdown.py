"""The maintainers' own pages and files."""

import re
from collections.abc import Iterator
from functools import partial
from html import unescape
from pathlib import PurePosixPath

from markupsafe import Markup

from needleboard.formats.problems import quoted, refusal
from needleboard.site.frame.authored import MarkdownPage
from needleboard.site.frame.embed_marks import MARK
from needleboard.site.parts.embeds import EmbedError, embed
from needleboard.site.writer import Listed, Site

# A new case or entry could claim any name in these folders. `search` and the sitemap are written last.
_RESERVED = ("badges", "boards", "cases", "entries", "revisions", "tools", "search", "sitemap.xml")
# Only a mark in a span stands among the page's text. Any other could be in an attribute.
_EMBED = re.compile(rf"(<p>)?<span>{MARK.pattern}</span>(?(1)(\s*</p>)?)")
_CODE = re.compile(r"<code\b.*?</code>", re.DOTALL)
_TEXT = re.compile(">[^<]+")
_HEADING = re.compile(r'<h[23] [^>]*?\bid="([^"]+)"[^>]*>(.*?)</h[23]>', re.DOTALL)
_NOT_TEXT = re.compile(r'<a class="headerlink".*?</a>|<(script|style)\b.*?</\1>', re.DOTALL)


def prepare(site: Site) -> None:
    """Give a site's templates the maintainers' pages, and fill in the embeds in its tabs."""
    site.templates.globals["markdown"] = partial(_content, site)

    def filled(title: str) -> str:
        page = next((page for page in site.authored.pages if page.title == title), None)
        return _as_text(site, page, title) if page else title

    site.tabs = [tab.retitled(filled) for tab in site.tabs]


def write(site: Site) -> None:
    for page in site.authored.pages:
        if page.address != "/":
            filled = partial(_as_text, site, page)
            shown = page._replace(
                title=filled(page.title), contents=[tab.retitled(filled) for tab in page.contents]
            )
            description = filled(page.description) or site.description
            site.page(page.address, "markdown.html", shown.title, page=shown, description=description)
    for name, path in site.authored.files.items():
        site.file(name, path.read_bytes())


def _content(site: Site, page: MarkdownPage) -> Markup:
    """A page's HTML, with today's figures in it."""
    # Quotes in code are escaped, so that an example such as `href="/a"` is not taken for a link.
    html = _CODE.sub(lambda code: _TEXT.sub(lambda text: text[0].replace('"', "&quot;"), code[0]), page.html)
    html = _EMBED.sub(partial(_as_html, site, page), html)
    return Markup(MARK.sub(lambda mark: Markup.escape(_as_text(site, page, mark[0])), html))


def _as_html(site: Site, page: MarkdownPage, found: re.Match[str]) -> str:
    opening, typed, closing = found.groups("")
    html, is_block = _embed(site, page, typed, alone=bool(closing))
    return html if is_block else f"{opening}{html}{closing}"


def _as_text(site: Site, page: MarkdownPage, text: str) -> str:
    return MARK.sub(lambda mark: Markup(_embed(site, page, mark[1], alone=False)[0]).striptags(), text)


def _embed(site: Site, page: MarkdownPage, typed: str, *, alone: bool) -> tuple[str, bool]:
    typed = unescape(typed)
    try:
        return embed(site, typed, alone=alone)
    except EmbedError as error:
        cause, remedy = error.args
        raise refusal(page.source, cause, remedy, page.line_with(typed, typed.strip("{ }"))) from None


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
    return [
        Listed(address, _as_text(site, page, title), MARK.sub("", text))
        for page in site.authored.pages
        for address, title, text in _sections(page)
    ]


def _sections(page: MarkdownPage) -> Iterator[Listed]:
    """One for each heading, so that a search result leads to the heading above the word."""
    start, *rest = _HEADING.split(_NOT_TEXT.sub("", page.html))
    yield Listed(page.address, page.title, f"{page.description} {_text(re.sub('<h1.*?</h1>', '', start))}")
    for anchor, heading, html in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        yield Listed(f"{page.address}#{anchor}", f"{page.title}: {_text(heading)}", _text(html))


def _text(html: str) -> str:
    return Markup(re.sub(r"</(?:label|summary)>", " ", html)).striptags()
