"""The most that an entry can cost to settle. Its held rows are encrypted, so only the limits tell."""

from collections import defaultdict

from needleboard.formats.bundle import Bundle
from needleboard.formats.keys import finding_key
from needleboard.formats.text import counted
from needleboard.store.project import Project
from needleboard.system.chat import CHARACTERS_PER_TOKEN


def most_work(project: Project, bundle: Bundle) -> str:
    entry, manifest = bundle.submission, bundle.manifest
    track = project.track(entry.track, entry.edition)
    held_runs = len(manifest.unopened) * manifest.trials if manifest else 0
    rows = [row for row in bundle.rows if row.status == "ok"]
    if track.task.takes_patches:
        attempts = track.limits.attempts if held_runs else 1
        patches = len({(row.case, row.patch) for row in rows if row.patch}) + held_runs * (attempts or 1)
        further = "" if attempts else f", and {held_runs:,} more for each further attempt"
        return f"{counted(patches, 'patch', 'patches')} to test{further}"
    lengths: dict[str, dict[str, int]] = defaultdict(dict)
    for row in (row for row in rows if row.attempt == 1):
        lengths[row.case] |= {finding_key(finding): len(finding.description) for finding in row.findings}
    held = held_runs * track.limits.findings_per_case
    findings = held + sum(map(len, lengths.values()))
    characters = held * track.limits.finding_length + sum(sum(own.values()) for own in lengths.values())
    on_open = project.cases_of(entry.track, entry.edition).keys() & project.truth.keys()
    bugs = {name: len(project.truth[name].bugs) for name in on_open}
    # How many bugs the held cases have is secret.
    per_case = max([1, *bugs.values()])
    questions = held * per_case + sum(len(own) * bugs.get(name, per_case) for name, own in lengths.items())
    assumed = f", if no held case has more than {counted(per_case, 'bug')}" if held else ""
    return (
        f"{counted(findings, 'finding')} to judge, of {characters // CHARACTERS_PER_TOKEN:,} tokens beside "
        f"the code: {counted(questions, 'question')}{assumed}"
    )
