"""The text that a board's conditions and limits add to its prompts."""

from .benchmark import Track
from .case import Case
from .fields import fold
from .text import counted

# The branches of a change that is to be reviewed.
BASE, HEAD = "main", "change"
BUGS = "{bugs}"
BUG_DESCRIBED = "bug_described"
# `bug_described: yes` promises a description, so this one is added where the track's own text has none.
_DESCRIBED = (BUG_DESCRIBED, fold("yes"))
_DESCRIPTION = f"This is what has been reported:\n\n{BUGS}"


def added_prompts(track: Track, conditions: dict[str, str]) -> dict[str, str]:
    """The text that each of an entry's conditions adds to the prompt, by `condition=value`."""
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


def shows_diff(track: Track, case: Case) -> bool:
    """Whether tools get a case's diff. It is a hint, so by default only a case with no other code does."""
    return not (case.source or case.clone) if track.shows_diff is None else track.shows_diff


def stated_limits(track: Track, seconds: float | None) -> str:
    """A track's limits in words, for tools and for vendors who run their own. `seconds` is the time limit."""
    limits, sentences = track.limits, []
    if not track.task.takes_patches:
        sentences.append(
            f"Report at most {counted(limits.findings_per_case, 'finding')}, the most important first. "
            "If you give more, only the first ones, in your own order, count. "
            f"Keep each within {counted(limits.finding_length, 'character')}."
        )
    if seconds is None:
        sentences.append("There is no time limit.")
    else:
        time = counted(seconds, "second") if seconds % 60 else counted(seconds / 60, "minute")
        sentences.append(f"The time limit is {time}.")
    if limits.cost_usd is not None:
        sentences.append(f"The cost limit is ${limits.cost_usd:g}.")
    return " ".join(sentences)
