"""Turn a document into a model, forgiving harmless spellings and explaining the rest."""

import re
from datetime import date, datetime
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from needleboard.formats import limits
from needleboard.formats.fields import FORMAT
from needleboard.formats.problems import DataError, Problem, quoted, suggest

from .document import Document, FieldPath
from .files import read_text
from .yaml_file import parse_yaml

T = TypeVar("T")

_SCORE_WORDS = re.compile(
    r"scores?|recall|precision|f1|accuracy|rank|resolved|found|fixed|passed|verdicts?|match(es|ed)?|correct|tp|fp",
    re.IGNORECASE,
)
_UNKNOWN_FIELD = ("extra_forbidden", "unexpected_keyword_argument")
_REMEDIES = {
    "dataclass_type": ("expected an object", 'write it as `{"description": "…"}`'),
    "missing": ("this field is required", "add it"),
    "finite_number": ("NaN and infinity are not numbers here", "leave the field out if it is unknown"),
    "string_pattern_mismatch": ("the text is blank", "fill it in"),
    "string_too_short": ("the text is empty", "fill it in, or leave the field out"),
    "model_type": ("expected a mapping of fields", "write it as `name: value` pairs"),
    "dict_type": ("expected a mapping", "write it as `name: value` pairs"),
    "list_type": ("expected a list", "write it as `[first, second]`, or `[]` for none"),
    "union_tag_not_found": ("`question` is required", "add it"),
}


def load_yaml(model: type[T], path: Path, problems: list[Problem]) -> tuple[T | None, Document]:
    """A YAML file as a model, or None with the reasons added to `problems`."""
    try:
        document = parse_yaml(read_text(path, limits.YAML_BYTES), path, problems)
    except DataError as error:
        problems.extend(error.problems)
        return None, Document(path, None)
    if newer := too_new(document):
        problems += newer
        return None, document
    return parse(model, document, problems), document


def load_valid_yaml(model: type[T], path: Path) -> T:
    problems: list[Problem] = []
    if (loaded := load_yaml(model, path, problems)[0]) is None:
        raise DataError(*problems)
    return loaded


def too_new(document: Document) -> list[Problem]:
    """The one problem worth reporting about a file in a later format, if it is in one."""
    stated = str(document.get("format"))
    if not (stated.isascii() and stated.isdigit() and float(stated) > FORMAT):
        return []
    cause = f"format {stated[:9]} is newer than this Needleboard, which reads format {FORMAT}"
    return [document.problem(("format",), cause, "upgrade Needleboard")]


def parse(model: type[T], document: Document, problems: list[Problem]) -> T | None:
    """A document as a model, or None with every reason added to `problems`."""
    kind: Any = model
    validate = _adapter(kind).validator.validate_python
    for _ in range(limits.NESTING):
        try:
            parsed: T = validate(document.data, strict=False if document.untyped else None)
        except ValidationError as failure:
            errors = failure.errors(include_url=False)
            if not sum(_respell(model, document, error) for error in errors):
                break
            document.respelled = True
        else:
            return parsed
    problems.extend(_explain(model, document, error) for error in errors[: limits.PROBLEMS_PER_FILE])
    return None


@cache
def _adapter(model: Any) -> TypeAdapter[Any]:
    return TypeAdapter(model)


@cache
def _schema(model: Any) -> dict[str, Any]:
    return _adapter(model).json_schema()


def _field_path(document: Document, error: ErrorDetails) -> FieldPath:
    at = tuple(part for part in error["loc"] if part != "[key]")
    # A verdict's errors start with its question, which is not a field.
    return at[1:] if at and at[0] == document.get("question") else at


def _fields_beside(model: Any, at: FieldPath) -> list[str]:
    """The names of the fields allowed in the mapping that holds `at`."""
    schema = _schema(model)

    def options(node: dict[str, Any]) -> list[dict[str, Any]]:
        if "$ref" in node:
            return [schema["$defs"][node["$ref"].rpartition("/")[2]]]
        return [leaf for option in node.get("anyOf", node.get("oneOf", [])) for leaf in options(option)] or [
            node
        ]

    nodes = options(schema)
    for part in at[:-1]:
        children = [
            node.get("properties", {}).get(part) or node.get("items") or node.get("additionalProperties")
            for node in nodes
        ]
        children += [child for node in nodes for child in node.get("patternProperties", {}).values()]
        nodes = [leaf for child in children if isinstance(child, dict) for leaf in options(child)]
    return [name for node in nodes for name in node.get("properties", {})]


