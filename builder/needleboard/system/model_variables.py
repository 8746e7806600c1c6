"""The variables that name the model. No program that a command starts inherits the key."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

MODEL_VARIABLE = "NEEDLEBOARD_MODEL"
ENDPOINT_VARIABLE = "NEEDLEBOARD_ENDPOINT"
KEY_VARIABLE = "NEEDLEBOARD_MODEL_KEY"
EFFORT_VARIABLE = "NEEDLEBOARD_REASONING_EFFORT"
HOW_TO_SET = f"set {MODEL_VARIABLE}, {ENDPOINT_VARIABLE} and {KEY_VARIABLE}"

_withheld: dict[str, str] = {}


@contextmanager
def withholding_key() -> Iterator[None]:
    """Keep the model's key out of the environment, which tools, checks, git and containers inherit."""
    if KEY_VARIABLE in os.environ:
        _withheld[KEY_VARIABLE] = os.environ.pop(KEY_VARIABLE)
    try:
        yield
    finally:
        os.environ.update(_withheld)
        _withheld.clear()


def whole_environment() -> dict[str, str]:
    """The variables as the user set them, with the key."""
    return {**os.environ, **_withheld}
