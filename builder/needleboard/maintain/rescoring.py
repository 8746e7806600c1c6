"""What has changed since the last revision, and the scores before and after."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from needleboard.formats.bundle import Bundle
from needleboard.formats.keys import bug_key
from needleboard.formats.problems import Problem, quoted, raise_errors
from needleboard.formats.revision import CaseState, Change, Revision, Rules
from needleboard.formats.verdict import Grade, Match, Outcome
from needleboard.matching.model import JudgedCase
from needleboard.public.model import PublicView
from needleboard.public.revisions import holds
from needleboard.public.view import scores_view
from needleboard.scoring.cases import CaseScorer, ScoredCases
from needleboard.scoring.state import (
    case_states,
    current_rules,
    rules_digest,
    unrecorded,
    with_dates,
    with_prose,
)
from needleboard.store.project import Project
from needleboard.store.revisions import load_held_revision, load_revisions
from needleboard.store.truth import verdicts_on

from .changes import case_changes, opened_editions, rule_changes

_SCORING_RULES = ("rank_by", "beta", "judging", "judges", "line_tolerance", "limits", "conditions")


class CaseWork(NamedTuple):
    """What a correction left to do in one case."""

    case: str
    lapsed_verdicts: int
    questions: int


@dataclass(frozen=True, kw_only=True)
class Rescoring:
    """`before` is None until there is a revision to compare with. Held cases are included throughout."""

    last: Revision | None
    rules: Rules
    states: dict[str, CaseState]
    after: PublicView
    # Whether the truth or the rules differ from the last revision's.
    corrects: bool = True
    before: PublicView | None = None
    # The cases as the last revision recorded them.
    old: dict[str, CaseState] = field(default_factory=dict)
    changes: list[Change] = field(default_factory=list)
    work: list[CaseWork] = field(default_factory=list)

    @property
    def differs(self) -> bool:
        return self.last is None or self.corrects or not holds(self.last, self.after)

    def is_worth_recording(self, reason: str | None) -> bool:
        """Whether to record a revision. `--accept` also does so if the last one lacks some of the rules."""
        return self.differs or bool(
            reason and self.last and rules_digest(self.rules) != self.last.rules_digest
        )

    @property
    def unsettled(self) -> list[str]:
        """The entries that the correction has made provisional. Nobody waits for a withdrawn one."""
        before = self.before.entries if self.before else {}
        return [
            name
            for name, entry in before.items()
            if entry.settled and not (self.after.entries[name].settled or entry.submission.withdrawn)
        ]


def compare_with_last_revision(project: Project) -> Rescoring:
    rules = current_rules(project)
    states = case_states(project, held=False) | case_states(project, held=True)
    scorer = CaseScorer(project)
    scored = scorer.score_all()
    after = scores_view(project, scored)
    if not (revisions := load_revisions(project)):
        return Rescoring(last=None, rules=rules, states=states, after=after)
    last = revisions[-1]
    was_held = _held_states(project, last)
    old = last.cases | was_held
    if not last.rules.has_prompts_and_dates:
        old = with_dates(old, states)
    raise_errors(_unfair_changes(project, last, old, states))
    retired = {name for name in was_held if not project.cases[name].held}
    new_rules = rule_changes(last.rules, rules.comparable_with(last.rules))
    changes = opened_editions(project, old) + case_changes(old, states, retired) + new_rules
    touched = set(states) if new_rules else {change.case for change in changes if change.case}
    earlier = _as_it_was(project, last.rules, old, set(was_held))
    before = scores_view(earlier, _scored_again(earlier, scored, touched, old)) if changes else after
    work = [_work(project, name, old.get(name), scorer.judge(name)) for name in sorted(touched)]
    return Rescoring(
        last=last,
        rules=rules,
        states=states,
        after=after,
        corrects=bool(changes or unrecorded(project, last)),
        before=before,
        old=old,
        changes=changes,
        work=[left for left in work if left.lapsed_verdicts or left.questions],
    )


def dropped_entries(project: Project, last: Revision | None, *, may_delete: bool = False) -> list[Problem]:
    """The entries of the last revision that a new one would lack, unless they have withdrawn."""
    problems = []
    for name in sorted((last.submissions if last else set()) - project.bundles.keys()):
        bundle, _ = project.not_scored.get(name, (None, None))
        if not (bundle.submission.withdrawn if bundle else may_delete and name not in project.not_scored):
            cause = "the last revision has this entry, and it can no longer be scored"
            remedy = "restore it, add `withdrawn:`, or delete it and say why with `rescore --accept`"
            problems.append(Problem(project.root / "submissions" / name, cause, remedy))
    return problems


def _held_states(project: Project, last: Revision) -> dict[str, CaseState]:
    return load_held_revision(project, last.updates or last.number).cases if last.held_digest else {}


def _unfair_changes(
    project: Project, last: Revision, old: dict[str, CaseState], new: dict[str, CaseState]
) -> list[Problem]:
    """Cases that vanish without a reason, and new cases that would count against earlier entries."""
    problems = []
    recorded = last.submissions & project.bundles.keys()
    for name in sorted(old.keys() | new.keys()):
        path, was, now = project.case_file(name), old.get(name), new.get(name)
        if was and (
            not now
            or now.edition > was.edition
            or (project.benchmark.tracks.keys() & was.tracks) - set(now.tracks)
        ):
            remedy = "restore it, and give the reason as `excluded:` in its truth"
            problems.append(Problem(path, f"the case left a board after revision {last.number}", remedy))
        elif name in last.cases and project.cases[name].held:
            problems.append(
                Problem(path, f"its truth was published in revision {last.number}", "keep it open")
            )
        elif now and (not was or (was.tracks, was.edition) != (now.tracks, now.edition)):
            for bundle in (project.bundles[entry] for entry in sorted(recorded)):
                submission = bundle.submission
                was_in = was and submission.track in was.tracks and was.edition <= submission.edition
                joins = not was_in and project.cases[name].is_in(submission.track, submission.edition)
                if joins and name not in bundle.packed.spans:
                    cause = f"a new case would count against {quoted(bundle.id)}, which ran before it existed"
                    problems.append(Problem(path, cause, f"give it `edition: {submission.edition + 1}`"))
                    break
    return problems


def _as_it_was(project: Project, rules: Rules, old: dict[str, CaseState], was_held: set[str]) -> Project:
    """Today's entries and verdicts, with the old truth and rules."""
    tracks = {}
    for name, track in project.benchmark.tracks.items():
        then = rules.tracks.get(name, track)
        scoring = {key: getattr(then, key) for key in _SCORING_RULES}
        tracks[name] = track.model_copy(update=scoring) if then.task == track.task else track
    cases = {
        name: project.cases[name].model_copy(
            update={"tracks": state.tracks, "edition": state.edition, "held": name in was_held}
        )
        for name, state in sorted(old.items())
    }
    benchmark = project.benchmark.model_copy(update={"tracks": tracks})
    truth = {name: with_prose(old[name].truth, project.truth[name]) for name in cases}
    earlier = replace(
        project, benchmark=benchmark, cases=cases, truth=truth, kept_rules=rules.kept, not_scored={}
    )
    earlier.bundles = {
        name: bundle for name, bundle in project.bundles.items() if _had_a_board(earlier, bundle)
    }
    return earlier


