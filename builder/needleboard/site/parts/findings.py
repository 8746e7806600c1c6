"""A run's findings as HTML. A site can have millions, which a template would be slow on."""

from collections.abc import Iterable
from functools import lru_cache
from html import escape

from markupsafe import Markup

from needleboard.formats.bundle import Finding
from needleboard.formats.verdict import Judged
from needleboard.public.model import PublicFinding, PublicRun

from .inline_code import with_code

_LONGEST_REASON = 1500
_UNMATCHED, _BY_MATCHER = "Matches no known bug", " · built-in matcher"
_CLASSES = {
    "new-bug": "A real bug, but not a known one",
    "false": "False",
    "low-value": "Low value",
    "repeat": "Repeats another finding",
    None: "Matches no known bug; its class is pending",
}


_escaped_path = lru_cache(maxsize=1 << 12)(escape)


def finding_list(run: PublicRun) -> Markup:
    items = []
    unmatched = f"{_UNMATCHED}{_BY_MATCHER}" if run.bugs else _UNMATCHED
    for said in run.said:
        finding, matches, pending, verdicts, triage, aside = said
        style = ' class="found"' if matches and not aside else ' class="pending"' if pending else ""
        fix = f"<pre>{escape(finding.suggested_fix)}</pre>" if finding.suggested_fix else ""
        result = (
            _result(said, has_bugs=bool(run.bugs))
            if matches or pending or verdicts or triage or aside
            else unmatched
        )
        head = _place(finding) + _severity(finding.severity) if finding.severity else _place(finding)
        items.append(
            f"<li{style}>{head}<p>{with_code(finding.description)}</p>{fix}<small>{result}</small></li>"
        )
    return Markup(f"<ol>{''.join(items)}</ol>")


def _place(finding: Finding) -> str:
    line, end = finding.line, finding.end_line
    lines = f":{line}–{end}" if line and end and end != line else f":{line}" if line else ""
    return f"<code>{_escaped_path(finding.file)}{lines}</code>" if finding.file else ""


def _severity(word: str) -> str:
    return f' <span class="judge">Tool’s severity: {escape(word)}</span>'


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
        result = f"<b>? Awaits a verdict on {', '.join(pending)}</b>" if pending else _UNMATCHED
    quoted: list[str] = []
    if verdicts:
        result += f" {judges(verdicts, quoted)}"
    elif has_bugs and not pending:
        result += _BY_MATCHER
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
            ellipsis = "…" if len(reason) > _LONGEST_REASON else ""
            why = f": <q>{with_code(reason[:_LONGEST_REASON])}{ellipsis}</q>"
        spans.append(f'<span class="judge">{escape(verdict.judge)} ({verdict.kind}){why}</span>')
    return " ".join(spans)
