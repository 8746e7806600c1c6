"""Judge and count a project's cases a few at a time, so that only their counts stay in memory."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import chain

from needleboard.formats.verdict import Judged
from needleboard.matching.cases import TrackJudge
from needleboard.matching.model import JudgedCase
from needleboard.store.project import Project
from needleboard.store.truth import verdicts_on
from needleboard.system.parallel import chunks, in_parallel

from .case_counts import CaseCounts, count_case

# By case: on each of its tracks.
Counts = dict[str, list[CaseCounts]]

_RUNS_PER_JOB = 500


class Counting:
    """A case's result depends on no other case."""

    def __init__(self, project: Project, bases: Mapping[str, str | None] | None = None) -> None:
        self.project = project
        self._judges = [TrackJudge(project, track, bases) for track in project.benchmark.tracks]
        self._entries = tuple(project.bundles)
        self._places = {name: place for place, name in enumerate(self._entries)}

    def judge(self, name: str) -> list[JudgedCase]:
        """A case on each of its tracks."""
        return self._judge({name: verdicts_on(self.project, name)})[name]

    def _judge(self, verdicts: Mapping[str, Sequence[Judged]]) -> dict[str, list[JudgedCase]]:
        judged: dict[str, list[JudgedCase]] = {name: [] for name in verdicts}
        for judge in self._judges:
            on_track = [name for name in verdicts if self.project.cases[name].is_in(judge.track_id)]
            for case in judge.judge_each({name: verdicts[name] for name in on_track}):
                judged[case.id].append(case)
        return judged

    def count(self, names: Sequence[str]) -> tuple[dict[str, list[JudgedCase]], Counts]:
        verdicts = {name: verdicts_on(self.project, name) for name in names}
        judged, tracks = self._judge(verdicts), self.project.benchmark.tracks
        return judged, {
            name: [
                count_case(case, tracks[case.track], verdicts[name], self._entries, self._places)
                for case in on_tracks
            ]
            for name, on_tracks in judged.items()
        }

    def count_all(self) -> Counts:
        """Every case whose truth is loaded."""
        project = self.project
        names = [name for name, case in project.cases.items() if name in project.truth and not case.draft]
        return dict(zip(names, self.count_some(names), strict=True))

    def count_some(self, names: Sequence[str]) -> Iterable[list[CaseCounts]]:
        jobs = [partial(self._count_each, some) for some in self.in_jobs(names)]
        return chain.from_iterable(in_parallel(jobs, small=self.project.is_small(len(self._entries))))

    def in_jobs(self, names: Sequence[str]) -> list[Sequence[str]]:
        return chunks(names, max(_RUNS_PER_JOB // (len(self._entries) or 1), 5))

    def _count_each(self, names: Sequence[str]) -> list[list[CaseCounts]]:
        """One at a time: where the garbage collector runs, as in `read`, it is slow on what is kept."""
        return [self.count([name])[1][name] for name in names]
