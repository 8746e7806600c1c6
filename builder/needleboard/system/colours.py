"""Programs' output without what is meant for a terminal."""

import re

_ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B)")


def without_colours(text: str) -> str:
    """Links and movements of the cursor go too."""
    return _ESCAPE_SEQUENCE.sub("", text)
