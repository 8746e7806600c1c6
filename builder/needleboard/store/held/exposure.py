"""Find what gives a held case away in the benchmark's public files."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from needleboard.formats.case import HISTORY_FIELDS
from needleboard.formats.limits import DATA_FILE_BYTES, PROBLEMS_PER_FILE
from needleboard.formats.paths import clean_path
from needleboard.formats.problems import Problem, quoted
from needleboard.formats.truth import Bug, Truth
from needleboard.store.code.case_files import files_at
from needleboard.store.code.following import follow, on_same_lines, overlap, share_file_name
from needleboard.store.code.listings import Counted, listing_id
from needleboard.store.code.sources import read_sources
from needleboard.store.parsing.files import read_bytes
from needleboard.store.project import Project

from .telltales import fields_that_tell

# Lines without their white space, and without blank ones.
Lines = tuple[bytes, ...]

# A passage shorter than this could turn up by chance: in any file, or in the bug's own file.
_DISTINCT_ANYWHERE, _DISTINCT_IN_FILE = 30, 12
_HASH = re.compile(rb"\b[0-9a-f]{6,64}\b", re.IGNORECASE)
_REMEDY = "remove that, or leave one of the two out; `mine --hold` drafts cases that fit together"
SET_APART = "a public field sets the clean held cases apart"
_ARCHIVES = (".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz")


class Exposure(NamedTuple):
    """One way in which a held case's answer can be had."""

    case: str
    # How it is given away, in words that name no case and no file.
    kind: str
    problem: Problem


class _Text(NamedTuple):
    """Something that anyone can read."""

    file: Path
    content: bytes
    # The cases whose code or diff it is.
    cases: tuple[str, ...] = ()
    # For a file of a snapshot, its path there.
    path: str | None = None


class _Passage(NamedTuple):
    """Lines that a held bug's fix puts in the code."""

    case: str
    path: str
    lines: Lines
    # A whole hunk gives the bug away in any file. The added lines alone do so only in a version of the same
    # file.
    is_whole_hunk: bool


class _BuggyLines(NamedTuple):
    """One place of a held bug."""

    case: str
    # Every line of the case's version of the file.
    version: set[bytes]
    lines: Lines
    # Whether `lines` keep their white space, as they do when the fix changes only that.
    is_spaced: bool


def exposures(project: Project, to_hold: Mapping[str, Path] = {}) -> list[Exposure]:
    """Every way in which the public files give away a held case whose truth is loaded.

    The open cases in `to_hold` are checked as if they were held, with their code at the paths given.
    """
    answers = HeldAnswers(project, to_hold)
    if not answers.cases:
        return []
    found: dict[tuple[str, Path], Exposure] = {}
    for text in _public_texts(project, to_hold):
        for case, what in answers.given_away_by(text):
            cause = f"{quoted(text.path) if text.path else 'it'} {what} of held case {quoted(case)}"
            found.setdefault(
                (case, text.file),
                Exposure(
                    case,
                    f"a public file {what} of a held case",
                    Problem(text.file, cause, _REMEDY, private=True),
                ),
            )
    told = [Exposure(case, SET_APART, problem) for case, problem in fields_that_tell(project, answers.cases)]
    listed = [
        *_listed_in_the_open(project, answers.cases, to_hold),
        *_counted_in_the_open(project, answers.cases, to_hold),
    ]
    return [*found.values(), *listed, *told]


def _counted_in_the_open(
    project: Project, held: list[str], to_hold: Mapping[str, Path]
) -> Iterator[Exposure]:
    """Find open cases that count a held bug as their own, as when one case was copied from the other."""
    code_at = cache(files_at)

    def bugs_by_file(names: Iterable[str]) -> Iterator[tuple[tuple[str, str], str, Bug, Path]]:
        for name in names:
            if source := to_hold.get(name) or project.source(name):
                for bug in project.truth[name].counting_bugs:
                    for file in sorted({clean_path(at.file).rpartition("/")[2] for at in bug.locations}):
                        yield (project.cases[name].repo.casefold(), file), name, bug, source

    secrets = defaultdict(list)
    for file, name, bug, source in bugs_by_file(name for name in held if not project.truth[name].excluded):
        secrets[file].append((name, bug, source))
    for file, name, bug, source in bugs_by_file(sorted(project.truth.keys() - held)):
        for case, secret, its_source in secrets.get(file, ()):
            if on_same_lines(secret, code_at(its_source), bug, code_at(source)):
                cause = f"its {quoted(bug.id)} is on the lines of a bug of held case {quoted(case)}"
                problem = Problem(project.truth_file(name), cause, _REMEDY, private=True)
                yield Exposure(case, "an open case has a bug on the lines of a held one", problem)


