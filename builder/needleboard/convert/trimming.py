"""Cut findings down to a track's caps."""

from needleboard.formats.benchmark import Limits
from needleboard.formats.bundle import Finding


def distinct(findings: list[Finding]) -> list[Finding]:
    return list({(one.file, one.line, one.end_line, one.description): one for one in findings}.values())


def too_long(findings: list[Finding], limits: Limits) -> list[Finding]:
    return [finding for finding in findings if len(finding.description) > limits.finding_length]


def trimmed(findings: list[Finding], limits: Limits) -> list[Finding]:
    """The first distinct findings up to the cap, with long descriptions shortened in place."""
    kept = distinct(findings)[: limits.findings_per_case]
    for finding in too_long(kept, limits):
        finding.description = finding.description[: limits.finding_length - 1] + "…"
    return kept
