"""The verdicts on a run as a whole, such as on its patch, and whether a case's checks reproduce its bug."""

from collections.abc import Iterable, Mapping, Sequence

from needleboard.formats.benchmark import Track
from needleboard.formats.keys import work_key
from needleboard.formats.verdict import Grade, Judged, Outcome, Reproduction

from .model import Run
from .rulings import Ruling, Vote, rule, rule_each

_CHECKS = ("applies", "target", "preservation")


class RunVerdicts:
    """One case's verdicts about runs, indexed by what they name."""

    def __init__(self, verdicts: Sequence[Judged], bug_keys: Mapping[str, str], basis: str | None) -> None:
        self._bugs = {key: bug for bug, key in bug_keys.items()}
        self._by_run: dict[tuple[str, int, int], list[Outcome | Grade]] = {}
        self._by_work: dict[str | None, list[Outcome | Grade]] = {}
        for verdict in verdicts:
            if (type(verdict) is Outcome or type(verdict) is Grade) and verdict.basis in (None, basis):
                if verdict.submission:
                    run = (verdict.submission, verdict.trial, verdict.attempt)
                    self._by_run.setdefault(run, []).append(verdict)
                else:
                    self._by_work.setdefault(verdict.work, []).append(verdict)

    def __bool__(self) -> bool:
        return bool(self._by_run or self._by_work)

    def votes(self, run: Run) -> tuple[dict[tuple[str, str | None], list[Vote]], bool]:
        """The votes by subject and bug, and whether a find was credited for a bug that has since changed."""
        named = self._by_run.get((run.bundle.id, run.trial, run.attempt), [])
        needs_work = self._by_work or any(verdict.work for verdict in named)
        work = work_key(run.bundle, run.row) if run.row and needs_work else None
        votes: dict[tuple[str, str | None], list[Vote]] = {}
        lapsed = False
        for verdict in (*named, *self._by_work.get(work, ())):
            subject = verdict.check if isinstance(verdict, Outcome) else verdict.scale
            if verdict.work not in (None, work):
                continue
            if verdict.bug is None or verdict.bug in self._bugs:
                bug = self._bugs[verdict.bug] if verdict.bug else None
                votes.setdefault((subject, bug), []).append((verdict, verdict.answer))
            elif subject == "found" and verdict.answer:
                lapsed = True
        return votes, lapsed

    def rule_on(self, run: Run) -> None:
        """Fill in the run's rulings."""
        votes, lapsed = self.votes(run)
        run.rulings = rule_each(votes)
        # If any model doubts that a patch is genuine, the question stays open until a person answers it.
        if (reading := run.ruling("genuine")) and doubts(reading):
            run.rulings["genuine", None] = reading._replace(answer=None)
        # A credited bug was reworded. If the run has findings, those are judged again; if not, the run is.
        if lapsed and not (run.row and run.row.findings):
            run.unsure = frozenset(bug for bug in run.bugs if not run.ruling("found", bug))


def doubts(reading: Ruling | None) -> list[Outcome]:
    """The verdicts of models that a patch is not genuine, unless a higher judge has answered."""
    verdicts = reading.verdicts if reading else ()
    return [
        one for one in verdicts if isinstance(one, Outcome) and one.kind == "model" and one.answer is False
    ]


def bearing_on_patches(track: Track, verdicts: Sequence[Judged], basis: str | None) -> list[Judged]:
    """The verdicts that count. A case's checks count only once they have told the bug from its fix."""
    unproven = basis is not None and not reproduces(verdicts, basis)

    def is_void(verdict: Outcome) -> bool:
        if verdict.check == "genuine":
            # Only a judge who read the patch can call it genuine, and `judging: tests` asks for none.
            return track.judging == "tests" or verdict.kind == "test"
        return unproven and verdict.kind == "test"

    return [verdict for verdict in verdicts if not (type(verdict) is Outcome and is_void(verdict))]


def credit_patch(run: Run, track: Track) -> None:
    """A patch resolves a case if it passes the checks, and a judge who read it found it genuine."""
    run.fixed = _passes(run)
    if run.fixed and run.row and run.row.patch and track.judging != "tests":
        run.rests_on_reading = bool(run.ruling("genuine")) or not _is_vouched_for(run)
        if run.rests_on_reading:
            reading = run.ruling("genuine")
            run.fixed = reading.answer if reading else None


def _is_vouched_for(run: Run) -> bool:
    """An imported result stands as its source gave it, and a person who calls a patch a fix has read it."""
    judged = {
        (subject, ruling.verdicts[0].kind)
        for (subject, _), ruling in run.rulings.items()
        if subject in ("fixed", *_CHECKS)
    }
    return ("fixed", "person") in judged or all(kind == "import" for _, kind in judged)


def _passes(run: Run) -> bool | None:
    """Whether the run's patch passes for every bug of the case. None while that is uncertain."""
    checks = [ruling for name in _CHECKS if (ruling := run.ruling(name))]
    # A run that handed in no patch has failed.
    by_checks: list[bool | int | None] = [False]
    if checks or (run.row and run.row.patch):
        by_checks = [run.answer("applies") is not False, run.answer("target"), run.answer("preservation")]
    authority = max((check.authority for check in checks), default=0)
    answers: list[bool | int | None] = []
    bugs: list[str | None] = [*run.bugs]
    for bug in bugs or [None]:
        # A judge may say outright that this bug, or the whole case, is fixed or not. That takes the
        # place of the checks, if the judge has at least their authority.
        outright = [ruling for key in {bug, None} if (ruling := run.rulings.get(("fixed", key)))]
        overrules = any(ruling.authority >= authority for ruling in outright)
        answers += [ruling.answer for ruling in outright] if overrules else by_checks
    return False if False in answers else None if None in answers else True


def self_checks(verdicts: Iterable[Judged], basis: str | None) -> dict[str, list[bool | None]]:
    """For the buggy and the fixed version, whether each repeat behaved as it should."""
    votes: dict[tuple[str, int], list[Vote]] = {}
    for verdict in verdicts:
        if isinstance(verdict, Reproduction) and verdict.basis in (None, basis):
            votes.setdefault((verdict.version, verdict.repeat), []).append((verdict, _as_expected(verdict)))
    results: dict[str, list[bool | None]] = {"buggy": [], "fixed": []}
    for version, repeat in sorted(votes):
        results[version].append(rule(votes[version, repeat]).answer)
    return results


def reproduces(verdicts: Iterable[Judged], basis: str | None) -> bool | None:
    """False if any repeat misbehaved, True if both versions always behaved, otherwise None."""
    return all_behaved(self_checks(verdicts, basis))


def all_behaved(results: Mapping[str, list[bool | None]]) -> bool | None:
    answers = [*results["buggy"], *results["fixed"]]
    if False in answers:
        return False
    return True if all(results.values()) and all(answers) else None


def _as_expected(verdict: Reproduction) -> bool | None:
    if verdict.target is (verdict.version == "buggy") or verdict.preservation is False:
        return False
    return None if None in (verdict.target, verdict.preservation) else True