def _choices(error: ErrorDetails) -> list[str]:
    context = error.get("ctx", {})
    return re.findall(r"[\w-]+(?=')|\d+", context.get("expected") or context.get("expected_tags", ""))


def _plain(word: object) -> str:
    return re.sub(r"[\s_-]", "", str(word).casefold())


def _respell(model: Any, document: Document, error: ErrorDetails) -> bool:
    """Correct a spelling that can only mean one thing. Returns whether anything changed."""
    at, kind, given = _field_path(document, error), error["type"], error["input"]
    holder = document.get(*at[:-1])
    if not at or not isinstance(holder, dict):
        return False
    if kind == "missing" or kind in _UNKNOWN_FIELD:
        return _respell_keys(holder, _fields_beside(model, at), document, at[:-1])
    if at[-1] not in holder:
        return False
    if given is None and document.untyped:
        # `conditions:` with nothing after it is the same as no such line.
        del holder[at[-1]]
        return True
    meanings: list[Any] = []
    if kind == "literal_error" and isinstance(given, str):
        meanings = [choice for choice in _choices(error) if _plain(choice) == _plain(given)]
        meanings = [int(word) if word.isdigit() else word for word in meanings]
    elif kind == "date":
        meanings = [day.isoformat() for day in readings(given)]
    elif kind == "list_type" and document.untyped and isinstance(given, str) and "," not in given:
        meanings = [[given]]
    if len(meanings) != 1:
        return False
    holder[at[-1]] = meanings[0]
    return True


def _respell_keys(holder: dict[str, Any], allowed: list[str], document: Document, at: FieldPath) -> bool:
    fields = {_plain(name): name for name in allowed}
    changed = False
    for key in list(holder):
        if (name := fields.get(_plain(key))) and name not in holder:
            holder[name] = holder.pop(key)
            if (*at, key) in document.lines:
                document.lines[(*at, name)] = document.lines[(*at, key)]
            changed = True
    return changed


def _explain(model: Any, document: Document, error: ErrorDetails) -> Problem:
    at, kind, given = _field_path(document, error), error["type"], error["input"]
    if kind in _UNKNOWN_FIELD:
        if _SCORE_WORDS.fullmatch(str(at[-1])):
            cause, remedy = (
                "a self-reported score or verdict",
                "remove it, since the builder computes all scores",
            )
        else:
            cause, remedy = "unknown field", suggest(at[-1], _fields_beside(model, at))
    elif kind == "needleboard":
        cause, remedy = error["ctx"]["cause"], error["ctx"]["remedy"]
    elif kind == "literal_error":
        cause, remedy = f"unknown value {quoted(given)}", suggest(given, _choices(error))
    elif kind == "date":
        meanings = " or ".join(map(str, readings(given)))
        cause = f"{quoted(given)} is ambiguous: {meanings}" if meanings else f"{quoted(given)} is not a date"
        remedy = "write it as YYYY-MM-DD"
    elif kind in ("float_type", "whole_number") and isinstance(given, str) and not document.untyped:
        cause, remedy = f"{quoted(given)} is text", "write a number without quotes, or leave the field out"
    elif given is None:
        cause, remedy = "it is empty or null", "fill it in, or leave an optional field out"
    elif kind == "string_pattern_mismatch" and given.strip():
        cause, remedy = f"{quoted(given)} is not in the expected form", f"match `{error['ctx']['pattern']}`"
    elif kind in _REMEDIES:
        cause, remedy = _REMEDIES[kind]
    else:
        expected = re.sub(r"^(Input|String|List|Dictionary) ", "", error["msg"]).replace(
            " after validation", ""
        )
        shown = "the value" if isinstance(given, list | dict) else quoted(given)
        cause, remedy = f"{shown} {expected}", "correct it, or leave an optional field out"
    return document.problem(at, cause, remedy)


_LAYOUTS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %m %Y", "%m %d %Y")


def readings(text: str) -> list[date]:
    """Every date that the text could mean: none, one, or two for the likes of 01/02/2027."""
    day = re.sub(r"[T ]\d\d?:\d\d.*$", "", text.strip()[:80])
    if re.fullmatch(r"\d{8}", day):
        day = f"{day[:4]} {day[4:6]} {day[6:]}"
    words = " ".join(re.findall(r"\d+|[^\W\d]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", day)))
    found = set()
    for layout in _LAYOUTS:
        try:
            found.add(datetime.strptime(words, layout).date())
        except ValueError:
            continue
    return sorted(found)
