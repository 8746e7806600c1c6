"""The digests that tie a verdict to the content that it judged. Stored verdicts depend on every byte."""

from collections.abc import Iterable
from hashlib import blake2b

from .bundle import Bundle, Finding, Row, judged_details
from .paths import clean_path
from .truth import Bug


def key_of(content: str | bytes) -> str:
    data = content.encode() if isinstance(content, str) else content
    return "v1:" + blake2b(data, digest_size=12).hexdigest()


def finding_key(finding: Finding) -> str:
    """A finding's digest, which is equal for findings with the same path, lines and words."""
    return key_of(f"{_place(finding.file, finding.line, finding.end_line)}\n{_words(finding.description)}")


def bug_key(bug: Bug, track: str) -> str:
    """A bug's digest. It changes if the bug is reworded or moved on this track, not if it is relabelled."""
    places = sorted({_place(at.file, at.line, at.end_line) for at in bug.locations_on(track)})
    words = _words(bug.description) if bug.description else f"\0{bug.id}"
    return key_of("\n".join([*places, words]))


def work_key(bundle: Bundle, row: Row) -> str:
    """The digest of what a run handed in: its patch, or else what a judge reads of its findings."""
    if row.patch:
        return key_of(bundle.patches[row.patch])
    return key_of_all(
        finding_key(finding) + " " + "\0".join(judged_details(finding).values()) for finding in row.findings
    )


def key_of_all(parts: Iterable[str]) -> str:
    """One digest for a set of texts."""
    return key_of("\0".join(sorted(set(parts))))


def _words(text: str) -> str:
    # Most text has only single spaces, and checking for that is quicker than splitting it.
    return text.strip() if text.isprintable() and "  " not in text else " ".join(text.split())


def _place(file: str | None, line: int | None, end_line: int | None) -> str:
    return f"{clean_path(file) if file else ''}\0{line or ''}\0{end_line or line or ''}"
