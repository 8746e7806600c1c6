"""A site's files as jobs that can run in any order, each in any process."""

from collections.abc import Callable, Sequence
from functools import partial

from needleboard.store.parsing.files import is_backup
from needleboard.system.parallel import chunks

from .frame.authored import DEFAULT_COLOUR
from .frame.templates import blaming_templates, template_folders
from .pages import (
    boards,
    breakdowns,
    case_index,
    compare,
    entries,
    errata,
    grid,
    guides,
    markdown,
    mix,
    tools,
)
from .parts import previews, search
from .writer import Listed, Site, Written

Job = Callable[[Site], None]

_ENTRIES_PER_JOB = 30
_SITEMAP_ROWS = 50_000


def run(site: Site, job: Job) -> Written:
    """Run one job, and return what it wrote. That is all that a worker can pass back."""
    site.written = Written()
    with blaming_templates(site.settings.root / "templates"):
        job(site)
    return site.written


def generated_pages(site: Site) -> list[Job]:
    """All but the cases' pages and their search index. The slowest are first, so the workers end together."""
    entry_pages = [
        partial(entries.write, board=board, names=names)
        for board in site.view.boards
        for names in chunks(board.headline.order, _ENTRIES_PER_JOB)
    ]
    return [
        boards.write,
        *entry_pages,
        guides.write,
        breakdowns.write,
        grid.write,
        case_index.write,
        compare.write,
        mix.write,
        tools.write,
        errata.write,
        previews.write,
        _copy_assets,
    ]


def write_lists(site: Site, listed: Sequence[Listed]) -> None:
    """The search index and the sitemap, of these pages and the maintainers' own."""
    listed = [*listed, *markdown.sections(site)]
    search.write_pages(site, listed)
    site.file("sitemap.xml", site.render("sitemap.xml", pages=listed[:_SITEMAP_ROWS]))


def _copy_assets(site: Site) -> None:
    files = dict(site.frame.assets)
    for folder in reversed(template_folders(site.settings.root)):
        assets = (path for path in folder.glob("assets/**/*") if path.is_file() and not path.is_symlink())
        files |= {path.relative_to(folder).as_posix(): path for path in assets if not is_backup(path.name)}
    for name, path in files.items():
        content = path.read_bytes()
        if name == "assets/logo.svg":
            content = content.replace(DEFAULT_COLOUR.encode(), site.frame.colour.encode())
        site.file(name, content)
    site.file(".nojekyll", "")
