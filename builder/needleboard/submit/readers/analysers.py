"""The JSON of analysers whose fields mean something else than their usual names say."""

from base64 import b64decode
from collections.abc import Callable
from typing import NamedTuple

from needleboard.formats.problems import quoted

from . import sarif
from .output import Place, ToolOutput
from .values import Json, nested


class Format(NamedTuple):
    name: str
    recognises: Callable[[Json], bool]
    read: Callable[[Json, Place, ToolOutput], None]


def format_of(record: Json) -> Format | None:
    return next((known for known in _FORMATS if known.recognises(record)), None)


def _read_pyright(report: Json, at: Place, output: ToolOutput) -> None:
    for index, found in enumerate(report["generalDiagnostics"]):
        line = last = None
        # Lines count from 0, and the end is exclusive.
        if span := found.get("range"):
            line = span["start"]["line"] + 1
            last = max(line, span["end"]["line"] + bool(span["end"].get("character", 1)))
        here = at.within("generalDiagnostics").within(index)
        output.add(
            here, found["message"].replace("\xa0", " "), found["file"], line, last, rule=found.get("rule")
        )
    if nested(report, "summary", "filesAnalyzed") == 0 and not report["generalDiagnostics"]:
        output.fail(at, "pyright analysed no file")


def _is_rdjson(record: Json) -> bool:
    start = nested(record, "location", "range", "start")
    has_path = "message" in record and nested(record, "location", "path") is not None
    # With `character` it is a language server's range, whose lines count from 0.
    return has_path and isinstance(start, dict) and "character" not in start


def _read_rdjson(found: Json, at: Place, output: ToolOutput) -> None:
    span = found["location"]["range"]
    line, last = span["start"].get("line") or None, nested(span, "end", "line") or None
    # The end is exclusive where it has a column.
    if line and last and last > line and span["end"].get("column") == 1:
        last -= 1
    fix = "\n".join(filter(None, (change.get("text") for change in found.get("suggestions") or ())))
    output.add(
        at, found["message"], found["location"]["path"], line, last, fix, nested(found, "code", "value")
    )


def _is_empty_rdjson(record: Json) -> bool:
    """Protocol buffers leave an empty list out."""
    return record.keys() <= {"source", "severity"} and nested(record, "source", "name") is not None


def _is_code_quality(record: Json) -> bool:
    named = "description" in record and ("fingerprint" in record or "check_name" in record)
    return named and any(
        nested(record, "location", part, "begin") is not None for part in ("lines", "positions")
    )


def _read_code_quality(found: Json, at: Place, output: ToolOutput) -> None:
    place = found["location"]
    line, last = (
        nested(place, "lines", end) or nested(place, "positions", end, "line") for end in ("begin", "end")
    )
    if line is None:
        output.skip(at, "its position has no line", "the finding is kept without one")
    output.add(at, found["description"], place["path"], line, last, rule=found.get("check_name"))


def _is_golangci(record: Json) -> bool:
    return "Issues" in record and (
        "Report" in record or nested(record, "Issues", 0, "FromLinter") is not None
    )


def _read_golangci(report: Json, at: Place, output: ToolOutput) -> None:
    if error := nested(report, "Report", "Error"):
        output.fail(at, f"golangci-lint stopped: {quoted(error)}")
    # Go writes an empty list as null.
    for index, found in enumerate(report["Issues"] or ()):
        here, line = at.within("Issues").within(index), found["Pos"]["Line"] or None
        edits = nested(found, "SuggestedFixes", 0, "TextEdits") or ()
        code = [b64decode(edit["NewText"]).decode(errors="replace") for edit in edits if edit.get("NewText")]
        fix = "\n".join(nested(found, "Replacement", "NewLines") or code)
        fix = fix or nested(found, "SuggestedFixes", 0, "Message")
        last = nested(found, "LineRange", "To") or None
        output.add(here, found["Text"], found["Pos"]["Filename"], line, last, fix, found.get("FromLinter"))
        if found.get("FromLinter") == "typecheck":
            output.skip(here, "the code did not compile, so other linters did not run", "the finding is kept")


def _is_go_vet(record: Json) -> bool:
    """Packages, each with its analysers' findings or errors."""
    return (
        bool(record)
        and all(isinstance(package, dict) for package in record.values())
        and any(
            nested(result, 0, "posn") is not None or (isinstance(result, dict) and result.keys() == {"error"})
            for package in record.values()
            for result in package.values()
        )
    )


def _read_go_vet(report: Json, at: Place, output: ToolOutput) -> None:
    for package, results in report.items():
        for analyser, result in results.items():
            here = at.within(package).within(analyser)
            if isinstance(result, dict):
                output.fail(here, f"the analyser stopped: {quoted(result['error'])}")
                continue
            for found in result:
                edits = nested(found, "suggested_fixes", 0, "edits") or ()
                fix = "\n".join(filter(None, (edit.get("new") for edit in edits)))
                fix = fix or nested(found, "suggested_fixes", 0, "message")
                last = found["end"].split(":")[-2] if ":" in found.get("end", "") else None
                output.add(here, found["message"], found["posn"], None, last, fix, analyser)


_FORMATS = [
    Format("SARIF 2.1.0", sarif.is_log, sarif.read_log),
    Format("pyright's JSON", lambda record: "generalDiagnostics" in record, _read_pyright),
    Format("rdjson", _is_rdjson, _read_rdjson),
    Format("rdjson", _is_empty_rdjson, lambda *_: None),
    Format("a code quality report", _is_code_quality, _read_code_quality),
    Format("golangci-lint's JSON", _is_golangci, _read_golangci),
    Format("go vet's JSON", _is_go_vet, _read_go_vet),
]
