"""Turn a finding that was accepted as a new bug into a bug of the truth."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

from needleboard.formats.fields import fold
from needleboard.formats.keys import bug_key
from needleboard.formats.paths import clean_path
from needleboard.formats.problems import Problem, as_private, quoted, raise_errors, refusal
from needleboard.formats.tasks import FIX
from needleboard.formats.truth import Bug, Location, Truth
from needleboard.formats.verdict import Judge, Match, Verdict
from needleboard.matching.auto.places import WIDEST_FINDING
from needleboard.store.code.case_files import open_case_files
from needleboard.store.code.following import on_same_lines, share_file_name
from needleboard.store.code.listings import Listings, find_listings, scored_cases
from needleboard.store.parsing.document import Document
from needleboard.store.parsing.parse import parse
from needleboard.store.project import Project
from needleboard.store.truth import check_bugs
from needleboard.store.writing.editing import save_truth
from needleboard.store.writing.saving import add_verdicts
from needleboard.store.writing.transaction import Transaction

from .evidence import EvidenceReader
from .questions import Answer, Question
from .queue import Queue, runs_by_finding
from .subjects import MATCH, TRIAGE
from .tool_names import name_hider


def accepted_new_bugs(queue: Queue) -> list[Question]:
    """The findings classed as new bugs that still match no known bug."""
    found: dict[str, Question] = {}
    for name in queue.cases:
        if not any(verdict.question == "triage" for verdict in queue.project.verdicts.get(name, ())):
            continue
        senders = runs_by_finding(queue.judged(name))
        for case in queue.judged(name):
            for finding in case.findings.values() if not case.set_aside else ():
                if finding.triage_label == "new-bug" and not finding.matched:
                    question = Question(TRIAGE, case, senders[finding.name], finding)
                    found.setdefault(question.id, question)
    return sorted(found.values(), key=lambda question: (question.case.id, question.id))


def choose(queue: Queue, given: str) -> Question:
    """The accepted new bug with this id, if it cannot be a known bug in other words."""
    accepted = {question.id: question for question in accepted_new_bugs(queue)}
    if (question := accepted.get(given.partition("@")[0].lower())) is None:
        cause = f"{quoted(given)} is not an unmatched finding that was accepted as a new bug"
        raise refusal("promote", cause, "run `needleboard promote` alone to list those")
    case = question.case
    if question.finding and question.finding.pending & question.finding.shortlisted:
        cause = "the finding may describe a known bug, and that pair is not judged yet"
        remedy = f"run `needleboard review --pairs shortlist --case {case.id}` first"
        raise refusal("promote", cause, remedy, private=queue.project.cases[case.id].held)
    return question


class Promoted(NamedTuple):
    bug: Bug
    # Whether the comments in the case's truth file survived the edit.
    kept_comments: bool
    listings: Listings


def add_promoted_bug(
    change: Transaction, project: Project, question: Question, judge: Judge, fields: Mapping[str, str]
) -> Promoted:
    """Add the finding as a bug, match the two, and list the bug in other cases.

    `fields` override those that are drafted from the finding.
    """
    name = question.case.id
    path, truth = project.truth_file(name), project.truth[name]
    bugs = [
        *truth.model_dump(mode="json")["bugs"],
        _overridden(_bug_fields(project, question, truth), fields),
    ]
    document = Document(path, {"bugs": bugs}, untyped=True)
    problems: list[Problem] = []
    if extended := parse(Truth, document, problems):
        problems += check_bugs(project.benchmark, extended, document)
    raise_errors(as_private(problems) if project.cases[name].held else problems)
    assert extended
    bug = extended.bugs[-1]
    if not project.cases[name].held:
        _refuse_held_bug(project, name, bug)
    listings = find_listings(project, (((name, bug), other) for other in scored_cases(project)))
    listings.write(change, project)
    add_verdicts(change, project, {name: _matches(project, question, judge, bug)})
    truth.bugs.append(bug)
    return Promoted(bug, save_truth(change, project, name), listings)


def _refuse_held_bug(project: Project, name: str, bug: Bug) -> None:
    """Refuse a new bug of an open case that is on the lines of a held bug.

    An open case never lists a held bug, so a finding of that bug looks new there.
    """
    repo = project.cases[name].repo.casefold()
    held = [other for other, case in project.cases.items() if case.held and case.repo.casefold() == repo]
    if held and (project.open_only or not project.held_folder):
        cause = "its repository has held cases, and the held folder must show that it gives none away"
        remedy = "leave out --open-only, and name the folder with --held or NEEDLEBOARD_HELD"
        raise refusal("promote", cause, remedy)
    truths = {other: project.truth[other] for other in held if other in project.truth}
    with open_case_files(project) as files_of:
        for other, truth in truths.items():
            near = (
                secret
                for secret in truth.counting_bugs
                if not truth.excluded and share_file_name(bug, secret)
            )
            if any(on_same_lines(bug, files_of(name), secret, files_of(other)) for secret in near):
                held_bug = f"a bug of held case {quoted(other)}"
                cause = f"the finding is on the lines of {held_bug}, and would give it away"
                raise refusal("promote", cause, "promote it once that case is retired", private=True)


def _bug_fields(project: Project, question: Question, truth: Truth) -> dict[str, Any]:
    assert question.finding is not None
    case, evidence_for = question.case, EvidenceReader(project)
    finding = question.finding.finding
    # An id is never used twice, or verdicts on a removed bug would seem to be about this one.
    judged = (verdict for verdict in project.verdicts.get(case.id, ()) if isinstance(verdict, Match))
    taken = {name.casefold() for verdict in judged for name in verdict.bugs}
    taken |= {bug.id.casefold() for bug in truth.bugs}
    fields: dict[str, Any] = {
        "id": next(name for number in count(len(truth.bugs) + 1) if (name := f"b{number}") not in taken),
        "description": name_hider(question.runs, question.case)(finding.description),
        "origin": "A submitted finding, accepted as a new bug.",
    }
    # The bug cannot count on a fix track: no check tests it, and no entry was told of it.
    if any(map(project.cases[case.id].is_in, project.benchmark.tracks_for(FIX))):
        fields["find_only"] = True
    if finding.file and (
        file := evidence_for.code(case.id).resolve(finding.file) or clean_path(finding.file)
    ):
        place: dict[str, Any] = {"file": file}
        # A bug that spanned a whole file would be near every finding in it.
        if finding.line and 0 <= (finding.end_line or finding.line) - finding.line <= WIDEST_FINDING:
            place |= {"line": finding.line, "end_line": finding.end_line}
        if any(at.track for bug in truth.bugs for at in bug.locations):
            place["track"] = case.track
        fields["locations"] = [place]
    return fields


def _overridden(drafted: dict[str, Any], fields: Mapping[str, str]) -> dict[str, Any]:
    moved = {name: value for name, value in fields.items() if name in Location.model_fields}
    if moved:
        place = drafted.get("locations", [{}])[0] | ({"end_line": None} if "line" in moved else {})
        drafted = drafted | {"locations": [place | moved]}
    return drafted | {name: value for name, value in fields.items() if name not in moved}


def _matches(project: Project, question: Question, judge: Judge, bug: Bug) -> list[Verdict]:
    """Verdicts that match the finding to the new bug: one for each digest that the bug has on a track."""
    tracks = filter(project.cases[question.case.id].is_in, project.benchmark.tracks)
    # The judge keeps the kind of its earlier verdicts, so a model does not count as a person here.
    earlier = project.verdicts.get(question.case.id, ())
    kinds = [verdict.kind for verdict in earlier if fold(verdict.judge) == fold(judge.name)]
    judge = judge._replace(kind=kinds[-1]) if kinds else judge
    answer = Answer(True, "The bug was promoted from this finding.")
    return [
        replace(
            question, subject=MATCH, case=replace(question.case, bug_keys={bug.id: key}), bug=bug.id
        ).verdict(judge, answer)
        for key in sorted({bug_key(bug, track) for track in tracks})
    ]
