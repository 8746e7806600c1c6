"""Judge and count a project's cases one at a time, so that only their counts stay in memory."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import chain

from needleboard.formats.verdict import Judged
from needleboard.matching.cases import TrackJudge
from needleboard.matching.model import JudgedCase
from needleboard.store.basis import basis_key
from needleboard.store.memory import stamps
from needleboard.store.project import Project
from needleboard.store.truth import verdicts_on
from needleboard.system.parallel import chunks, in_parallel

from .case_counts import CaseCounts, count_case

# By case: on each of its tracks.
Counts = dict[str, list[CaseCounts]]

_RUNS_PER_JOB = 500
# A change to any other field of an entry has every case counted again.
_ONLY_SHOWN = {"tool", "version", "model", "url", "notes"}


class Counting:
    """A case's result depends on no other case."""

    def __init__(
        self, project: Project, bases: Mapping[str, str | None] | None = None, *, estimates: bool = False
    ) -> None:
        self.project = project
        self._judges = [
            TrackJudge(project, track, bases, estimates=estimates) for track in project.benchmark.tracks
        ]
        self._entries = tuple(project.bundles)
        self._places = {name: place for place, name in enumerate(self._entries)}

    def judge(self, name: str) -> list[JudgedCase]:
        """A case on each of its tracks."""
        return self._judge(name, verdicts_on(self.project, name))

    def _judge(self, name: str, verdicts: Sequence[Judged]) -> list[JudgedCase]:
        is_in = self.project.cases[name].is_in
        return [judge.judge(name, verdicts) for judge in self._judges if is_in(judge.track_id)]

    def count(self, name: str) -> tuple[list[JudgedCase], list[CaseCounts]]:
        verdicts, tracks = verdicts_on(self.project, name), self.project.benchmark.tracks
        judged = self._judge(name, verdicts)
        return judged, [
            count_case(case, tracks[case.track], verdicts, self._entries, self._places) for case in judged
        ]

    def count_all(self) -> Counts:
        """Every case whose truth is loaded."""
        project = self.project
        names = [name for name, case in project.cases.items() if name in project.truth and not case.draft]
        shared = cache(self._shared_inputs)
        return project.memory.recall(
            "counts", names, lambda name: (shared(), self._inputs(name)), self.count_some
        )

    def count_some(self, names: Sequence[str]) -> Iterable[list[CaseCounts]]:
        jobs = [partial(self._count_each, some) for some in self.in_jobs(names)]
        return chain.from_iterable(in_parallel(jobs, small=self.project.is_small(len(self._entries))))

    def in_jobs(self, names: Sequence[str]) -> list[Sequence[str]]:
        return chunks(names, max(_RUNS_PER_JOB // (len(self._entries) or 1), 5))

    def _count_each(self, names: Sequence[str]) -> list[list[CaseCounts]]:
        return [self.count(name)[1] for name in names]

    def _shared_inputs(self) -> object:
        project = self.project
        entries = [
            (
                entry.id,
                entry.submission.model_dump(exclude=_ONLY_SHOWN),
                entry.packed.trials,
                entry.patches,
            )
            for entry in project.bundles.values()
        ]
        return project.rule_inputs, project.records, entries

    def _inputs(self, name: str) -> object:
        """With `_shared_inputs`, all that `count` reads. What is missing here goes stale in `serve`."""
        project = self.project
        rows = hash(tuple(bundle.packed.json(name) for bundle in project.bundles.values()))
        files = stamps(project.unread_verdicts.get(name), project.source(name))
        return project.cases[name], project.truth[name], rows, files, basis_key(project, name)
