"""The form in which a tool is asked to give its findings."""

from typing import Any

from needleboard.system.chat import strict_object

INSTRUCTION = """\
End your answer with one JSON object of this form, with an item for each bug:

{"findings": [{"file": "PATH", "line": NUMBER, "description": "WHAT GOES WRONG, AND WHEN"}]}

Give each path from the root of the code, and count lines from 1. An item may also have "end_line" and \
"suggested_fix". If there are no bugs, leave the list empty."""


def _or_null(kind: str, **more: str) -> dict[str, Any]:
    return {"anyOf": [{"type": kind}, {"type": "null"}], **more}


SCHEMA = strict_object(
    findings={
        "type": "array",
        "items": strict_object(
            file={"type": "string", "description": "The path from the root of the code."},
            line={"type": "integer", "description": "The first line, counted from 1."},
            end_line=_or_null("integer", description="The last line, if there are several."),
            description={"type": "string", "description": "What goes wrong, and when."},
            suggested_fix=_or_null("string", description="A fix, as code or in words."),
        ),
    }
)