def _listed_in_the_open(project: Project, held: list[str], to_hold: Mapping[str, Path]) -> Iterator[Exposure]:
    """Find open cases that list a held bug with `counts: false`, even without its fix or in other words."""
    code_at = cache(files_at)

    def is_at_place(secret: Counted, name: str, listed: Bug) -> bool:
        case, bug = secret
        if not share_file_name(bug, listed):
            return False
        ours, theirs = to_hold.get(case) or project.source(case), project.source(name)
        # Code that is named only by its commit is not fetched, so the locations are compared as they stand.
        if not (ours and theirs):
            return bug.locations == listed.locations or overlap(bug.locations, listed.locations)
        codes = code_at(ours), code_at(theirs)
        return follow(bug, *codes) == listed.locations or on_same_lines(bug, codes[0], listed, codes[1])

    secrets: dict[str, list[Counted]] = defaultdict(list)
    for name in held:
        if not (truth := project.truth[name]).excluded:
            secrets[project.cases[name].repo.casefold()] += [(name, bug) for bug in truth.counting_bugs]
    open_cases = [
        name for name in sorted(project.truth.keys() - held) if project.cases[name].repo.casefold() in secrets
    ]
    public = {
        mark
        for name in open_cases
        for bug in project.truth[name].counting_bugs
        for mark in _identifiers(listing_id(name, bug), bug)
    }
    by_mark = {
        (repo, mark): name
        for repo, bugs in secrets.items()
        for name, bug in bugs
        for mark in _identifiers(listing_id(name, bug), bug)
    }
    for name in open_cases:
        repo = project.cases[name].repo.casefold()
        for bug in (bug for bug in project.truth[name].bugs if not bug.counts):
            marks = _identifiers(bug.id, bug)
            # Words that an open bug has too are public already.
            cases = {by_mark[repo, mark] for mark in marks - public if (repo, mark) in by_mark}
            # `hold` renames cases, and people reword and rename bugs. Then only the place is left.
            if not cases and public.isdisjoint(marks):
                cases = {secret[0] for secret in secrets[repo] if is_at_place(secret, name, bug)}
            for case in sorted(cases):
                cause = f"its {quoted(bug.id)} is a bug of held case {quoted(case)}"
                remedy = "remove that bug from it, or have both cases held or both open"
                problem = Problem(project.truth_file(name), cause, remedy, private=True)
                yield Exposure(case, "a public file lists a bug of a held case", problem)


def _identifiers(listed_as: str, bug: Bug) -> set[str]:
    """What a bug and its listings have in common, until one of them is edited."""
    return {f"id {listed_as.casefold()}", *([f"words {bug.description}"] if bug.description else [])}


def as_problems(project: Project, found: Sequence[Exposure]) -> list[Problem]:
    """A problem for each kind of exposure, which a public log may show, and then the private details."""
    kinds = dict.fromkeys(exposure.kind for exposure in found)
    remedy = "take it out of public view, or do not hold the case"
    details = [exposure.problem for exposure in found[:PROBLEMS_PER_FILE]]
    return [*(Problem(project.folder, kind, remedy) for kind in kinds), *details]


