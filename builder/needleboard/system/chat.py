"""Get one model's JSON reply to a prompt, in whatever form of request its endpoint takes."""

import json
from collections.abc import Mapping
from enum import IntEnum
from typing import Any, Protocol

import jiter

from needleboard.formats.problems import quoted, refusal

from .endpoint import Completion, Endpoint, Usage
from .endpoint_failures import (
    CUT_OFF,
    FLAGGED,
    OF_INPUT,
    OLD_CAP,
    REFUSED,
    TOO_LONG,
    TRUNCATED,
    CallError,
    Cause,
)

# Ollama's smallest default.
_SMALLEST_CONTEXT = 2048
_MOST_CHARACTERS_PER_TOKEN = 5
_FAILURES_IN_A_ROW = 8


class Prompt(Protocol):
    def messages(self, padding: int = 0) -> list[dict[str, str]]:
        """`padding` makes them longer by at least that many tokens."""

    def schema(self, *, with_lengths: bool) -> dict[str, Any]: ...


def json_messages(instructions: str, data: Mapping[str, object], padding: int) -> list[dict[str, str]]:
    """Users' text goes in one JSON document, apart from the instructions."""
    padded = {**data, "padding": " a" * padding} if padding else data
    return [
        {"role": "system", "content": instructions},
        {"role": "user", "content": json.dumps(padded, ensure_ascii=False)},
    ]


def characters(prompt: Prompt) -> int:
    return sum(len(message["content"]) for message in prompt.messages())


class _Schema(IntEnum):
    """In the order of trying."""

    WITH_LENGTHS = 0
    WITHOUT_LENGTHS = 1
    NONE = 2


class Chat:
    def __init__(self, name: str, endpoint: Endpoint) -> None:
        self.name, self.endpoint = name, endpoint
        # What earlier calls have shown of the endpoint.
        self.lacks_token_counts = False
        self._schema = _Schema.WITH_LENGTHS
        self._cap_name = "max_tokens"
        self._tokens_that_fit = _SMALLEST_CONTEXT
        self._failures = 0

    async def reply(self, prompt: Prompt, cap: int) -> str:
        """The text of a finished reply to the whole prompt. Raises CallError."""
        cap = self.endpoint.settings.max_tokens or cap
        completion = await self._complete(prompt, cap)
        choice = completion.choices[0]
        content = choice.message.content or ""
        if choice.finish_reason == "content_filter":
            raise CallError(FLAGGED, content)
        if choice.message.refusal or choice.finish_reason == "refusal":
            raise CallError(REFUSED, choice.message.refusal or content)
        if choice.finish_reason == "length":
            raise CallError(CUT_OFF, content)
        if not await self._saw_whole(prompt, cap, completion.usage or Usage()):
            raise CallError(TRUNCATED)
        return content

    def note_success(self) -> None:
        self._failures = 0

    def note_failure(self, cause: Cause) -> None:
        """Raises DataError once it is plain that every call would fail."""
        url, name = self.endpoint.settings.address.url, quoted(self.name)
        if cause.remedy:
            raise refusal(url, f"a call to {name} failed: {cause.text}", cause.remedy)
        # One vendor's text must not stop the work on the rest.
        if cause in OF_INPUT:
            return
        self._failures += 1
        if self._failures >= _FAILURES_IN_A_ROW:
            what = f"{_FAILURES_IN_A_ROW} calls in a row to {name} failed: {cause.text}"
            raise refusal(url, what, "check the endpoint and the model, then run the command again")

    async def _saw_whole(self, prompt: Prompt, cap: int, usage: Usage) -> bool:
        """Ollama drops the start of a prompt that, with its reply, outgrows the context, and answers anyway.

        Its count of tokens then stays at a limit. So, in doubt, the prompt is sent again with padding as
        long as the reply, and the count must grow by as much.
        """
        read, written = usage.prompt_tokens, max(1, usage.completion_tokens or 0)
        if not read:
            self.lacks_token_counts = True
            return True
        too_few = read * _MOST_CHARACTERS_PER_TOKEN < characters(prompt)
        # The limit is the context's size, a round number, or a few tokens above half of it.
        like_a_limit = read > 1000 and min(read % 512, read % 500) < 8
        if read + written <= self._tokens_that_fit and not (too_few or like_a_limit):
            return True
        try:
            padded = (await self._complete(prompt, cap, padding=written)).usage or Usage()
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
        """Tries plainer requests while the endpoint refuses their form, and keeps to the form that passes."""
        schema, cap_name = self._schema, self._cap_name
        while True:
            request = _request(prompt, padding, schema) | {cap_name: cap}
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
                return completion


def _request(prompt: Prompt, padding: int, schema: _Schema) -> dict[str, Any]:
    request: dict[str, Any] = {"messages": prompt.messages(padding)}
    if schema is not _Schema.NONE:
        shape = prompt.schema(with_lengths=schema is _Schema.WITH_LENGTHS)
        named = {"name": "reply", "strict": True, "schema": shape}
        request["response_format"] = {"type": "json_schema", "json_schema": named}
    return request


def strict_object(**properties: dict[str, Any]) -> dict[str, Any]:
    """Models' structured output wants every field to be required, and no other allowed."""
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


def json_in(content: str) -> Any:
    """The only object in a reply. Without a schema, models put thoughts, prose or a code fence around it."""
    if content.lstrip().startswith("<think>"):
        content = content.partition("</think>")[2]
    braced = content[content.index("{") : content.rindex("}") + 1]
    return jiter.from_json(braced.encode(), catch_duplicate_keys=True)
