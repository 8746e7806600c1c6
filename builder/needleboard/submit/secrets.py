"""Remove keys and tokens from what a tool wrote."""

import json
import os
import re
from collections.abc import Collection
from urllib.parse import quote

from needleboard.formats.bundle import TEXT_FIELDS, Finding
from needleboard.system.model_variables import whole_environment

REMOVED = "[removed]"
_SECRET_WORDS = "KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|COOKIE"
_SECRET_NAME = re.compile(rf"(?:{_SECRET_WORDS})S?(?:_|\d|$)|(?:^|_)(?:AUTH|PAT|PASS|DSN)$", re.IGNORECASE)
_SHORTEST, _SHORTEST_IN_RESULTS = 8, 16
# The start of a word. In a JSON string, that can follow an escape such as `\n`.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"
_KEYS = re.compile(
    rf"{_START}(?:sk-[\w-]{{20,}}|[sr]k_(?:live|test)_\w{{16,}}|gh[pousr]_\w{{20,}}|github_pat_\w{{20,}}"
    r"|glpat-[\w-]{16,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|xox[a-z]-[\w-]{10,}"
    r"|(?:hf|npm|gsk)_[A-Za-z0-9]{30,}|(?:xai|pypi)-[\w-]{30,}|AGE-SECRET-KEY-1\w+"
    r"|eyJ[\w-]{8,2000}\.eyJ[\w-]{8,}\.[\w-]*)"
    r"|-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:[\w+/=:,\s\\]|-(?!-))*"
    r"(?:-----END [A-Z ]{1,50}-----)?"
)
_QUOTE = r"""\\{0,3}["']?"""
# What stands before a secret of no known shape. Such a secret has a digit, which few names in code do.
_LABELLED = re.compile(
    rf"((?:(?:{_SECRET_WORDS}){_QUOTE} ?[:=] ?{_QUOTE}|Bearer |--(?:api-key|token|password)[ =])"
    rf"(?=[\w+/=.~-]{{0,200}}\d)(?=[\w+/=.~-]{{16}})"
    rf"|Authorization{_QUOTE}: ?{_QUOTE}(?:Basic|Bearer|token) )[\w+/=.~-]+",
    re.IGNORECASE,
)
_IN_ADDRESS = re.compile(r"(://[^\s/:@]{0,200}:)[^\s/@]{1,500}(?=@)")


def without_secrets(text: str, variables: Collection[str] = ()) -> str:
    """The text without the values of secret environment variables, or anything shaped like a key."""
    text = _KEYS.sub(REMOVED, _without(text, _values(variables)))
    return _IN_ADDRESS.sub(rf"\1{REMOVED}", _LABELLED.sub(rf"\1{REMOVED}", text))


def without_own_keys(content: bytes, variables: Collection[str] = ()) -> bytes:
    for key in _own_keys(variables):
        content = content.replace(os.fsencode(key), REMOVED.encode())
    return content


def _own_keys(variables: Collection[str]) -> list[str]:
    """The secrets that are long enough to remove from results. A short password may also be a plain word."""
    return [key for key in _values(variables) if len(key) >= _SHORTEST_IN_RESULTS]


def remove_from_results(findings: list[Finding], patch: bytes, variables: Collection[str] = ()) -> bytes:
    """Take our own keys out of findings, and return the patch without them."""
    keys = _own_keys(variables)
    for finding in findings if keys else ():
        for name in TEXT_FIELDS:
            if text := getattr(finding, name):
                setattr(finding, name, _without(text, keys))
    if not patch or without_own_keys(patch, variables) == patch:
        return patch
    lines = patch.split(b"\n")
    return b"\n".join(without_own_keys(line, variables) if line[:1] == b"+" else line for line in lines)


def _values(variables: Collection[str]) -> list[str]:
    values = (
        value.strip()
        for name, value in whole_environment().items()
        if (name in variables or _SECRET_NAME.search(name)) and len(value.strip()) >= _SHORTEST
    )
    spellings = {
        spelling
        for value in values
        for spelling in (value, json.dumps(value)[1:-1], quote(os.fsencode(value), safe=""))
    }
    return sorted(spellings, key=len, reverse=True)


def _without(text: str, values: list[str]) -> str:
    for value in values:
        text = text.replace(value, REMOVED)
    return text
