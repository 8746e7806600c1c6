"""Make the public view of a project."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TypeVar

from needleboard.formats.limits import MIN_HELD
from needleboard.formats.problems import DataError, Problem, raise_errors
from needleboard.formats.revision import CaseState, Revision
from needleboard.formats.tasks import FIX
from needleboard.formats.text import printable
from needleboard.formats.verdict import Judge, JudgeKind
from needleboard.matching.model import JudgedCase
from needleboard.matching.rulings import is_eligible
from needleboard.matching.run_verdicts import all_behaved
from needleboard.scoring.boards import board_tables, held_editions
from needleboard.scoring.cases import CaseScorer, ScoredCase, ScoredCases
from needleboard.scoring.judges import agreements
from needleboard.scoring.state import case_states, unrecorded, with_dates
from needleboard.scoring.table import OutcomeTable
from needleboard.store.cases import load_cases
from needleboard.store.held.exposure import as_problems, exposures
from needleboard.store.loading import load_to_score
from needleboard.store.project import Project, named_held_folder
from needleboard.store.revisions import (
    last_readable_revision,
    load_held_revision,
    load_revisions,
    revision_file,
)
from needleboard.store.truth import changed_since_sealed
from needleboard.system.parallel import in_parallel

from .boards import board_view, entry_views, scored_entries, with_details
from .cases import case_view
from .held import Secrecy, why_withheld
from .model import CaseView, PublicJudge, PublicView, Reliability
from .revisions import erratum, holds

T = TypeVar("T")
_RECORD_IT = 'run `needleboard rescore` to see the effect, then `needleboard rescore --accept "REASON"`'


# Is given a few cases as soon as they are judged, in a worker, and so can pass nothing back but its result.
Show = Callable[[Sequence[CaseView]], T]


class Scoring:
    """A project on its way to a public view. A case can be shown before any board is scored.

    `private` keeps held totals that a site would withhold. `preview` estimates provisional entries.
    `unrecorded` says how the truth or the rules differ from the record. With any, the view is a draft.
    """

    def __init__(
        self,
        project: Project,
        revisions: Sequence[Revision] = (),
        *,
        private: bool = False,
        preview: bool = False,
        unrecorded: Sequence[Problem] = (),
    ) -> None:
        self.unrecorded = list(unrecorded)
        self._project, self._revisions, self._private, self._preview = project, revisions, private, preview
        self._scorer = CaseScorer(project)
        self._scored_cases: ScoredCases | None = None
        self._view: PublicView | None = None

    @cached_property
    def outline(self) -> PublicView:
        """All that is known before any case is judged: no boards, and of the cases only the files."""
        cases = {name: self._case(name, ()) for name, case in self._project.cases.items() if not case.draft}
        return replace(_outline(self._project), cases=cases, revisions=list(map(erratum, self._revisions)))

    def show_cases(self, show: Show[T]) -> list[T]:
        """Judge every case, showing each on the way, so that none has to be judged twice or kept."""
        project = self._project

        def job(names: Sequence[str]) -> tuple[T, ScoredCases]:
            judged, scored = {}, {}
            for name in filter(project.truth.__contains__, names):
                judged[name], scored[name] = self._scorer.judge_and_score(name)
            return show([self._shown(name, judged.get(name)) for name in names]), scored

        jobs = [partial(job, names) for names in self._scorer.in_jobs(list(self.outline.cases))]
        done = in_parallel(jobs)
        self._scored_cases = {name: on_tracks for _, scored in done for name, on_tracks in scored.items()}
        return [shown for shown, _ in done]

    def view(self) -> PublicView:
        """Everything that a site shows. It is kept, so that `serve` can write the pages again."""
        self._view = self._view or self._scored()
        return self._view

    def _scored(self) -> PublicView:
        project, revisions = self._project, self._revisions
        scored = self._scorer.score_all() if self._scored_cases is None else self._scored_cases
        tables = board_tables(project, scored, self._preview)
        editions = held_editions(project, scored)
        view = _with_scores(self.outline, project, tables, None if self._private else editions)
        found = [] if self._private else exposures(project)
        secrecy = Secrecy(
            project,
            editions,
            _held_history(project, revisions),
            {exposure.case for exposure in found},
            corrections_are_recorded=self._private or bool(revisions),
            dates_are_recorded=self._private or any(one.rules.has_prompts_and_dates for one in revisions),
        )
        every = [case for on_tracks in scored.values() for case in on_tracks]
        on_open = [case for case in every if not project.cases[case.id].held]
        judges = sorted({judge for case in every for judge in case.opinions})
        view = replace(
            view,
            warnings=view.warnings
            + [replace(problem, severity="warning") for problem in as_problems(project, found)],
            boards=[
                with_details(board, project, table, secrecy, judges if len(judges) > 1 else [])
                for board, table in zip(view.boards, tables, strict=True)
            ],
            cases=view.cases
            | {case.id: self._case(case.id, scored[case.id]) for case in on_open if case.set_aside},
            judges=_judges(project, on_open),
            agreement=agreements(table.open.opinions for table in tables),
            reliability={
                track: _reliability(project, [case for case in every if case.track == track])
                for track in project.benchmark.tracks_for(FIX)
            },
        )
        is_cited = revisions and not self.unrecorded and holds(revisions[-1], view)
        return replace(view, cited=revisions[-1].number) if is_cited else view

    def _shown(self, name: str, judged: list[JudgedCase] | None) -> CaseView:
        if judged is None:
            return self.outline.cases[name]
        return case_view(self._project, name, _set_aside(judged), partial(list, judged))

    def _case(self, name: str, scored: Iterable[ScoredCase]) -> CaseView:
        return case_view(self._project, name, _set_aside(scored), partial(self._scorer.judge, name))


def _set_aside(on_tracks: Iterable[ScoredCase | JudgedCase]) -> dict[str, str]:
    return {case.track: case.set_aside for case in on_tracks if case.set_aside}


def publication(
    root: Path, held: Path | None = None, *, open_only: bool = False, draft: bool = False
) -> Scoring:
    """Load and check a benchmark for its site. Only a `draft` may have unrecorded truth or rules."""
    project = load_to_score(root, held, open_only=open_only)
    revisions = load_revisions(project)
    if revisions and (changed := unrecorded(project, revisions[-1])):
        number = revisions[-1].number
        cause = f"{' and '.join(changed)} changed after revision {number}"
        problems = [Problem(revision_file(project.folder, number), cause, _RECORD_IT)]
    else:
        problems = changed_since_sealed(project)
    if not draft:
        raise_errors(problems)
    return Scoring(project, revisions, unrecorded=problems)


def scores_view(
    project: Project, scored: ScoredCases | None = None, *, private: bool = False, preview: bool = False
) -> PublicView:
    """Only the boards and entries, without breakdowns."""
    scored = CaseScorer(project).score_all() if scored is None else scored
    editions = None if private else held_editions(project, scored)
    return _with_scores(_outline(project), project, board_tables(project, scored, preview), editions)


def _outline(project: Project) -> PublicView:
    return PublicView(
        benchmark=project.benchmark.model_copy(update={"held": None}),
        open_only=project.open_only,
        warnings=project.why_not_scored(),
        boards=[],
        entries=entry_views(project),
        not_scored={printable(name): _reason(problems) for name, (_, problems) in project.not_scored.items()},
        kept_rules=project.kept_rules,
    )


def _with_scores(
    outline: PublicView, project: Project, tables: list[OutcomeTable], editions: list[OutcomeTable] | None
) -> PublicView:
    """Without `editions` to compare with, nothing is withheld."""
    boards = [
        board_view(project, table, None if editions is None else why_withheld(table, editions))
        for table in tables
    ]
    return replace(outline, boards=boards, entries=scored_entries(outline.entries, tables, boards))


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
    history = [
        (revision.rules.has_prompts_and_dates, load_held_revision(project, revision.number).cases)
        for revision in revisions
        if revision.held_digest and not revision.updates
    ]
    # Recording the dates for the first time corrects nothing.
    first = next((cases for dated, cases in history if dated), None) or case_states(project, held=True)
    return [cases if dated else with_dates(cases, first) for dated, cases in history]


def _judges(project: Project, on_open: list[ScoredCase]) -> list[PublicJudge]:
    verdicts: Counter[tuple[str, JudgeKind]] = Counter()
    for of_case in {case.id: case.judges for case in on_open}.values():
        verdicts.update(of_case)
    tracks = project.benchmark.tracks
    return [
        PublicJudge(*judge, count, [name for name in tracks if is_eligible(Judge(*judge), tracks[name])])
        for judge, count in sorted(verdicts.items())
    ]


def _reliability(project: Project, cases: list[ScoredCase]) -> Reliability:
    open_cases = {}
    held: Counter[bool | None] = Counter()
    for case in cases:
        if case.self_checks and project.cases[case.id].held:
            held[all_behaved(case.self_checks)] += 1
        elif case.self_checks and any(case.self_checks.values()):
            open_cases[case.id] = case.self_checks
    shown = held.total() >= MIN_HELD
    return Reliability(
        open_cases=open_cases, held_counts=(held[True], held[False], held[None]) if shown else None
    )


def data_folders(root: Path, held: Path | None = None) -> list[Path]:
    """The folders that `publication` reads. Some may not exist yet."""
    folders = [root / "benchmark", root / "submissions"]
    with suppress(DataError):
        folders += filter(None, [named_held_folder(load_cases(root, []), held)])
    return folders
