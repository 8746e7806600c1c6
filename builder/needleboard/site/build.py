"""Build the whole site, keeping both cores busy."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from needleboard.formats.problems import refusal
from needleboard.store.writing.atomic import replacing_site
from needleboard.system.parallel import meanwhile

from .frame.design import Design, read_design
from .frame.settings import Settings
from .frame.templates import Compiled

if TYPE_CHECKING:
    from needleboard.public.view import Scoring

    from .jobs import Built, SiteJobs

_ON_CASE_PAGES = ("case.html", "page.html", "material.html", "parts/*.html")


def build_site(
    settings: Settings,
    load: Callable[[], "Scoring"],
    out: Path,
    *,
    check_links: bool = False,
    strict: bool = False,
) -> "Built":
    """Write the site into `out`, which keeps the last good site if anything fails."""
    _refuse_input_folder(settings, out)
    with meanwhile([partial(read_design, settings, Compiled())]) as designs:
        scoring = load()
        (design,) = designs()
    with replacing_site(out) as folder:
        return _scored_site(scoring, folder, settings, design).finish(
            out, check_links=check_links, strict=strict
        )


def _scored_site(scoring: "Scoring", folder: Path, settings: Settings, design: Design) -> "SiteJobs":
    """With the case pages written as their cases are judged, and the cases' search index meanwhile."""
    from .jobs import CASE_SEARCH, SiteJobs
    from .pages import cases

    # A benchmark's own template could show a score on a case's page.
    if any(path for pattern in _ON_CASE_PAGES for path in (settings.root / "templates").glob(pattern)):
        return SiteJobs(scoring.view(), folder, settings, design)
    # No case's page shows a score, so a site without boards can write them, into the same folder.
    unscored = SiteJobs(scoring.outline, folder, settings, design)
    case_pages = scoring.show_cases(lambda some: unscored.write(partial(cases.write, cases=some)))
    with meanwhile([partial(unscored.write, unscored.pending[CASE_SEARCH])]) as indexes:
        scored = SiteJobs(scoring.view(), folder, settings, design, case_pages)
        scored.run_generated(but=CASE_SEARCH)
        (index,) = indexes()
        scored.record(CASE_SEARCH, index)
    return scored


def _refuse_input_folder(settings: Settings, out: Path) -> None:
    folders = [settings.root / name for name in ("benchmark", "submissions", "templates")]
    for folder in filter(None, [*folders, settings.docs_dir]):
        if out.resolve().is_relative_to(folder.resolve()):
            raise refusal(out, f"is in {folder.name}/, which the site is made from", "name another folder")
