"""The reports that bugs were fixed from, out of a file of a repository's issues."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from needleboard.formats.limits import DATA_FILE_BYTES
from needleboard.formats.problems import refusal
from needleboard.formats.text import without_colours
from needleboard.store.parsing.files import read_text
from needleboard.store.parsing.json_file import json_values

from .fixes import Fix

_LONGEST = 20_000
_REMEDY = "make it with `gh issue list --state closed --limit 5000 --json number,title,body`"
# Not `other/repository#12`.
_REFERENCE = r"(?:(?<![\w/])#|\bgh-|\bissue[- _]?|/issues/|[:{]issue[:}]`)(\d{1,9})\b"
_KEYWORD = r"\b(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?)"
_CLOSES = re.compile(rf"{_KEYWORD}:? +((?:\S*?{_REFERENCE}(?:,| |and)*)+)", re.IGNORECASE)
# Pasted logs bring these, and no command can be given a NUL.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f]")
_HIDDEN = re.compile(r"<!--.*?-->", re.DOTALL)


def read_issues(path: Path) -> dict[int, str]:
    """Each issue's text by its number, from the JSON of `gh issue list`, GitHub or GitLab."""
    issues = {}
    for line, value in json_values(read_text(path, DATA_FILE_BYTES), path):
        for place, item in enumerate(value if isinstance(value, list) else [value], 1):
            fields = (
                {name.casefold(): field for name, field in item.items()} if isinstance(item, dict) else {}
            )
            number, title = str(fields.get("number", fields.get("iid"))), fields.get("title")
            body = fields.get("body", fields.get("description", False))
            if not (re.fullmatch(r"[0-9]{1,9}", number) and isinstance(title, str)) or body is False:
                raise refusal(
                    path, f"item {place} is no issue with a number, a title and a body", _REMEDY, line
                )
            # A pull request is left out, as its text would give the fix away.
            if "pull_request" not in fields and "/pull/" not in str(fields.get("url")):
                issues[int(number)] = _text(title, body)
    if not issues:
        raise refusal(path, "it holds no issue", _REMEDY)
    return issues


def issue_of(fix: Fix, messages: list[str], issues: Mapping[int, str]) -> str | None:
    """The text of the issues that the messages close, or else that their titles or the changelog name."""
    closed = (found[1] for message in messages for found in _CLOSES.finditer(message[:10_000]))
    titles = (message.partition("\n")[0] for message in messages)
    for texts in (closed, titles, fix.changelog):
        numbers = dict.fromkeys(map(int, re.findall(_REFERENCE, "\n".join(texts), re.IGNORECASE)))
        if found := [issues[number] for number in numbers if issues.get(number)]:
            return "\n\n".join(found)[:_LONGEST]
    return None


def _text(title: str, body: Any) -> str:
    """An issue's title and body, without the instructions that its template leaves in comments."""
    shown = _HIDDEN.sub("", str(body or "")[: 2 * _LONGEST].replace("\r\n", "\n"))
    return _CONTROL.sub("", without_colours(f"{title.strip()}\n\n{shown.strip()}")).strip()
