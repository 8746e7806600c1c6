"""The JSON messages of cargo, clippy and rustc."""

import re
from typing import Any

from needleboard.formats.paths import clean_path, is_absolute
from needleboard.formats.problems import quoted

from .output import Place, ToolOutput
from .values import Json, laid_out_as, nested

_REASONS = ("compiler-message", "compiler-artifact", "build-script-executed", "build-finished")
_SUMMARY = re.compile(r"aborting due to|\d+ warnings? emitted|For more information|Some errors have")


def is_from_cargo(values: list[Any]) -> bool:
    return any(nested(value, "reason") in _REASONS or nested(value, "$message_type") for value in values)


def read_messages(values: list[tuple[Place, Any]], output: ToolOutput) -> None:
    seen, has_error = set(), False
    for at, value in values:
        with laid_out_as("cargo's JSON", at):
            if value.get("reason") == "build-finished":
                # A lint at the level `deny` fails the build too.
                if not (value["success"] or has_error):
                    output.fail(at, "the build failed, with no error in the code")
            elif value.get("reason") == "compiler-message" or value.get("$message_type") == "diagnostic":
                message = value["message"] if "reason" in value else value
                has_error |= message["level"] == "error" and bool(message["spans"])
                # Each target that holds a file reports it again.
                if (identity := repr((message["message"], message["spans"]))) not in seen:
                    seen.add(identity)
                    _read_message(message, at, output)
    at, last = values[-1]
    if "reason" in last and not any(value.get("reason") == "build-finished" for _, value in values):
        if output.findings:
            output.skip(at, "the build's end is missing", "the findings so far are kept")
        else:
            output.fail(at, "the build's end is missing")


def _read_message(message: Json, at: Place, output: ToolOutput) -> None:
    text = message["message"]
    span = next((span for span in message["spans"] if span["is_primary"]), None)
    if message["level"].startswith("error: internal"):
        output.fail(at, f"the compiler crashed: {quoted(text)}")
    elif span:
        text += f": {span['label']}" if span.get("label") else ""
        # Inside another crate's macro, the place to report is the call.
        while span.get("expansion") and (
            is_absolute(clean_path(span["file_name"])) or "<" in span["file_name"]
        ):
            span = span["expansion"]["span"]
        helps = [child for child in message.get("children") or () if child["spans"]]
        code = (part.get("suggested_replacement") for part in nested(helps, 0, "spans") or ())
        fix = "\n".join(filter(None, code))
        rule = nested(message, "code", "code")
        output.add(at, text, span["file_name"], span["line_start"], span["line_end"], fix, rule)
    elif not _SUMMARY.match(text):
        output.skip(at, f"{quoted(text)} is about no line of the code")
