"""Build the whole site: the cases' pages, then the scores, then every other page, and last the checks."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from needleboard.formats.benchmark import Benchmark
from needleboard.formats.problems import Problem, raise_errors, refusal
from needleboard.formats.text import counted
from needleboard.public.model import PublicView
from needleboard.public.view import Scoring
from needleboard.store.writing.atomic import replacing_site
from needleboard.system.parallel import in_parallel

from .frame.design import Design, read_design
from .frame.settings import Settings
from .frame.templates import blaming_templates
from .jobs import generated_pages, run, write_lists
from .links import dead_authored_links, dead_links
from .pages import case_index, cases, markdown
from .writer import Site, Written

GITHUB_PAGES_BYTES = 1_000_000_000


class Built(NamedTuple):
    """A finished site."""

    benchmark: Benchmark
    pages: int
    size: int
    warnings: list[Problem]

    @property
    def extent(self) -> str:
        return f"{counted(self.pages, 'page')} ({self.size / 1e6:,.1f} MB)"


def build_site(
    settings: Settings, scoring: Scoring, out: Path, *, check_links: bool = False, strict: bool = False
) -> Built:
    """Write the site into `out`, which keeps the last good site if anything fails."""
    _refuse_input_folder(settings, out)
    design = read_design(settings)
    with replacing_site(out) as folder:
        site, written = _write(scoring, folder, settings, design)
        dead = dead_authored_links(site, strict=strict or check_links or bool(settings.values.get("strict")))
        raise_errors(dead.values())
        if check_links:
            raise_errors(dead_links(folder, out, site.view.benchmark, excused=dead.keys()))
    size = sum(part.size for part in written)
    warnings = [*site.view.warnings, *settings.warnings, *dead.values(), *_size_warning(size, out)]
    return Built(site.view.benchmark, sum(part.pages for part in written), size, warnings)


def _write(scoring: Scoring, folder: Path, settings: Settings, design: Design) -> tuple[Site, list[Written]]:
    def site_of(view: PublicView) -> Site:
        site = Site(view, folder, settings, design)
        with blaming_templates(settings.root / "templates"):
            markdown.prepare(site)
        return site

    # A case's pages are written as it is judged, before any score is known. To have the scores first,
    # every case must be judged twice, which makes a build a fifth slower.
    view = scoring.view() if design.case_pages_need_scores else scoring.outline
    for_cases = site_of(view)
    case_pages = scoring.show_cases(lambda some: run(for_cases, partial(cases.write, cases=some)))
    # The cases' search index needs no score either, so a worker writes it while the boards are scored.
    case_pages += in_parallel([partial(run, for_cases, case_index.write_search)], meanwhile=scoring.view)

    site = site_of(scoring.view())
    generated = [*in_parallel([partial(run, site, job) for job in generated_pages(site)]), *case_pages]
    markdown.refuse_taken(site, {name for part in generated for name in part.files})
    listed = [page for part in generated for page in part.listed]
    # In workers too, since the maintainers' pages can have charts.
    last = in_parallel(
        [partial(run, site, job) for job in (markdown.write, partial(write_lists, listed=listed))]
    )
    return site, generated + last


def _refuse_input_folder(settings: Settings, out: Path) -> None:
    folders = [settings.root / name for name in ("benchmark", "submissions", "templates")]
    for folder in filter(None, [*folders, settings.docs_dir]):
        if out.resolve().is_relative_to(folder.resolve()):
            raise refusal(out, f"is in {folder.name}/, which the site is made from", "name another folder")


def _size_warning(size: int, out: Path) -> list[Problem]:
    if size <= GITHUB_PAGES_BYTES:
        return []
    cause = f"the site is {size / 1e9:.2f} GB, and GitHub Pages takes at most 1 GB"
    remedy = "publish it elsewhere, or lower the tracks' limits on findings"
    return [Problem(out, cause, remedy, severity="warning")]
