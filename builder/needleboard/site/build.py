"""Build the whole site from a public view."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from needleboard.formats.problems import Problem, raise_errors, refusal
from needleboard.public.model import PublicView
from needleboard.store.atomic import replacing_site
from needleboard.system.parallel import in_parallel

from . import search
from .links import dead_links
from .material import Frame, render_frame
from .pages import boards, breakdowns, case_index, cases, compare, entries, errata, grid, guides, mix
from .writer import Site, Written, blaming_templates, chunks, loader, template_folders

PAGES_LIMIT = 1_000_000_000
_CASES_PER_JOB = 25


def build_site(view: PublicView, root: Path, out: Path, *, check_links: bool = False) -> Written:
    """Write the site into `out`, which keeps the last good site if anything fails."""
    _refuse_input_folder(root, out)
    overrides, built_in = template_folders(root)
    with replacing_site(out) as folder, blaming_templates(overrides):
        templates = loader(overrides, built_in)
        frame = render_frame(templates)
        site = Site(view, folder, templates, frame.source)
        parts = in_parallel([partial(_run, site, job, overrides) for job in _jobs(site)])
        site.written = total = Written()
        for part in parts:
            total.size += part.size
            total.pages += part.pages
            total.listed += part.listed
        search.write(site, total.listed)
        _copy_assets(site, frame, [built_in, overrides])
        if check_links:
            raise_errors(dead_links(folder, out, view.benchmark))
    return total


def size_warning(written: Written, out: Path) -> list[Problem]:
    if written.size <= PAGES_LIMIT:
        return []
    cause = f"the site is {written.size / 1e9:.2f} GB, and GitHub Pages takes at most 1 GB"
    remedy = "publish it elsewhere, or lower the tracks' limits on findings"
    return [Problem(out, cause, remedy, severity="warning")]


def _refuse_input_folder(root: Path, out: Path) -> None:
    for name in ("benchmark", "submissions", "templates"):
        if out.resolve().is_relative_to((root / name).resolve()):
            raise refusal(out, f"is in {name}/, which the site is made from", "name another folder")


def _jobs(site: Site) -> list[Callable[[Site], None]]:
    """The slowest first. All charts are in one job, since their renderer is slow to start."""
    whole = [boards.write, entries.write, grid.write, breakdowns.write, compare.write, mix.write]
    whole += [case_index.write, entries.write_tools, errata.write, guides.write]
    some_cases = chunks(list(site.view.cases.values()), _CASES_PER_JOB)
    return [*whole, *(partial(cases.write, cases=some) for some in some_cases)]


def _run(site: Site, job: Callable[[Site], None], overrides: Path) -> Written:
    site.written = Written()
    with blaming_templates(overrides):
        job(site)
    return site.written


def _copy_assets(site: Site, frame: Frame, templates: list[Path]) -> None:
    files = dict(frame.assets)
    for folder in templates:
        assets = (path for path in folder.glob("assets/**/*") if path.is_file() and not path.is_symlink())
        files |= {path.relative_to(folder).as_posix(): path for path in assets}
    for name, path in files.items():
        site.file(name, path.read_bytes())
    site.file(".nojekyll", "")
