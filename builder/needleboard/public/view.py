"""Make the public view of a project."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from needleboard.formats.benchmark import Benchmark
from needleboard.formats.problems import DataError, Problem, raise_errors
from needleboard.formats.revision import Erratum, Revision
from needleboard.matching.cases import Judgements, judge_project
from needleboard.matching.reproduction import reproduces, self_checks
from needleboard.matching.rulings import that_count
from needleboard.public.boards import BoardViewer
from needleboard.public.cases import case_views
from needleboard.public.entries import entry_views
from needleboard.public.held import MIN_HELD
from needleboard.public.model import Judge, PublicView, Reliability
from needleboard.scoring.judges import agreements, opinions
from needleboard.scoring.state import unrecorded
from needleboard.scoring.tally import tally_boards
from needleboard.store.cases import load_cases
from needleboard.store.loading import load_project
from needleboard.store.project import Project, named_held_folder
from needleboard.store.revisions import load_revisions, revision_file
from needleboard.store.truth import changed_since_sealed


def public_view(project: Project, revisions: Sequence[Revision] = ()) -> PublicView:
    """Everything that a site shows."""
    judgements = judge_project(project)
    tallies = tally_boards(project, judgements)
    all_opinions = opinions(project, judgements)
    viewer = BoardViewer(project, tallies, all_opinions, details=True, private=False)
    open_cases = {name for name, case in project.cases.items() if not case.held and not case.draft}
    fix_tracks = [name for name, track in project.benchmark.tracks.items() if track.task == "fix"]
    return PublicView(
        project.benchmark.model_copy(update={"held": None}),
        project.open_only,
        [viewer.board(tallied) for tallied in tallies],
        entry_views(project, tallies),
        case_views(project, judgements),
        _judges(project, open_cases),
        agreements(all_opinions, open_cases),
        {track: _reliability(project, judgements, track) for track in fix_tracks},
        [
            Erratum.model_construct(**{name: getattr(one, name) for name in Erratum.model_fields})
            for one in revisions
        ],
    )


def scores_view(
    project: Project, judgements: Judgements | None = None, *, private: bool = False
) -> PublicView:
    """Boards and entries without breakdowns. `private` shows held totals that a site would withhold."""
    tallies = tally_boards(project, judgements or judge_project(project))
    viewer = BoardViewer(project, tallies, {}, details=False, private=private)
    boards = [viewer.board(tallied) for tallied in tallies]
    benchmark = project.benchmark.model_copy(update={"held": None})
    return PublicView(benchmark, project.open_only, boards, entry_views(project, tallies), {}, [], [], {})


def _judges(project: Project, open_cases: set[str]) -> list[Judge]:
    verdicts = [verdict for case in open_cases for verdict in project.verdicts.get(case, ())]
    examples = {(verdict.judge, verdict.kind): verdict for verdict in verdicts}
    tracks = project.benchmark.tracks
    return [
        Judge(*judge, count, [name for name, track in tracks.items() if that_count(track, [examples[judge]])])
        for judge, count in sorted(Counter((verdict.judge, verdict.kind) for verdict in verdicts).items())
    ]


def _reliability(project: Project, judgements: Judgements, track: str) -> Reliability:
    open_cases = {}
    held: Counter[bool | None] = Counter()
    for name, case in judgements[track].items():
        if not case.bugs:
            continue
        verdicts = that_count(project.benchmark.tracks[track], project.verdicts.get(name, []))
        if project.cases[name].held:
            held[reproduces(verdicts, case.basis)] += 1
        elif any((results := self_checks(verdicts, case.basis)).values()):
            open_cases[name] = results
    shown = held.total() >= MIN_HELD
    return Reliability(open_cases, (held[True], held[False], held[None]) if shown else None)


_RECORD_IT = 'run `needleboard rescore` to see the effect, then `needleboard rescore --accept "REASON"`'


def published_view(root: Path, held: Path | None = None, *, open_only: bool = False) -> PublicView:
    """Load, check and score a benchmark for its site."""
    project = load_project(root, held, open_only=open_only)
    revisions = load_revisions(project)
    if revisions and (changed := unrecorded(project, revisions[-1])):
        number = revisions[-1].number
        cause = f"{' and '.join(changed)} changed after revision {number}"
        raise DataError(Problem(revision_file(project.folder, number), cause, _RECORD_IT))
    raise_errors(changed_since_sealed(project))
    return public_view(project, revisions)


def site_inputs(root: Path, held: Path | None = None) -> tuple[Benchmark, list[Path]]:
    """The settings, and the folders that a site is made from. Some may not exist yet."""
    project = load_cases(root, [])
    folders = [project.folder, root / "submissions", root / "templates"]
    if held_folder := named_held_folder(project, held):
        folders += [held_folder / name for name in ("truth", "verdicts", "revisions")]
    return project.benchmark.model_copy(update={"held": None}), folders
