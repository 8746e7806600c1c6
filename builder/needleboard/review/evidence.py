"""What a judge is shown with a question. Only a patch's own text can name the tool."""

import re
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from needleboard.formats.bundle import Finding, judged_details
from needleboard.formats.keys import finding_key
from needleboard.formats.paths import clean_path
from needleboard.formats.truth import Bug
from needleboard.store.project import Project

from .code import CaseCode, Snippet, Spot
from .questions import Question, by_message
from .queue import findings_of_bug
from .subjects import DETECTION, GENUINE, PATCH, TRIAGE
from .tool_names import name_hider

# How many findings are offered as the one repeated. Each is chosen with a digit key.
LIKELY_REPEATS = 9


class Passage(NamedTuple):
    """A bug, a finding or a patch."""

    place: str
    text: str

    def __str__(self) -> str:
        return "\n".join(filter(None, self))


class Evidence(NamedTuple):
    """`work` is what the tool handed in. `others` are, by key, the findings that it may repeat."""

    bugs: list[Passage]
    code: list[Snippet]
    work: list[Passage]
    others: dict[str, Passage]


class EvidenceReader:
    """Gathers evidence, keeping the code of the last few cases."""

    def __init__(self, project: Project) -> None:
        self.code = lru_cache(maxsize=64)(partial(CaseCode, project))

    def __call__(self, *group: Question) -> Evidence:
        """The evidence for a question, or for several that differ only in their finding.

        Findings that repeat one message share a passage.
        """
        question, messages = group[0], by_message(group)
        case, is_triage = question.case, question.subject is TRIAGE
        bugs = [*case.bugs.values()] if question.bug is None else [case.bugs[question.bug]]
        spots = [] if is_triage else [spot for bug in bugs for spot in _spots(bug, case.track)]
        spots += [spot for asked in group for spot in _finding_spots(_findings(asked))]
        if question.finding is not None:
            work = _each_text_once([self._message(repeats) for repeats in messages])
        elif question.subject is GENUINE:
            # The tool's name stays in a patch, or a vendor could hide code by naming its tool after that
            # code.
            work = [Passage("", question.runs[0].patch or "")]
        elif question.subject is PATCH and (patch := question.runs[0].patch) is not None:
            work = [Passage("", name_hider(question.runs, case)(patch))]
        else:
            work = [self._shown(question, finding) for finding in _findings(question)]
        others = _likely_repeats(question) if is_triage and len(group) == 1 else {}
        return Evidence(
            [_bug(bug, case.track, with_fix=not is_triage) for bug in bugs],
            self.code(case.id).snippets(spots),
            work,
            {key: self._shown(question, finding) for key, finding in others.items()},
        )

    def _message(self, repeats: Sequence[Question]) -> Passage:
        shown = [self._shown(question, *_findings(question)) for question in repeats]
        return Passage(", ".join(filter(None, (passage.place for passage in shown))), shown[0].text)

    def _shown(self, question: Question, finding: Finding) -> Passage:
        hide = name_hider(question.runs, question.case)
        # The judge sees the cleaned path, because a verdict holds for every spelling of it.
        path = clean_path(finding.file or "")
        file = path and (self.code(question.case.id).resolve(path) or hide(path))
        # A verdict on one finding holds for all who sent it, whatever details each of them added.
        details = judged_details(finding) if question.finding is None else {}
        text = finding.description
        for name, value in details.items():
            text += f"\n\n{name.replace('_', ' ').capitalize()}:\n{value}"
        return Passage(_place(file, finding.line, finding.end_line), hide(text))


def _each_text_once(passages: list[Passage]) -> list[Passage]:
    """Replace each repeat of a message with a pointer to its first place, so it is read only once."""
    first = {passage.text: passage for passage in reversed(passages)}
    return [
        passage
        if first[passage.text] is passage
        else Passage(passage.place, f"(The same message as at {first[passage.text].place}.)")
        for passage in passages
    ]


def _findings(question: Question) -> list[Finding]:
    run = question.runs[0]
    if question.finding is not None:
        return [question.finding.finding]
    if question.subject is DETECTION and question.bug is not None:
        return findings_of_bug(run, question.bug)
    return list(run.row.findings) if run.row and question.subject not in (GENUINE, PATCH) else []


def _likely_repeats(question: Question) -> dict[str, Finding]:
    """The findings most like the one asked about, among those that all of its senders reported."""
    by_entry: dict[str, dict[str, Finding]] = {}
    for run in question.runs:
        reported = by_entry.setdefault(run.bundle.id, {})
        reported.update({finding_key(finding): finding for finding in (run.row.findings if run.row else ())})
    first, *rest = by_entry.values()
    assert question.finding
    asked = question.finding.key
    words = _words(first[asked])

    def unlikeness(key: str) -> tuple[float, str]:
        other = _words(first[key])
        return -len(words & other) / (len(words | other) or 1), key

    common = set(first).intersection(*rest) - {asked}
    return {key: first[key] for key in sorted(common, key=unlikeness)[:LIKELY_REPEATS]}


def _words(finding: Finding) -> set[str]:
    return set(re.findall(r"\w+", f"{finding.file or ''} {finding.description}".casefold()))


def _finding_spots(findings: list[Finding]) -> list[Spot]:
    return [Spot("F", finding.file, finding.line, finding.end_line) for finding in findings if finding.file]


def _spots(bug: Bug, track: str) -> list[Spot]:
    spots = [Spot("B", at.file, at.line, at.end_line) for at in bug.locations_on(track)]
    if excerpt := bug.excerpt:
        spots.append(Spot("", excerpt.file, excerpt.line, excerpt.line + excerpt.code.rstrip().count("\n")))
    return spots


def _bug(bug: Bug, track: str, *, with_fix: bool) -> Passage:
    places = ", ".join(_place(at.file, at.line, at.end_line) for at in bug.locations_on(track))
    fix = f"The human fix:\n{bug.fix}" if bug.fix and (with_fix or not bug.description) else None
    return Passage(places, "\n\n".join(filter(None, [bug.description, fix])) or "(no description)")


def _place(file: str | None, line: int | None, end_line: int | None) -> str:
    lines = f"{line}-{end_line}" if line and end_line and end_line != line else str(line or "")
    return ":".join(filter(None, [file, lines])) if file else lines and f"line {lines}"
