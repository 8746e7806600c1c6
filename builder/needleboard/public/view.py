"""Make the public view of a project."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from needleboard.formats.benchmark import Benchmark
from needleboard.formats.problems import Problem, raise_errors, refusal
from needleboard.formats.revision import CaseState, Revision
from needleboard.formats.tasks import FIX
from needleboard.formats.text import printable
from needleboard.formats.verdict import Judge
from needleboard.matching.cases import Judgements, judge_project
from needleboard.matching.outcomes import reproduces, self_checks
from needleboard.matching.rulings import eligible_verdicts, is_eligible
from needleboard.scoring.judges import agreements, opinions
from needleboard.scoring.state import unrecorded
from needleboard.scoring.tally import Tally, tally_boards
from needleboard.store.arrivals import closings_to_record
from needleboard.store.cases import load_cases
from needleboard.store.exposure import as_problems, exposures
from needleboard.store.loading import load_to_score
from needleboard.store.project import Project, named_held_folder
from needleboard.store.revisions import (
    last_readable_revision,
    load_held_revision,
    load_revisions,
    revision_file,
)
from needleboard.store.truth import changed_since_sealed

from .boards import board_view, entry_views, with_details
from .cases import case_views
from .held import MIN_HELD, Secrecy, why_withheld
from .model import PublicJudge, PublicView, Reliability
from .revisions import erratum, holds

_RECORD_IT = 'run `needleboard rescore` to see the effect, then `needleboard rescore --accept "REASON"`'


def published_view(root: Path, held: Path | None = None, *, open_only: bool = False) -> PublicView:
    """Load, check and score a benchmark for its site, if its truth and rules are on the record."""
    project = load_to_score(root, held, open_only=open_only)
    revisions = load_revisions(project)
    if revisions and (changed := unrecorded(project, revisions[-1])):
        number = revisions[-1].number
        cause = f"{' and '.join(changed)} changed after revision {number}"
        raise refusal(revision_file(project.folder, number), cause, _RECORD_IT)
    raise_errors(changed_since_sealed(project))
    view = public_view(project, revisions)
    return replace(view, cited=revisions[-1].number) if revisions and holds(revisions[-1], view) else view


def public_view(
    project: Project, revisions: Sequence[Revision] = (), *, private: bool = False, preview: bool = False
) -> PublicView:
    """Everything that a site shows.

    `private` keeps held totals that a site would withhold. `preview` estimates provisional entries.
    """
    judgements = judge_project(project, estimates=preview)
    tallies = tally_boards(project, judgements, preview)
    view, all_opinions = _scores(project, tallies, private), opinions(project, judgements)
    found = [] if private else exposures(project)
    exposed = {exposure.case for exposure in found}
    secrecy = Secrecy(project, tallies, _held_history(project, revisions), exposed)
    boards = zip(view.boards, tallies, strict=True)
    open_cases = {name for name, case in project.cases.items() if not case.held and not case.draft}
    fix_tracks = project.benchmark.tracks_for(FIX)
    return replace(
        view,
        warnings=view.warnings
        + [replace(problem, severity="warning") for problem in as_problems(project, found)],
        boards=[with_details(board, project, tally, secrecy, all_opinions) for board, tally in boards],
        cases=case_views(project, judgements),
        judges=_judges(project, open_cases),
        agreement=agreements(all_opinions, open_cases),
        reliability={track: _reliability(project, judgements, track) for track in fix_tracks},
        revisions=list(map(erratum, revisions)),
    )


def scores_view(
    project: Project, judgements: Judgements | None = None, *, private: bool = False, preview: bool = False
) -> PublicView:
    """Only the boards and entries, without breakdowns."""
    return _scores(
        project,
        tally_boards(project, judgements or judge_project(project, estimates=preview), preview),
        private,
    )


def _scores(project: Project, tallies: list[Tally], private: bool) -> PublicView:
    return PublicView(
        benchmark=project.benchmark.model_copy(update={"held": None}),
        open_only=project.open_only,
        warnings=project.why_not_scored() + closings_to_record(project),
        boards=[
            board_view(project, tally, None if private else why_withheld(tally, tallies)) for tally in tallies
        ],
        entries=entry_views(project, tallies),
        not_scored={printable(name): _reason(problems) for name, (_, problems) in project.not_scored.items()},
        kept_rules=project.kept_rules,
    )


def _reason(problems: list[Problem]) -> str:
    """The first problem that tells of nothing encrypted, without this machine's paths."""
    problem = next(problem for problem in problems if not problem.private)
    place = replace(problem, file=Path(problem.file).name).place
    return printable(": ".join(filter(None, (place, problem.field, problem.cause)))[:300])


def with_citation(view: PublicView, project: Project) -> PublicView:
    """With the number of the last revision, if that has these very figures."""
    last = last_readable_revision(project)
    return (
        replace(view, cited=last.number)
        if last and holds(last, view) and not unrecorded(project, last)
        else view
    )


def _held_history(project: Project, revisions: Sequence[Revision]) -> list[dict[str, CaseState]]:
    if not (project.held_folder and any(revision.held_changed for revision in revisions)):
        return []
    return [
        load_held_revision(project, revision.number).cases
        for revision in revisions
        if revision.held_digest and not revision.updates
    ]


def _judges(project: Project, open_cases: set[str]) -> list[PublicJudge]:
    verdicts = (verdict for case in open_cases for verdict in project.verdicts.get(case, ()))
    tracks = project.benchmark.tracks
    return [
        PublicJudge(*judge, count, [name for name in tracks if is_eligible(Judge(*judge), tracks[name])])
        for judge, count in sorted(Counter((verdict.judge, verdict.kind) for verdict in verdicts).items())
    ]


def _reliability(project: Project, judgements: Judgements, track: str) -> Reliability:
    open_cases = {}
    held: Counter[bool | None] = Counter()
    for name, case in judgements[track].items():
        if not case.bugs:
            continue
        verdicts = eligible_verdicts(project.benchmark.tracks[track], project.verdicts.get(name, []))
        if project.cases[name].held:
            held[reproduces(verdicts, case.basis)] += 1
        elif any((results := self_checks(verdicts, case.basis)).values()):
            open_cases[name] = results
    shown = held.total() >= MIN_HELD
    return Reliability(
        open_cases=open_cases, held_counts=(held[True], held[False], held[None]) if shown else None
    )


def site_inputs(root: Path, held: Path | None = None) -> tuple[Benchmark, list[Path]]:
    """The settings, and the folders that a site is made from. Some may not exist yet."""
    project = load_cases(root, [])
    folders = [project.folder, root / "submissions", root / "templates"]
    if held_folder := named_held_folder(project, held):
        folders += [held_folder / name for name in ("truth", "verdicts", "revisions")]
    return project.benchmark.model_copy(update={"held": None}), folders
