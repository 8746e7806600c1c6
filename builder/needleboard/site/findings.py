"""A run's findings as HTML. A site can have millions, which a template would be slow on."""

from collections.abc import Iterable
from html import escape

from markupsafe import Markup

from needleboard.formats.bundle import Finding
from needleboard.formats.verdict import Judged
from needleboard.public.model import PublicFinding, PublicRun

from .inline_code import with_code

_LONGEST_REASON = 1500
_CLASSES = {
    "new-bug": "A real bug, but not a known one",
    "false": "False",
    "low-value": "Low value",
    "repeat": "Repeats another finding",
    None: "Matches no known bug; its class is pending",
}


def finding_list(run: PublicRun) -> Markup:
    items = []
    for said in run.said:
        finding = said.finding
        style = (
            ' class="found"' if said.matches and not said.aside else ' class="pending"' * bool(said.pending)
        )
        fix = f"<pre>{escape(finding.suggested_fix)}</pre>" if finding.suggested_fix else ""
        text, result = with_code(finding.description), _result(said, has_bugs=bool(run.bugs))
        items.append(f"<li{style}>{_place(finding)}<p>{text}</p>{fix}<small>{result}</small></li>")
    return Markup(f"<ol>{''.join(items)}</ol>")


def _place(finding: Finding) -> str:
    line, end = finding.line, finding.end_line
    lines = f":{line}–{end}" if line and end and end != line else f":{line}" if line else ""
    return f"<code>{escape(finding.file)}{lines}</code>" if finding.file else ""


def _result(said: PublicFinding, *, has_bugs: bool) -> str:
    """Ids of bugs need no escaping."""
    _, matches, pending, verdicts, triage, aside = said
    if aside == "not counted":
        return "Not judged, as the run is a miss"
    if aside == "repeat" and triage:
        return f"<b>Repeats a match,</b> so it is neither found nor false {judges(triage.verdicts, [])}"
    if aside:
        result = f"Matched to {', '.join(matches)}, but overruled by the verdict on the run"
    elif matches:
        result = f"<b>✓ Describes {', '.join(matches)}</b>"
    else:
        result = f"<b>? Awaits a verdict on {', '.join(pending)}</b>" if pending else "Matches no known bug"
    quoted: list[str] = []
    if verdicts:
        result += f" {judges(verdicts, quoted)}"
    elif has_bugs and not pending:
        result += " · built-in matcher"
    return (
        f"{result}<br><b>{_CLASSES[triage.answer]}</b> {judges(triage.verdicts, quoted)}"
        if triage
        else result
    )


def judges(verdicts: Iterable[Judged], quoted: list[str]) -> str:
    """Who ruled, and why. `quoted` has the reasons that stand above already, and gets the others."""
    spans = []
    for verdict in verdicts:
        why = ""
        if (reason := verdict.reason) and reason not in quoted:
            quoted.append(reason)
            why = f": <q>{with_code(reason[:_LONGEST_REASON])}{'…' * (len(reason) > _LONGEST_REASON)}</q>"
        spans.append(f'<span class="judge">{escape(verdict.judge)} ({verdict.kind}){why}</span>')
    return " ".join(spans)
