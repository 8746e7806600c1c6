"""The question that the terminal, the spreadsheet, a script and a model all answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from needleboard.formats.bundle import judged_details
from needleboard.formats.fields import fold
from needleboard.formats.keys import key_of, work_key
from needleboard.formats.verdict import Grade, Judge, Match, Outcome, Triage, Verdict, finding_name, now
from needleboard.matching.model import JudgedCase, JudgedFinding, Run
from needleboard.matching.run_verdicts import doubts
from needleboard.store.project import Project

from .subjects import CHECKS, CONTAMINATED, GENUINE, Subject, Value
from .tool_names import name_hider

# The subject, the finding or run, and the bug's digest: equal for a question and its verdicts.
Topic = tuple[str, str, str | None]


class Answer(NamedTuple):
    """A value of None is a failure to answer. `repeats` is the key of the finding repeated."""

    value: Value | None
    reason: str | None = None
    repeats: str | None = None


@dataclass
class Question:
    """One subject, asked of a finding or else of a whole run, and perhaps of one bug."""

    subject: Subject
    case: JudgedCase
    # Every run that the answer will hold for.
    runs: list[Run]
    finding: JudgedFinding | None = None
    bug: str | None = None
    # The seed of the sample that drew it.
    sample: str | None = None
    # Questions on the same subject are asked from the lowest place up.
    place: float = 0

    @cached_property
    def topic(self) -> Topic:
        return self.subject.name, _item(self._naming_fields()), self.bug and self.case.bug_keys[self.bug]

    @cached_property
    def id(self) -> str:
        """A name that hides the entry, survives a spreadsheet, and changes with the finding or the bug."""
        return _id([[self]])

    @property
    def entries(self) -> frozenset[str]:
        return frozenset(run.bundle.id for run in self.runs)

    @property
    def doubts(self) -> list[str]:
        """Why models doubted the patch, so that the person who decides knows where to look."""
        reading = self.runs[0].ruling(GENUINE.name) if self.subject is GENUINE else None
        return [f"A model doubts it: {verdict.reason or 'no reason given'}" for verdict in doubts(reading)]

    @cached_property
    def message(self) -> object:
        """A key shared by findings that repeat one message, so that they get one answer.

        A finding that is shortlisted for the bug and in its file has a key of its own, since its line may
        decide.
        """
        if (judged := self.finding) is None or self.bug in judged.same_file & judged.shortlisted:
            return self.id
        return (
            self.subject.name,
            self.case.id,
            self.bug,
            self.sample,
            self.entries,
            judged.finding.description,
        )

    def verdict(self, judge: Judge, answer: Answer) -> Verdict:
        given = judge.signs(at=now(), reason=answer.reason or None, question=self.subject.form)
        fields = self._naming_fields() | given | {"answer": answer.value}
        name, _, bug = self.topic
        match self.subject.form:
            case "match":
                chosen = None if answer.value is None else [self.bug] if answer.value else []
                return Match.model_validate(
                    fields | {"bugs": {self.bug: bug}, "answer": chosen, "sample": self.sample}
                )
            case "triage":
                repeats = [answer.repeats] if answer.repeats else []
                return Triage.model_validate(fields | {"repeats": repeats, "sample": self.sample})
            case "outcome":
                return Outcome.model_validate(fields | {"check": name, "bug": bug})
            case "grade":
                return Grade.model_validate(fields | {"scale": name, "bug": bug})

    def by_text(self, senders: list[Run]) -> list["Question"]:
        """Split this question among a finding's senders: one for each text that a judge would see."""
        groups: dict[str | None, list[Run]] = {}
        for run in senders:
            groups.setdefault(self._only_for(run), []).append(run)
        return [replace(self, runs=runs) for runs in groups.values()]

    def _only_for(self, run: Run) -> str | None:
        """The run's entry if the answer holds only for it, as when its tool's name is hidden in the text."""
        if self.finding and self.finding.name != self.finding.key:
            return run.bundle.id
        findings = [self.finding.finding] if self.finding else run.row.findings if run.row else []
        texts = [text for finding in findings for text in (finding.file, finding.description)]
        if not self.finding:
            texts += [run.patch, *(text for one in findings for text in judged_details(one).values())]
        hide = name_hider([run], self.case)
        return run.bundle.id if any(hide(text) != text for text in texts if text) else None

    def _naming_fields(self) -> dict[str, Any]:
        """The fields by which a verdict names the finding or the run."""
        if self.finding is not None:
            return {"finding": self.finding.key, "submission": self._only_for(self.runs[0])}
        run = self.runs[0]
        # Editing a contaminated run's findings must not clear it.
        work = work_key(run.bundle, run.row) if run.row and self.subject is not CONTAMINATED else None
        if work and (self.subject is GENUINE or (self.subject.form == "grade" and not self._only_for(run))):
            return {"work": work}
        basis = self.case.basis if self.subject.name in CHECKS else None
        named = {"submission": run.bundle.id, "trial": run.trial, "attempt": run.attempt}
        return named | {"work": work, "basis": basis}


def by_message(group: Sequence[Question]) -> list[list[Question]]:
    """Group questions by message. A person reads each once, and one answer holds for all its places."""
    repeats: dict[object, list[Question]] = {}
    for question in group:
        repeats.setdefault(question.message, []).append(question)
    return list(repeats.values())


def group_id(group: Sequence[Question]) -> str:
    """One id for questions that differ only in their finding. It lists the findings in order."""
    return _id(by_message(group))


def _id(messages: list[list[Question]]) -> str:
    first = messages[0][0]
    name, _, bug = first.topic
    items = ".".join("+".join(short(question.topic[1]) for question in repeats) for repeats in messages)
    parts = [name, short(first.case.id), items, *([short(bug)] if bug else [])]
    return "-".join(parts) + (f"@{first.sample}" if first.sample else "")


def short(text: str) -> str:
    """A digest short enough to type."""
    return key_of(text)[-10:]


def answers_of(project: Project, case: str, judge: Judge) -> dict[Topic, Answer]:
    """The judge's latest answer on each topic of a case, unless that answer is a failure."""
    name = fold(judge.name)
    given = [
        verdict
        for verdict in project.verdicts.get(case, [])
        if verdict.kind == judge.kind and fold(verdict.judge) == name
    ]
    given.sort(key=lambda verdict: verdict.at or "")
    latest = dict(pair for verdict in given for pair in _answers_in(verdict))
    return {topic: answer for topic, answer in latest.items() if answer.value is not None}


def _answers_in(verdict: Verdict) -> Iterator[tuple[Topic, Answer]]:
    if isinstance(verdict, Match):
        for name, key in verdict.bugs.items():
            value = None if verdict.answer is None else name in verdict.answer
            yield (
                ("match", finding_name(verdict.finding, verdict.submission), key),
                Answer(value, verdict.reason),
            )
    elif isinstance(verdict, Triage):
        repeats = next(iter(verdict.repeats), None)
        yield (
            ("triage", finding_name(verdict.finding, verdict.submission), None),
            Answer(verdict.answer, verdict.reason, repeats),
        )
    elif isinstance(verdict, Outcome | Grade):
        subject = verdict.check if isinstance(verdict, Outcome) else verdict.scale
        yield (subject, _item(dict(verdict)), verdict.bug), Answer(verdict.answer, verdict.reason)


def _item(naming: dict[str, Any]) -> str:
    if "finding" in naming:
        return finding_name(naming["finding"], naming["submission"])
    if not naming.get("submission"):
        return str(naming["work"])
    return " ".join(str(naming[field]) for field in ("submission", "trial", "attempt", "work", "basis"))
