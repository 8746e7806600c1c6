"""Get one model's JSON reply to a prompt, in whatever form of request its endpoint takes."""

import json
import math
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, TypeVar

import jiter

from needleboard.formats.problems import quoted, refusal

from .endpoint import Completion, Endpoint
from .endpoint_failures import (
    CUT_OFF,
    FLAGGED,
    NOT_AS_ASKED,
    OF_INPUT,
    OLD_CAP,
    REFUSED,
    TOO_LONG,
    TRUNCATED,
    CallError,
    Cause,
)

R = TypeVar("R")

# The smallest context, in tokens, that Ollama gives a model by default.
_SMALLEST_CONTEXT = 2048
# The usual figure for English prose.
CHARACTERS_PER_TOKEN = 4
_MOST_CHARACTERS_PER_TOKEN = 5
_FAILURES_IN_A_ROW = 8
# A reply's cap starts low, to suit a small context, and rises through these for a model that reasons first.
_HIGHER_CAPS = (16_384, 32_768, 65_536)
# These keywords of a schema stop small models running on, but some endpoints refuse them.
_LENGTHS = {"maxLength", "minItems", "maxItems", "minimum", "maximum"}


@dataclass(eq=False)
class Prompt:
    """Our instructions, users' text apart from them in one JSON document, and the reply's JSON Schema."""

    instructions: str
    data: Mapping[str, object]
    schema: dict[str, Any]

    def messages(self, padding: int = 0) -> list[dict[str, str]]:
        """The messages to send. `padding` makes them longer by at least that many tokens."""
        padded = {**self.data, "padding": " a" * padding} if padding else self.data
        return [
            {"role": "system", "content": self.instructions},
            {"role": "user", "content": json.dumps(padded, ensure_ascii=False)},
        ]

    @property
    def characters(self) -> int:
        return sum(len(message["content"]) for message in self.messages())

    @property
    def tokens(self) -> int:
        """A rough count, from its length."""
        return self.characters // CHARACTERS_PER_TOKEN


class _Schema(IntEnum):
    """How much of a reply's schema a request carries, in the order in which these are tried."""

    WITH_LENGTHS = 0
    WITHOUT_LENGTHS = 1
    NONE = 2


