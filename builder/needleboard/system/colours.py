"""Programs' output without what is meant for a terminal."""

import re

_ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B)")


def without_colours(text: str) -> str:
    """The text without terminal escapes: colours, links and movements of the cursor."""
    return _ESCAPE_SEQUENCE.sub("", text)
