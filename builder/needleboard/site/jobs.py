"""A site's files as jobs that can run in any order, and the checks that follow the last of them."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from needleboard.formats.benchmark import Benchmark
from needleboard.formats.problems import Problem, raise_errors
from needleboard.public.model import PublicView
from needleboard.system.parallel import chunks, in_parallel

from .frame.authored import DEFAULT_COLOUR
from .frame.design import Design
from .frame.settings import Settings
from .frame.templates import blaming_templates, template_folders
from .links import dead_authored_links, dead_links
from .pages import (
    boards,
    breakdowns,
    case_index,
    cases,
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

PAGES_LIMIT = 1_000_000_000
_OWN_PAGES, CASE_SEARCH = "own pages", "case search"
_CASES_PER_JOB = 20
_ENTRIES_PER_JOB = 30
_SITEMAP_ROWS = 50_000


class Built(NamedTuple):
    """A finished site."""

    benchmark: Benchmark
    pages: int
    size: int
    warnings: list[Problem]


class SiteJobs:
    """A site whose jobs have not all run yet."""

    def __init__(
        self,
        view: PublicView,
        folder: Path,
        settings: Settings,
        design: Design,
        case_pages: Sequence[Written] = (),
    ) -> None:
        """With `case_pages`, every case's pages are written already and need no jobs."""
        self.site = Site(view, folder, settings, design)
        self.site.templates.globals["markdown"] = partial(markdown.content, self.site)
        # Both by the job's name.
        self.pending = _jobs(self.site) if case_pages else _jobs(self.site) | _case_jobs(self.site)
        self.done = {f"cases {number}": written for number, written in enumerate(case_pages)}
        # The sitemap and the search list pages in this order, whichever job ends first.
        self._order = [*self.pending, *self.done]

    def write(self, job: Job) -> Written:
        self.site.written = Written()
        with blaming_templates(self.site.settings.root / "templates"):
            job(self.site)
        return self.site.written

    def run(self, names: Iterable[str]) -> None:
        """Those of these jobs that are pending."""
        due = [name for name in names if name in self.pending]
        results = in_parallel([partial(self.write, self.pending[name]) for name in due])
        for name, written in zip(due, results, strict=True):
            self.record(name, written)

    def run_generated(self, but: str | None = None) -> None:
        """The maintainers' own pages wait, since they must not replace a generated file."""
        self.run([name for name in self.pending if name not in (_OWN_PAGES, but)])

    def record(self, name: str, written: Written) -> None:
        del self.pending[name]
        self.done[name] = written

    def finish(self, shown_as: Path, *, check_links: bool = False, strict: bool = False) -> Built:
        site = self.site
        self.run_generated()
        generated = [self.done[name] for name in self._order if name in self.done and name != _OWN_PAGES]
        markdown.refuse_taken(site, {name for written in generated for name in written.files})
        listed = [*(page for written in generated for page in written.listed), *markdown.sections(site)]
        self.pending["lists"] = partial(_write_lists, listed=listed)
        self.run(list(self.pending))
        dead = dead_authored_links(
            site, strict=strict or check_links or bool(site.settings.values.get("strict"))
        )
        raise_errors(dead.values())
        if check_links:
            raise_errors(dead_links(site.folder, shown_as, site.view.benchmark, excused=dead.keys()))
        pages = sum(part.pages for part in self.done.values())
        size = sum(part.size for part in self.done.values())
        warnings = [
            *site.view.warnings,
            *site.settings.warnings,
            *dead.values(),
            *_size_warning(size, shown_as),
        ]
        return Built(site.view.benchmark, pages, size, warnings)


def _jobs(site: Site) -> dict[str, Job]:
    """The slowest first. All boards are in one job, since the charts' renderer is slow to start."""
    jobs: dict[str, Job] = {"boards": boards.write}
    for board in site.view.boards:
        for number, names in enumerate(chunks(board.headline.order, _ENTRIES_PER_JOB)):
            jobs[f"entries {board.id} {number}"] = partial(entries.write, board=board, names=names)
    jobs |= {
        "grid": grid.write,
        "breakdowns": breakdowns.write,
        "guides": guides.write,
        "case index": case_index.write,
        CASE_SEARCH: case_index.write_search,
        "compare": compare.write,
        "mix": mix.write,
        "tools": tools.write,
        "errata": errata.write,
        "previews": previews.write,
        "assets": _copy_assets,
        _OWN_PAGES: markdown.write,
    }
    return jobs


def _case_jobs(site: Site) -> dict[str, Job]:
    parts = chunks(list(site.view.cases.values()), _CASES_PER_JOB)
    return {f"cases {number}": partial(cases.write, cases=some) for number, some in enumerate(parts)}


def _write_lists(site: Site, listed: Sequence[Listed]) -> None:
    search.write_pages(site, listed)
    site.file("sitemap.xml", site.render("sitemap.xml", pages=listed[:_SITEMAP_ROWS]))


def _copy_assets(site: Site) -> None:
    files = dict(site.frame.assets)
    for folder in reversed(template_folders(site.settings.root)):
        assets = (path for path in folder.glob("assets/**/*") if path.is_file() and not path.is_symlink())
        files |= {path.relative_to(folder).as_posix(): path for path in assets}
    for name, path in files.items():
        content = path.read_bytes()
        if name == "assets/logo.svg":
            content = content.replace(DEFAULT_COLOUR.encode(), site.frame.colour.encode())
        site.file(name, content)
    site.file(".nojekyll", "")


def _size_warning(size: int, out: Path) -> list[Problem]:
    if size <= PAGES_LIMIT:
        return []
    cause = f"the site is {size / 1e9:.2f} GB, and GitHub Pages takes at most 1 GB"
    remedy = "publish it elsewhere, or lower the tracks' limits on findings"
    return [Problem(out, cause, remedy, severity="warning")]