class Chat:
    """Calls one model, and learns what its endpoint accepts. `charge` is told each call's tokens."""

    def __init__(
        self,
        name: str,
        endpoint: Endpoint,
        charge: Callable[[Any, int], None] = lambda _prompt, _tokens: None,
    ) -> None:
        self.name, self.endpoint, self._charge = name, endpoint, charge
        # What earlier calls have shown of the endpoint.
        self.lacks_token_counts = False
        self._schema = _Schema.WITH_LENGTHS
        self._cap_name = "max_tokens"
        self._tokens_that_fit = _SMALLEST_CONTEXT
        self._least_cap, self._refused_cap = 0, math.inf
        # How many calls in a row have failed, by the source of the text that they sent.
        self._failures: Counter[object] = Counter()

    async def reply(self, prompt: Prompt, cap: int) -> str:
        """The text of a finished reply to the whole prompt. Raises CallError."""
        if fixed := self.endpoint.settings.max_tokens:
            completion, cap = await self._complete(prompt, fixed), fixed
        else:
            completion, cap = await self._complete_with_room(prompt, max(cap, self._least_cap))
        content = completion.content or ""
        if completion.finish_reason == "content_filter":
            raise CallError(FLAGGED, content)
        if completion.refusal or completion.finish_reason == "refusal":
            raise CallError(REFUSED, completion.refusal or content)
        if completion.finish_reason == "length":
            raise CallError(CUT_OFF, content)
        if not await self._saw_whole(prompt, cap, completion):
            raise CallError(TRUNCATED)
        return content

    async def answer(self, prompt: Prompt, cap: int, read: Callable[[Any], R]) -> R:
        """What `read` makes of the reply's JSON. Raises CallError, also if `read` finds another shape."""
        said = await self.reply(prompt, cap)
        try:
            return read(json_in(said))
        except (ValueError, LookupError, AttributeError):
            raise CallError(NOT_AS_ASKED, said) from None

    def note_success(self, source: object = None) -> None:
        self._failures[source] = 0

    def note_failure(self, cause: Cause, source: object = None) -> None:
        """Count a failed call, and raise DataError once every call on this source's text is bound to fail."""
        url, name = self.endpoint.settings.address.url, quoted(self.name)
        if cause.remedy:
            raise refusal(url, f"a call to {name} failed: {cause.text}", cause.remedy)
        # One vendor's text must not stop the work on the rest.
        if cause in OF_INPUT:
            return
        self._failures[source] += 1
        if self._failures[source] >= _FAILURES_IN_A_ROW:
            what = f"{_FAILURES_IN_A_ROW} calls in a row to {name} failed: {cause.text}"
            raise refusal(url, what, "check the endpoint and the model, then run the command again")

    async def _complete_with_room(self, prompt: Prompt, cap: int) -> tuple[Completion, int]:
        """Call the model, raising the cap while it is spent on reasoning. Returns the reply and its cap."""
        completion = await self._complete(prompt, cap)
        for higher in _HIGHER_CAPS:
            if cap < higher < self._refused_cap and _ran_out_reasoning(completion, cap):
                try:
                    completion, cap = await self._complete(prompt, higher), higher
                except CallError as error:
                    if not (error.cause.of_form or error.cause is TOO_LONG):
                        raise
                    self._refused_cap = higher
                else:
                    self._least_cap = max(self._least_cap, cap)
        return completion, cap

    async def _saw_whole(self, prompt: Prompt, cap: int, completion: Completion) -> bool:
        """Whether the model saw the whole prompt.

        Ollama drops the start of a prompt that, with its reply, outgrows the context, and answers anyway. Its
        count of tokens then stays at a limit. So, in doubt, the prompt is sent again with padding as long as
        the reply, and the count must grow by as much.
        """
        read, written = completion.prompt_tokens, max(1, completion.completion_tokens or 0)
        if not read:
            self.lacks_token_counts = True
            return True
        too_few = read * _MOST_CHARACTERS_PER_TOKEN < prompt.characters
        # The limit is the context's size, a round number, or a few tokens above half of it.
        like_a_limit = read > 1000 and min(read % 512, read % 500) < 8
        if read + written <= self._tokens_that_fit and not (too_few or like_a_limit):
            return True
        try:
            padded = await self._complete(prompt, cap, padding=written)
        except CallError as error:
            # A server that refuses a long prompt does not cut it, though one behind a proxy may.
            if error.cause is TOO_LONG:
                return not too_few
            raise
        if (padded.prompt_tokens or 0) < read + written:
            return False
        self._tokens_that_fit = max(self._tokens_that_fit, read + written)
        return True

    async def _complete(self, prompt: Prompt, cap: int, padding: int = 0) -> Completion:
        """Make one call. If the endpoint refuses its form, try plainer ones and keep the one that passes."""
        schema, cap_name = self._schema, self._cap_name
        while True:
            request = _request(prompt, padding, schema) | {cap_name: cap}
            if effort := self.endpoint.settings.reasoning_effort:
                request["reasoning_effort"] = effort
            try:
                completion = await self.endpoint.complete(self.name, request)
            except CallError as error:
                # OpenAI's reasoning models take only the new name, which other servers ignore.
                if error.cause is OLD_CAP and cap_name == "max_tokens":
                    self._cap_name = cap_name = "max_completion_tokens"
                elif error.cause.of_form and schema is not _Schema.NONE:
                    schema = _Schema(schema + 1)
                else:
                    raise
            else:
                self._schema = max(self._schema, schema)
                read = completion.prompt_tokens or prompt.tokens
                self._charge(prompt, read + (completion.completion_tokens or 0))
                return completion


def _ran_out_reasoning(completion: Completion, cap: int) -> bool:
    """Whether a reply reached its cap, most of which went on something other than the answer."""
    written = completion.completion_tokens
    reached = completion.finish_reason == "length" and (written is None or written >= cap * 0.9)
    return reached and len(_after_thoughts(completion.content or "")) < cap * CHARACTERS_PER_TOKEN / 2


def _after_thoughts(content: str) -> str:
    return content.partition("</think>")[2] if content.lstrip().startswith("<think>") else content


def _request(prompt: Prompt, padding: int, schema: _Schema) -> dict[str, Any]:
    request: dict[str, Any] = {"messages": prompt.messages(padding)}
    if schema is not _Schema.NONE:
        shape = prompt.schema if schema is _Schema.WITH_LENGTHS else _without_lengths(prompt.schema)
        named = {"name": "reply", "strict": True, "schema": shape}
        request["response_format"] = {"type": "json_schema", "json_schema": named}
    return request


def _without_lengths(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    return {name: _without_lengths(inner) for name, inner in schema.items() if name not in _LENGTHS}


def strict_object(**properties: dict[str, Any]) -> dict[str, Any]:
    """An object's schema as structured output wants it: every field required, and no other allowed."""
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


def json_in(content: str) -> Any:
    """The only object in a reply. Without a schema, models put thoughts, prose or a code fence around it."""
    content = _after_thoughts(content)
    braced = content[content.index("{") : content.rindex("}") + 1]
    return jiter.from_json(braced.encode(), catch_duplicate_keys=True)
