"""Look into JSON whose shape is not known."""

from typing import Any

Json = dict[str, Any]


def nested(value: Any, *path: object) -> Any:
    """A nested value, or None. An index of -1 means "not set" in SARIF."""
    for step in path:
        if isinstance(value, list):
            value = value[step] if isinstance(step, int) and 0 <= step < len(value) else None
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value
