"""Attach runs' logs to a bundle: without keys, within its limits, and silent about held cases."""

import os
import re
from collections.abc import Collection, Mapping

from needleboard.formats import limits
from needleboard.formats.bundle import Bundle
from needleboard.formats.problems import Problem, quoted
from needleboard.formats.text import without_colours
from needleboard.store.entries.rows import RunId

from .bundling import file_stem
from .secrets import without_secrets

_LEAST_USEFUL_BYTES = 1000
_CUT = b"\n[... cut to fit the limit on logs ...]\n"
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_WORD = re.compile(r"[\w-]+(?:\.[\w-]+)*")


def cleaned_log(text: str, variables: Collection[str] = ()) -> str:
    """A log as it may be published. `variables` are secret, besides those whose names say so."""
    text = _CONTROL.sub("", without_colours(text).replace("\r\n", "\n").replace("\r", "\n"))
    text = without_secrets(text, variables)
    if len(home := os.path.expanduser("~")) > 1:  # noqa: PTH111 (it must not fail without a home)
        text = re.sub(rf"(?<![\w/]){re.escape(home)}(?=[/\\])", "~", text)
    return _shortened(text.encode(), limits.LOG_BYTES).decode()


def attach_logs(bundle: Bundle, logs: Mapping[RunId, str], held: Collection[str]) -> list[Problem]:
    """Give each row its cleaned log, and warn of those that are left out."""
    # Every run gets the same share, so that an open log's length tells nothing of the held ones.
    share = min(limits.LOG_BYTES, limits.BUNDLE_LOG_BYTES // max(1, len(bundle.rows)))
    hidden, warnings = {name.casefold() for name in held}, []
    for row in bundle.rows if share >= _LEAST_USEFUL_BYTES else ():
        if not (text := logs.get((row.case, row.trial, row.attempt), "")).strip():
            continue
        log = _shortened(text.encode(), share)
        if row.case not in held and _names_one(log.decode(), hidden):
            cause = f"the log of {quoted(row.numbered(row.case))} names a held case"
            warnings.append(Problem(bundle.id, cause, "it is left out", severity="warning"))
        else:
            row.log = f"logs/{file_stem(row)}.txt"
            bundle.logs[row.log] = log
    return warnings


def _names_one(text: str, names: set[str]) -> bool:
    words = set(_WORD.findall(text.casefold())) if names else ()
    return any(word in names or word.rpartition(".")[0] in names for word in words)


def _shortened(log: bytes, limit: int) -> bytes:
    """Cut the middle out of a long log. More of the end is kept, as the answer or the failure is there."""
    if len(log) <= limit:
        return log
    head = (limit - len(_CUT)) // 3
    return (log[:head] + _CUT + log[-2 * head :]).decode(errors="ignore").encode()
