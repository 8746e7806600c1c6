"""The cases that one fix or one clean change gives."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path
from typing import get_args

from needleboard.formats.case import Case
from needleboard.formats.fields import to_id
from needleboard.formats.problems import refusal
from needleboard.formats.text import printable
from needleboard.formats.truth import Bug, Confidence, Location, Mined, Truth
from needleboard.maintain.sealing import new_salt

from .checks.fix_tests import changed_tests
from .history.code import Code
from .history.fixes import Fix
from .history.messages import description
from .history.origins import Origin
from .history.repository import Repository
from .labels import add_label
from .scopes import Scope

SCAN, REVIEW, REPAIR = "scan", "review", "repair"
# In the id of an open case that is one part of a snapshot.
PART = "part"


@dataclass(slots=True)
class Draft:
    id: str
    case: Case
    truth: Truth
    diff: bytes | None = None

    def join(self, track: str) -> None:
        """Add the case to a track. One that names no tracks is on all of them already."""
        if self.case.tracks and track not in self.case.tracks:
            self.case.tracks = [*self.case.tracks, track]

    def absorb(self, other: "Draft") -> None:
        """Two bugs in the same code make one case, or finding one would count as false in the other."""
        for bug in other.truth.bugs:
            self.truth.bugs.append(bug.model_copy(update={"id": f"b{len(self.truth.bugs) + 1}"}))
        scopes = (self.case.scope, other.case.scope)
        self.case.scope = sorted({*scopes[0], *scopes[1]}) if all(scopes) else []


@dataclass(frozen=True, slots=True)
class Source:
    """The repository, as its cases name it."""

    name: str
    clone: str

    @classmethod
    def named(cls, folder: Path, name: str | None, clone: str) -> "Source":
        folder_name = (folder.parent if folder.name == ".git" else folder).name.removesuffix(".git")
        if not clone.isprintable():
            raise refusal(folder, "a case cannot hold this path", "rename the folder, or pass --clone")
        return cls(printable(name or folder_name).strip()[:200] or "repository", clone)

    def case_id(self, track: str, commit: str) -> str:
        """An id made only of public fields, so that it tells nothing of the fix, or whether there is one."""
        digest = blake2b(f"{track} {commit}".encode(), digest_size=4).hexdigest()
        return f"{id_prefix(self.name)}-{track}-{digest}"

    def scan(self, commit: str, language: str, scope: list[str], bugs: list[Bug]) -> Draft:
        case = self._case(commit, language, [SCAN])
        case.scope = scope
        return Draft(self.case_id(SCAN, commit), case, Truth(bugs=bugs))

    def review(self, commit: str, language: str, diff: bytes, bugs: list[Bug]) -> Draft:
        name = self.case_id(REVIEW, commit)
        case = self._case(commit, language, [REVIEW])
        case.diff = f"diffs/{name}.diff"
        return Draft(name, case, Truth(bugs=bugs), diff)

    def held_subsystem(self, name: str, scope: Scope, bugs: list[Bug]) -> Draft:
        """Its public fields follow from the scope alone."""
        case = Case(repo=self.name, language=scope.language, held=True, draft=True, tracks=[SCAN])
        case.scope, case.lines = list(scope.files), scope.locations
        return Draft(name, case, Truth(bugs=_numbered(bugs), salt=new_salt()))

    def open_subsystem(self, commit: str, scope: Scope, bugs: list[Bug]) -> Draft:
        draft = self.scan(commit, scope.language, list(scope.files), _numbered(bugs))
        draft.id = self.case_id(PART, " ".join([commit, *scope.files, *map(str, scope.lines or ())]))
        draft.case.lines = scope.locations
        return draft

    def _case(self, commit: str, language: str, tracks: list[str]) -> Case:
        return Case(
            repo=self.name, language=language, draft=True, commit=commit, clone=self.clone, tracks=tracks
        )


def bug_of(fix: Fix, origin: Origin | None, lines: Iterable[tuple[Code, list[int]]]) -> Bug:
    """The bug that a fix corrects, at `lines` of one version of the code."""
    spans = [(code, *span) for code, numbers in lines for span in _spans(numbers)]
    code, first, last = max(spans, key=lambda span: span[2] - span[1])
    sizes = [change.size for change in fix.repair if change.size]
    bug = Bug(
        id="b1",
        description=description(fix.commit) or None,
        issue=fix.issue,
        locations=[
            Location(file=code.path, line=first, end_line=last if last > first else None)
            for code, first, last in spans
        ],
        excerpt=code.excerpt(first, last),
        fix=fix.patch,
        fixed_on=fix.commit.date,
        origin=f"Fixed in {fix.commit.sha[:10]}.{f' {_blamed(origin)}' if origin else ''}",
        mined=Mined(
            fix_commit=fix.commit.sha,
            fingerprint=fix.fingerprint,
            added=sum(added for added, _ in sizes),
            removed=sum(removed for _, removed in sizes),
            introduced_by=origin.commit.sha if origin else None,
            confidence=origin.confidence if origin else None,
            tests=changed_tests(fix),
            message=description(fix.commit) or None,
            named=fix.is_named,
        ),
    )
    for label in fix.labels:
        add_label(bug, label)
    return bug


def _blamed(origin: Origin) -> str:
    return (
        f"Blame points at {origin.commit.sha[:10]} of {origin.commit.date} ({origin.commit.subject[:100]}), "
        f"with {origin.confidence} confidence: {origin.evidence}."
    )


def review_doubt(origin: Origin, least: Confidence) -> str | None:
    """Why the commit that brought a bug in gives no review case."""
    levels = get_args(Confidence)
    is_unsure = levels.index(origin.confidence) < levels.index(least)
    doubt = origin.unreviewable or (is_unsure and f"{origin.evidence} ({origin.confidence} confidence)")
    return f"no review case: blame points at {origin.commit.sha[:10]}; {doubt}" if doubt else None


def review_draft(repository: Repository, source: Source, fix: Fix, origin: Origin) -> Draft:
    diff = repository.patch(origin.commit)
    return source.review(origin.commit.sha, fix.language, diff, [bug_of(fix, origin, origin.lines)])


def id_prefix(repository: str) -> str:
    """How the ids of a repository's cases and environments start."""
    return to_id(repository.rpartition("/")[2])[:40].rstrip("-")


def is_open_subsystem(name: str) -> bool:
    return bool(re.search(rf"-{PART}-[0-9a-f]{{8}}$", name))


def _numbered(bugs: list[Bug]) -> list[Bug]:
    return [bug.model_copy(update={"id": f"b{number}"}) for number, bug in enumerate(bugs, 1)]


def _spans(numbers: list[int]) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for number in sorted(set(numbers)):
        start = spans.pop()[0] if spans and spans[-1][1] == number - 1 else number
        spans.append((start, number))
    return spans
