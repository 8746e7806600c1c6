"""Build the whole site from a public view and the maintainers' own pages."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from needleboard.formats.benchmark import Benchmark
from needleboard.formats.problems import Problem, raise_errors, refusal
from needleboard.public.model import PublicView
from needleboard.store.atomic import replacing_site
from needleboard.system.parallel import in_parallel, meanwhile

from . import previews, search
from .authored import DEFAULT_COLOUR, Authored, Frame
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
)
from .settings import Settings
from .writer import Listed, Site, Written, blaming_templates, chunks, loader, template_folders

PAGES_LIMIT = 1_000_000_000
_CASES_PER_JOB = 25
_SITEMAP_ROWS = 50_000


class Built(NamedTuple):
    """A finished site."""

    benchmark: Benchmark
    pages: int
    size: int
    warnings: list[Problem]


def build_site(
    settings: Settings,
    load_view: Callable[[], PublicView],
    out: Path,
    *,
    check_links: bool = False,
    strict: bool = False,
) -> Built:
    """Write the site into `out`, which keeps the last good site if anything fails."""
    _refuse_input_folder(settings, out)
    # Scoring leaves a core free.
    with meanwhile(partial(_ask_mkdocs, settings)) as answer:
        view = load_view()
        frame, authored = answer()
    view = replace(view, benchmark=settings.applied_to(view.benchmark))
    overrides, built_in = template_folders(settings.root)
    with replacing_site(out) as folder, blaming_templates(overrides):
        site = Site(view, folder, loader(overrides, built_in), frame, settings, authored)
        site.templates.globals["markdown"] = partial(markdown.content, site)
        _copy_assets(site, [built_in, overrides])
        total = site.written
        _run_all(site, _jobs(site), overrides, total)
        # These need the rest. Only workers draw charts: a process that drew one cannot fork safely.
        listed = [*total.listed, *markdown.sections(site)]
        _run_all(site, [markdown.write, partial(_write_lists, listed=listed)], overrides, total)
        dead = dead_authored_links(site, strict=strict or check_links or bool(settings.values.get("strict")))
        raise_errors(dead.values())
        if check_links:
            raise_errors(dead_links(folder, out, view.benchmark, excused=dead.keys()))
    warnings = [*view.warnings, *settings.warnings, *dead.values(), *_size_warning(total, out)]
    return Built(view.benchmark, total.pages, total.size, warnings)


def _ask_mkdocs(settings: Settings) -> tuple[Frame, Authored]:
    from .docs_dir import read_docs
    from .material import render_frame

    authored = read_docs(settings)
    overrides, built_in = template_folders(settings.root)
    extra = [
        authored.files[name] for name in settings.values.get("extra_css") or () if name in authored.files
    ]
    with blaming_templates(overrides):
        frame = render_frame(
            settings,
            loader(overrides, built_in),
            [overrides / "assets/custom.css", *extra],
            has_own_logo=(overrides / "assets/logo.svg").is_file(),
        )
    return frame, authored


def _size_warning(written: Written, out: Path) -> list[Problem]:
    if written.size <= PAGES_LIMIT:
        return []
    cause = f"the site is {written.size / 1e9:.2f} GB, and GitHub Pages takes at most 1 GB"
    remedy = "publish it elsewhere, or lower the tracks' limits on findings"
    return [Problem(out, cause, remedy, severity="warning")]


def _refuse_input_folder(settings: Settings, out: Path) -> None:
    folders = [settings.root / name for name in ("benchmark", "submissions", "templates")]
    for folder in filter(None, [*folders, settings.docs_dir]):
        if out.resolve().is_relative_to(folder.resolve()):
            raise refusal(out, f"is in {folder.name}/, which the site is made from", "name another folder")


def _jobs(site: Site) -> list[Callable[[Site], None]]:
    """The slowest first. All charts are in one job, since their renderer is slow to start."""
    whole = [boards.write, entries.write, grid.write, breakdowns.write, compare.write, mix.write]
    whole += [case_index.write, entries.write_tools, errata.write, guides.write, previews.write]
    some_cases = chunks(list(site.view.cases.values()), _CASES_PER_JOB)
    return [*whole, *(partial(cases.write, cases=some) for some in some_cases)]


def _write_lists(site: Site, listed: list[Listed]) -> None:
    search.write_pages(site, listed)
    site.file("sitemap.xml", site.render("sitemap.xml", pages=listed[:_SITEMAP_ROWS]))


def _run_all(site: Site, jobs: list[Callable[[Site], None]], overrides: Path, total: Written) -> None:
    for part in in_parallel([partial(_run, site, job, overrides) for job in jobs]):
        total.size += part.size
        total.pages += part.pages
        total.listed += part.listed


def _run(site: Site, job: Callable[[Site], None], overrides: Path) -> Written:
    site.written = Written()
    with blaming_templates(overrides):
        job(site)
    return site.written


def _copy_assets(site: Site, templates: list[Path]) -> None:
    files = dict(site.frame.assets)
    for folder in templates:
        assets = (path for path in folder.glob("assets/**/*") if path.is_file() and not path.is_symlink())
        files |= {path.relative_to(folder).as_posix(): path for path in assets}
    for name, path in files.items():
        content = path.read_bytes()
        if name == "assets/logo.svg":
            content = content.replace(DEFAULT_COLOUR.encode(), site.frame.colour.encode())
        site.file(name, content)
    site.file(".nojekyll", "")
