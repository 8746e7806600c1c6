"""The base model and the field types that the formats share."""

import datetime
import re
from typing import Annotated, Final, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints
from pydantic.json_schema import WithJsonSchema
from pydantic.types import GetPydanticSchema
from pydantic_core import PydanticCustomError, core_schema

FORMAT: Final = 1
Format = Literal[1]


class Model(BaseModel):
    """Unknown fields, NaN and values of the wrong JSON type are errors."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


def invalid(cause: str, remedy: str) -> PydanticCustomError:
    """A validation error that carries its own remedy."""
    return PydanticCustomError("needleboard", "{cause}", {"cause": cause, "remedy": remedy})


def _whole_number(low: int, high: int) -> tuple[GetPydanticSchema, WithJsonSchema]:
    # JSON Schema counts 41.0 as an integer, and data-frame libraries write it.
    integer = core_schema.int_schema(ge=low, le=high, strict=True)
    whole_float = core_schema.chain_schema(
        [core_schema.float_schema(strict=True), core_schema.int_schema(ge=low, le=high, strict=False)]
    )
    schema = core_schema.union_schema(
        [integer, whole_float],
        mode="left_to_right",
        custom_error_type="whole_number",
        custom_error_message=f"Input should be a whole number from {low} to {high:,}",
    )
    return (
        GetPydanticSchema(lambda _type, _handler: schema),
        WithJsonSchema({"type": "integer", "minimum": low, "maximum": high}),
    )


def _patterned(pattern: str, cause: str, remedy: str) -> tuple[AfterValidator, WithJsonSchema]:
    compiled = re.compile(pattern)

    def check(text: str) -> str:
        if not compiled.fullmatch(text):
            raise invalid(cause, remedy)
        return text

    return AfterValidator(check), WithJsonSchema({"type": "string", "pattern": f"^{pattern}$"})


def _spell_scalar(value: object) -> object:
    return str(value).lower() if isinstance(value, bool | int | float) else value


# The control characters that XML forbids or a terminal obeys.
_CONTROL = r"[\u0000-\u0008\u000b\u000c\u000e-\u001f\u007f-\u009f\ufffe\uffff]"
HAS_CONTROL = "it holds a control character"


def _refuse_controls(text: str) -> str:
    if re.search(_CONTROL, text):
        raise invalid(HAS_CONTROL, "remove it, and any other code for colours")
    return text


def _refuse_bad_pattern(text: str) -> str:
    try:
        re.compile(text)
    except (re.error, OverflowError, RecursionError) as error:
        raise invalid(f"not a regular expression: {error}", "put `\\` before a literal sign") from None
    return text


def _unless_denied(value: object) -> object:
    return None if fold(str(value)) in ("false", "none") else value


def _parse_iso_date(value: object) -> object:
    if isinstance(value, str):
        try:
            return datetime.datetime.strptime(value, "%Y-%m-%d").date()
        except ValueError:
            raise PydanticCustomError("date", "not a date") from None
    return value


_DEVICES = "[Cc][Oo][Nn]|[Pp][Rr][Nn]|[Aa][Uu][Xx]|[Nn][Uu][Ll]|[Cc][Oo][Mm][0-9]|[Ll][Pp][Tt][0-9]"
ID_PATTERN = rf"(?!(?:{_DEVICES})(?:\.|$))[A-Za-z0-9](?:[A-Za-z0-9._-]{{0,118}}[A-Za-z0-9_-])?"
ID_REMEDY = (
    "use up to 120 letters, digits, dots, dashes and underscores, starting with a letter or digit, "
    "and no device name such as `con`"
)

Id = Annotated[str, *_patterned(ID_PATTERN, "not safe as a file name", ID_REMEDY)]
Url = Annotated[str, *_patterned(r"https?://[^\s<>\"]+", "not a web address", "start it with https://")]
Recipient = Annotated[
    str, *_patterned(r"age1[02-9ac-hj-np-z]{58}", "not an age public key", "give one that starts with age1")
]
Sha256 = Annotated[str, StringConstraints(pattern="^[0-9a-f]{64}$")]
InnerPath = Annotated[
    str,
    *_patterned(
        r"(?![/\\]|[A-Za-z]:)(?!(?:.*[/\\])?\.\.(?:[/\\]|$))[^\x00-\x1f]{1,1000}",
        "the path leaves its folder",
        "give a relative path without `..`",
    ),
]
Name = Annotated[str, StringConstraints(min_length=1, max_length=200, pattern=r"\S")]
Text = Annotated[str, StringConstraints(min_length=1, pattern=r"\S")]
Pattern = Annotated[Text, AfterValidator(_refuse_bad_pattern)]
Label = Annotated[
    Name,
    BeforeValidator(_spell_scalar),
    WithJsonSchema({"type": ["string", "number", "boolean"], "maxLength": 200, "pattern": r"\S"}),
]
# Refuses control characters in a name that a vendor gives, since pages and terminals show it.
SHOWN = (
    AfterValidator(_refuse_controls),
    Field(json_schema_extra={"not": {"type": "string", "pattern": _CONTROL}}),
)
# For a reason whose presence decides something: `excluded: false` must not exclude.
UNLESS_DENIED = BeforeValidator(_unless_denied)
Date = Annotated[datetime.date, BeforeValidator(_parse_iso_date)]
Line = Annotated[int, *_whole_number(1, 1_000_000_000)]
Ordinal = Annotated[int, *_whole_number(1, 1000)]
Count = Annotated[int, *_whole_number(0, 1_000_000_000_000)]
Amount = Annotated[float, Field(ge=0, le=1e12)]
Share = Annotated[float, Field(ge=0, le=1)]


def is_id(text: str) -> bool:
    return re.fullmatch(ID_PATTERN, text) is not None


def to_id(text: str) -> str:
    """A lower-case id made from any text."""
    slug = re.sub(r"[^a-z0-9]+", "-", text.lower())[:100].strip("-")
    return slug if is_id(slug) else f"x-{slug}".rstrip("-")


def lowered(label: str) -> str:
    """The form in which a bug's labels are grouped and shown."""
    return " ".join(label.casefold().split())


def fold(label: str) -> str:
    """The form in which labels are compared: `High` is `high`, and `yes` is `true`."""
    folded = lowered(label)
    return {"yes": "true", "no": "false"}.get(folded, folded)
