"""Which of a run's findings its bundle keeps: those on the lines asked about, within the track's caps."""

from collections.abc import Iterator

from needleboard.formats.benchmark import Limits
from needleboard.formats.bundle import Finding, distinct
from needleboard.formats.case import Case
from needleboard.formats.paths import clean_path
from needleboard.formats.text import counted
from needleboard.formats.truth import Location


def on_asked_lines(findings: list[Finding], case: Case, track: str, tolerance: int) -> list[Finding]:
    """The findings, without those in a file of the case's `lines` that are far from all its stretches.

    A linter or a bot reads the whole file, and its findings elsewhere in it would use up the cap.
    """
    by_file: dict[str, list[Location]] = {}
    for stretch in case.lines_on(track):
        by_file.setdefault(clean_path(stretch.file), []).append(stretch)
    if not by_file:
        return findings
    # The matcher brings numpy with it, which other cases do not need.
    from needleboard.matching.auto.paths import Resolver

    resolver = Resolver(by_file, lambda: case.scope)

    def is_asked(finding: Finding) -> bool:
        if not (finding.line and (file := resolver.resolve(finding.file or ""))):
            return True
        first, last = finding.line - tolerance, (finding.end_line or finding.line) + tolerance
        return any(
            not at.line or (at.line <= last and first <= (at.end_line or at.line)) for at in by_file[file]
        )

    return list(filter(is_asked, findings))


def off_the_lines(count: int) -> str:
    return f"{counted(count, 'finding')} outside the lines to look at"


def excess(findings: list[Finding], limits: Limits) -> Iterator[tuple[str, str]]:
    """What is over each of the track's caps, and what `trimmed` does about it."""
    most, longest = limits.findings_per_case, limits.finding_length
    if (count := len(distinct(findings))) > most:
        yield f"{count:,} distinct findings, and the cap is {most}", f"the first {most} are kept"
    if long := sum(len(finding.description) > longest for finding in findings):
        yield f"{counted(long, 'finding')} over the cap of {longest:,} characters", "the text is shortened"


def trimmed(findings: list[Finding], limits: Limits) -> list[Finding]:
    """The first distinct findings up to the cap, with long descriptions shortened in place."""
    most, longest = limits.findings_per_case, limits.finding_length
    kept = distinct(findings)[:most] if len(findings) > most else findings
    for finding in kept:
        if len(finding.description) > longest:
            finding.description = finding.description[: longest - 1] + "…"
    return kept