class HeldAnswers:
    """The held bugs' fixes, lines and commits, indexed so that each public file is searched once."""

    def __init__(self, project: Project, to_hold: Mapping[str, Path] = {}) -> None:
        self.cases = [name for name in project.truth if project.cases[name].held or name in to_hold]
        # The files that held bugs and their fixes are in.
        self.paths: set[str] = set()
        self._repos = {name: case.repo for name, case in project.cases.items()}
        self._passages: dict[bytes, list[_Passage]] = defaultdict(list)
        # The held bugs' lines, by their file's path.
        self._buggy: dict[str, list[_BuggyLines]] = defaultdict(list)
        # The fixes' commits, each with its case, by the first six characters of the hash.
        self._commits: dict[bytes, list[tuple[str, bytes]]] = defaultdict(list)
        # Cases can share a large archive, which is then unpacked once.
        by_source: dict[Path | None, list[tuple[str, Bug]]] = defaultdict(list)
        for name in self.cases:
            if not (truth := project.truth[name]).excluded:
                by_source[to_hold.get(name) or project.source(name)] += [
                    (name, bug) for bug in truth.counting_bugs
                ]
        for source, bugs in by_source.items():
            self._add_source(source, bugs)

    def _add_source(self, source: Path | None, bugs: list[tuple[str, Bug]]) -> None:
        passages = [passage for name, bug in bugs for passage in _fix_passages(name, bug.fix or "")]
        paths = {passage.path for passage in passages}
        paths |= {clean_path(at.file) for _, bug in bugs for at in bug.locations}
        self.paths |= paths
        files = dict(read_sources(source, sorted(paths))) if source and paths and source.exists() else {}
        versions = {path: _lines(content) for path, content in files.items()}
        for passage in passages:
            # A passage that the buggy code has too gives nothing away.
            if not _contains(versions.get(passage.path, ()), passage.lines):
                self._passages[max(passage.lines, key=len)].append(passage)
        for name, bug in bugs:
            self._add_bug(name, bug, files)

    def _add_bug(self, name: str, bug: Bug, files: dict[str, bytes]) -> None:
        after, before = _sides(re.sub(rb"(?m)^(---|\+\+\+) \S.*", b"", (bug.fix or "").encode()))
        is_spaced = bool(after) and after == before
        for at in bug.locations:
            if at.line and (content := files.get(path := clean_path(at.file))):
                place = b"\n".join(content.split(b"\n")[at.line - 1 : at.end_line or at.line])
                lines = _spaced_lines(place) if is_spaced else _lines(place)
                self._buggy[path].append(_BuggyLines(name, set(_lines(content)), lines, is_spaced))
        named = f"{bug.fix_url or ''} {bug.mined.fix_commit if bug.mined else ''}".lower().encode()
        for commit in _HASH.findall(named):
            if not commit.isdigit() or len(commit) >= 40:
                self._commits[commit[:6]].append((name, commit))

    def given_away_by_code(self, files: Iterable[tuple[str, bytes]]) -> set[str]:
        """The held cases that are given away by these files, which are code from outside the benchmark."""
        texts = (_Text(Path(), content, (), path) for path, content in files)
        return {case for text in texts for case, _ in self.given_away_by(text)}

    def given_away_by_truth(self, truth: Truth, diff: bytes | None) -> set[str]:
        """The held cases that an open case's truth and diff would give away."""
        texts = (_Text(Path(), content) for content in (_strings(truth.model_dump()), diff or b""))
        return {case for text in texts for case, _ in self.given_away_by(text)}

    def given_away_by(self, text: _Text) -> Iterator[tuple[str, str]]:
        """The held cases that a text gives away, and how."""
        if text.path is None and self._commits:
            for word in _HASH.findall(text.content.lower()):
                for case, commit in self._commits.get(word[:6], ()):
                    if commit.startswith(word) or word.startswith(commit):
                        yield case, "names the commit that fixes a bug"
        versions = [_lines(text.content)] if text.path else _sides(text.content)
        for side, lines in enumerate(versions):
            for passage in (
                found for line in self._passages.keys() & set(lines) for found in self._passages[line]
            ):
                # The case's own diff may remove the correct lines: that is the change that tools review.
                undone = side > 0 and passage.case in text.cases
                if not undone and self._could_give_away(passage, text) and _contains(lines, passage.lines):
                    yield passage.case, "has the fix for a bug"
        for case, version, lines, is_spaced in self._buggy.get(text.path or "", ()):
            is_version = 2 * len(version.intersection(versions[0])) > len(version)
            theirs = _spaced_lines(text.content) if is_spaced else versions[0]
            if lines and is_version and not _contains(theirs, lines):
                yield case, "differs on the lines of a bug"

    def _could_give_away(self, passage: _Passage, text: _Text) -> bool:
        if passage.is_whole_hunk:
            return True
        same_repo = not text.cases or self._repos[passage.case] in map(self._repos.get, text.cases)
        names_it = (
            text.path == passage.path
            if text.path
            else passage.path.encode() in text.content + bytes(text.file)
        )
        return same_repo and names_it


