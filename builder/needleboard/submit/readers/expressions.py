"""JMESPath, with the few functions that tools' formats need beside its own."""

import re
from base64 import b64decode
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import jmespath
from jmespath.functions import Functions, signature
from jmespath.visitor import TreeInterpreter

from needleboard.formats import limits

from .values import Json, nested

_ANY: Any = {"types": []}
_ARRAY: Any = {"types": ["array"]}
_NUMBER: Any = {"types": ["number"]}
_OBJECT: Any = {"types": ["object"]}
_STRING: Any = {"types": ["string"]}


class MoreFunctions(Functions):
    """JMESPath finds them by their prefix. Each docstring is the function's entry in the reference."""

    @signature(_ARRAY, _STRING, _ANY)
    def _func_after_last(self, items: list[Any], field: str, value: Any) -> list[Any]:
        """The items after the last one whose field has this value, or all of them."""
        marks = [index for index, item in enumerate(items, 1) if nested(item, field) == value]
        return items[max(marks, default=0) :]

    @signature(_ANY, _STRING)
    def _func_capture(self, text: Any, pattern: str) -> str | None:
        """The first group of a regular expression's first match, or null."""
        found = re.search(pattern, text) if isinstance(text, str) else None
        return found[1] if found else None

    @signature(_ANY, {"types": ["expref"]})
    def _func_chain(self, value: Any, step: Any) -> list[Any]:
        """A value, and each value that `&step` leads to in turn."""
        found: list[Any] = []
        while value and len(found) < limits.NESTING:
            found.append(value)
            value = step.visit(step.expression, value)
        return found

    @signature(_OBJECT)
    def _func_entries(self, record: Json) -> list[Json]:
        """A `key` and a `value` for each field."""
        return [{"key": key, "value": value} for key, value in record.items()]

    @signature(_STRING)
    def _func_from_base64(self, text: str) -> str:
        """The decoded text."""
        return b64decode(text).decode(errors="replace")

    @signature(_NUMBER, _NUMBER)
    def _func_minus(self, first: float, second: float) -> float:
        """The difference."""
        return first - second

    @signature(_OBJECT, _ARRAY)
    def _func_spread(self, parent: Json, items: list[Json]) -> list[Json]:
        """The items, each with a further field `parent`."""
        return [item | {"parent": parent} for item in items]

    @signature(_ARRAY)
    def _func_unique(self, items: list[Any]) -> list[Any]:
        """The items without repeats."""
        return list({repr(item): item for item in items}.values())


# `jmespath.search` makes an interpreter for every value, which takes longer than most expressions do.
_INTERPRETER = TreeInterpreter(jmespath.Options(custom_functions=MoreFunctions()))


@cache
def compiled(expression: str) -> Callable[[Any], Any]:
    """The function that evaluates an expression.

    A wrong expression raises ValueError here, and a value of a wrong type raises it in the function.
    """
    return partial(_INTERPRETER.visit, jmespath.compile(expression).parsed)
