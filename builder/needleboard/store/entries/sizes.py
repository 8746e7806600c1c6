"""What one entry may add to a build's work."""

from pathlib import Path

from needleboard.formats import limits
from needleboard.formats.bundle import Bundle
from needleboard.formats.problems import Problem
from needleboard.store.project import Project


def too_large(project: Project, bundle: Bundle, path: Path | str) -> list[Problem]:
    """Errors for a bundle that would add too much work to a build.

    A small file can ask for much, by naming a patch again and again, or by a trial that has one row. Rows
    that are or were encrypted are measured apart from the rest, since a check without the key cannot add the
    two.
    """
    rows, submission = bundle.rows, bundle.submission
    trials = max((row.trial for row in rows), default=1)
    runs = trials * len(project.cases_of(submission.track, submission.edition))
    runs += sum(row.attempt > 1 for row in rows)
    named = sum(len(bundle.patches.get(row.patch, b"")) for row in rows if row.patch)
    repeated = named - sum(map(len, bundle.patches.values()))
    findings, logs = sum(len(row.findings) for row in rows), sum(map(len, bundle.logs.values()))
    amounts = (
        (runs, limits.BUNDLE_RUNS, "runs, counting missing ones", "send fewer trials or attempts"),
        (findings, limits.BUNDLE_FINDINGS, "findings", "send fewer trials or findings"),
        (repeated, limits.REPEATED_PATCH_BYTES, "bytes of patches that rows repeat", "send fewer attempts"),
        (logs, limits.BUNDLE_LOG_BYTES, "bytes of logs", "shorten them, or leave some out"),
    )
    return [
        Problem(path, f"{amount:,} {what}, and the limit is {most:,}", remedy)
        for amount, most, what, remedy in amounts
        if amount > most
    ]