def _had_a_board(earlier: Project, bundle: Bundle) -> bool:
    entry = bundle.submission
    declared = earlier.track(entry.track, entry.edition).conditions
    return (
        # `editions` gives edition 1 even for a track that had no cases, and so no board.
        bool(earlier.cases_of(entry.track))
        and entry.edition in earlier.editions(entry.track)
        and list(entry.conditions) == list(declared)
        and all(value in declared[name] for name, value in entry.conditions.items())
    )


def _scored_again(
    earlier: Project, current: ScoredCases, touched: set[str], old: dict[str, CaseState]
) -> ScoredCases:
    """Only the touched cases are judged again."""
    bases = {name: old[name].basis for name in sorted(touched & old.keys())}
    again = CaseScorer(earlier, bases).score_all(list(bases))
    return {name: again[name] if name in again else current[name] for name in earlier.cases}


def _work(project: Project, name: str, old: CaseState | None, judged: list[JudgedCase]) -> CaseWork:
    gone: set[str | None] = set()
    if old:
        gone = {old.basis, *(bug_key(bug, track) for bug in old.truth.bugs for track in old.tracks)}
        gone -= {None, *(key for case in judged for key in (case.basis, *case.bug_keys.values()))}
    lapsed = sum(
        not gone.isdisjoint(
            verdict.bugs.values() if isinstance(verdict, Match) else (verdict.bug, verdict.basis)
        )
        for verdict in verdicts_on(project, name)
        if isinstance(verdict, Match | Outcome | Grade)
    )
    runs = [(case, run) for case in judged if not case.set_aside for run in case.runs if run.attempt == 1]
    findings = {(case.track, finding) for case, run in runs for finding in run.decisive}
    return CaseWork(
        name, lapsed, len(findings) + sum(len(run.unsure) + (run.fixed is None) for _, run in runs)
    )