def _public_texts(project: Project, to_hold: Mapping[str, Path]) -> Iterator[_Text]:
    """Everything under benchmark/, as it will be once the cases are held."""
    code: dict[Path, list[str]] = defaultdict(list)
    seen = {project.folder / "seals.yaml"}
    for name, case in project.cases.items():
        source, diff = project.source(name), project.diff(name)
        seen |= {path for path in (source, diff, project.case_file(name)) if path}
        if name in to_hold:
            seen |= {project.truth_file(name), project.verdict_file(name)}
            # Code that is to be private has not left the public tree yet.
            seen |= {project.folder / path for path in (case.source, case.diff) if path}
        elif not case.held and name in project.truth:
            seen.add(project.truth_file(name))
            yield _Text(project.truth_file(name), _strings(project.truth[name].model_dump()), (name,))
        dropped = {"title", *HISTORY_FIELDS} if name in to_hold else set()
        yield _Text(project.case_file(name), _strings(case.model_dump(exclude={"source", "diff", *dropped})))
        if not case.private_code:
            if source := source or to_hold.get(name):
                code[source].append(name)
            if diff and diff.is_file():
                content = read_bytes(diff, DATA_FILE_BYTES)
                yield _Text(diff, anonymous_diff(content) if name in to_hold else content, (name,))
    seen = {path.resolve() for path in seen}
    for path in _other_files(project.folder.resolve(), seen) if project.folder.exists() else ():
        if path.suffix in _ARCHIVES:
            code[path] = []
        else:
            yield _Text(path, read_bytes(path, DATA_FILE_BYTES))
    for source, cases in code.items():
        # A checkout in a scratch folder is gone by the time that anyone reads the problem.
        file = project.case_file(cases[0]) if cases and not project.source(cases[0]) else source
        for name, content in read_sources(source) if source.exists() else ():
            if b"\0" not in content[:1000]:
                yield _Text(file, content, tuple(cases), None if name.endswith((".diff", ".patch")) else name)


def _other_files(folder: Path, seen: set[Path]) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path not in seen and not path.is_symlink():
            yield from _other_files(path, seen) if path.is_dir() else [path]


def anonymous_diff(diff: bytes) -> bytes:
    """Without the commit message above it or the blob hashes in it."""
    start = re.search(rb"(?m)^(diff --git |--- \S)", diff)
    return re.sub(rb"(?m)^index [0-9a-f]+\.\.[0-9a-f]+.*\n", b"", diff[start.start() if start else 0 :])


def _fix_passages(case: str, fix: str) -> Iterator[_Passage]:
    """The passages that a fix puts in the code. Line counts are ignored, as typed fixes are seldom exact."""
    for path, hunks in re.findall(
        rb"(?ms)^\+\+\+ (?:b/)?([^\t\r\n]+)(.*?)(?=^--- \S|^diff |\Z)", fix.encode()
    ):
        for hunk in re.split(rb"(?m)^@@.*\n", hunks)[1:]:
            rows = [(line[:1], b"".join(line[1:].split())) for line in hunk.splitlines() if line[:1] != b"\\"]
            rows = [(sign, line) for sign, line in rows if line]
            if _size(after := tuple(line for sign, line in rows if sign != b"-")) >= _DISTINCT_ANYWHERE:
                yield _Passage(case, clean_path(path.decode()), after, is_whole_hunk=len(after) > 1)
            for edit in re.finditer(rb"[-+]+", b"".join(sign for sign, _ in rows)):
                for margin in (0, 1):
                    around = rows[max(edit.start() - margin, 0) : edit.end() + margin]
                    if (
                        _size(added := tuple(line for sign, line in around if sign != b"-"))
                        >= _DISTINCT_IN_FILE
                    ):
                        yield _Passage(case, clean_path(path.decode()), added, is_whole_hunk=False)


def _sides(content: bytes) -> list[Lines]:
    """The lines of a text that may hold diffs: as they are after the diffs, and before them."""
    signs = ((rb"(?m)^-.*", rb"(?m)^\+"), (rb"(?m)^\+.*", rb"(?m)^-"))
    return [_lines(re.sub(kept, b"", re.sub(dropped, b"", content))) for dropped, kept in signs]


def _lines(content: bytes) -> Lines:
    return tuple(content.translate(None, b" \t").split())


def _spaced_lines(content: bytes) -> Lines:
    return tuple(filter(None, map(bytes.rstrip, content.split(b"\n"))))


def _size(lines: Lines) -> int:
    return sum(map(len, lines))


def _contains(lines: Lines, passage: Lines) -> bool:
    return b"\n%b\n" % b"\n".join(passage) in b"\n%b\n" % b"\n".join(lines)


def _strings(value: object) -> bytes:
    """The texts in a model's fields, a line or more each."""
    if isinstance(value, dict | list):
        return b"\n".join(map(_strings, value.values() if isinstance(value, dict) else value))
    return value.encode(errors="replace") if isinstance(value, str) else b""
