"""The text that a board's conditions add to its prompts."""

from .benchmark import Track
from .fields import fold

BUGS = "{bugs}"
# The condition's name promises it, so it holds where the track has no words of its own.
_DESCRIBED = ("bug_described", fold("yes"))
_DESCRIPTION = f"This is what has been reported:\n\n{BUGS}"


def added_prompts(track: Track, conditions: dict[str, str]) -> dict[str, str]:
    """By `condition=value`."""
    stated = {
        (fold(name), fold(value)): text
        for name, by_value in track.condition_prompts.items()
        for value, text in by_value.items()
    }
    added = {}
    for name, value in sorted(conditions.items()):
        text = stated.get((fold(name), fold(value)), "")
        if (fold(name), fold(value)) == _DESCRIBED and BUGS not in text:
            text = f"{text}\n\n{_DESCRIPTION}"
        if text:
            added[f"{name}={value}"] = text.strip()
    return added
