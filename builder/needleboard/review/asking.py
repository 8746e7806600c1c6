"""Get one model's answers to a prompt, in as many calls as its endpoint needs."""

import math
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from needleboard.formats.problems import quoted, refusal
from needleboard.system.endpoint import Completion, Endpoint, Usage
from needleboard.system.endpoint_failures import (
    CUT_OFF,
    FLAGGED,
    OF_INPUT,
    OLD_CAP,
    REFUSED,
    TOO_LONG,
    TRUNCATED,
    CallError,
)

from .batches import halves
from .prompt import Prompt
from .questions import Answer

FAILURES_IN_A_ROW = 8
# The cap on a reply leaves room for a model that reasons first.
TOKENS_PER_REPLY = 2048
TOKENS_PER_QUESTION = 128
# Ollama's smallest default.
_SMALLEST_CONTEXT = 2048
_MOST_CHARACTERS_PER_TOKEN = 5


class _Schema(IntEnum):
    """In the order of trying."""

    WITH_LENGTHS = 0
    WITHOUT_LENGTHS = 1
    NONE = 2


@dataclass
class Remarks:
    """What a run has to tell of one model, besides its answers."""

    # By cause, and by the cases that were asked of: an excerpt of what the endpoint sent.
    failed_replies: dict[str, dict[frozenset[str], str]] = field(default_factory=dict)
    lacks_token_counts: bool = False


class Model:
    """A failed call gives failed answers. A fault that every call would meet raises DataError."""

    def __init__(self, name: str, endpoint: Endpoint, remarks: Remarks) -> None:
        self.name, self.endpoint, self.remarks = name, endpoint, remarks
        self._failures = 0
        # What earlier calls have shown of the endpoint.
        self._schema = _Schema.WITH_LENGTHS
        self._cap_name = "max_tokens"
        self._tokens_that_fit = _SMALLEST_CONTEXT
        self._characters_too_many = math.inf

    async def answers(self, prompt: Prompt) -> AsyncIterator[Answer]:
        """An answer per question, in order, each as soon as it is known."""
        answers = await self._answers_at_once(prompt)
        if answers is None:
            for half in halves(prompt):
                async for answer in self.answers(half):
                    yield answer
        for answer in answers or ():
            yield answer

    async def _answers_at_once(self, prompt: Prompt) -> list[Answer] | None:
        """None where smaller prompts may do better."""
        divisible = len(prompt.questions) > 1
        if divisible and prompt.characters >= self._characters_too_many:
            return None
        cause = None
        try:
            said = await self._reply(prompt)
        except CallError as error:
            cause, said = error.cause, error.said
            if cause in (TOO_LONG, TRUNCATED):
                self._characters_too_many = min(self._characters_too_many, prompt.characters)
            if divisible and cause in (*OF_INPUT, CUT_OFF):
                return None
            answers = prompt.failed(cause.text)
        else:
            answers = prompt.read(said)
        self._keep_excerpt(prompt, answers, said)
        url = self.endpoint.settings.address.url
        if cause and cause.remedy:
            raise refusal(url, f"a call to {quoted(self.name)} failed: {cause.text}", cause.remedy)
        # One vendor's text must not stop the judging of the rest.
        if cause not in OF_INPUT:
            self._failures = 0 if any(answer.value is not None for answer in answers) else self._failures + 1
            if self._failures >= FAILURES_IN_A_ROW:
                what = (
                    f"{FAILURES_IN_A_ROW} calls in a row to {quoted(self.name)} failed: {answers[0].reason}"
                )
                raise refusal(url, what, "check the endpoint and the model, then run the command again")
        return answers

    def _keep_excerpt(self, prompt: Prompt, answers: list[Answer], said: str) -> None:
        if said.strip():
            for why in {answer.reason or "" for answer in answers if answer.value is None}:
                excerpts = self.remarks.failed_replies.setdefault(why, {})
                excerpts.setdefault(prompt.cases, self.endpoint.excerpt(said))

    async def _reply(self, prompt: Prompt) -> str:
        """The text of a finished reply to the whole prompt."""
        completion = await self._complete(prompt)
        choice = completion.choices[0]
        content = choice.message.content or ""
        if choice.finish_reason == "content_filter":
            raise CallError(FLAGGED, content)
        if choice.message.refusal or choice.finish_reason == "refusal":
            raise CallError(REFUSED, choice.message.refusal or content)
        if choice.finish_reason == "length":
            raise CallError(CUT_OFF, content)
        if not await self._saw_whole(prompt, completion.usage or Usage()):
            raise CallError(TRUNCATED)
        return content

    async def _saw_whole(self, prompt: Prompt, usage: Usage) -> bool:
        """Ollama drops the start of a prompt that, with its reply, outgrows the context, and answers anyway.

        Its count of tokens then stays at a limit. So, in doubt, the prompt is sent again with padding as
        long as the reply, and the count must grow by as much.
        """
        read, written = usage.prompt_tokens, max(1, usage.completion_tokens or 0)
        if not read:
            self.remarks.lacks_token_counts = True
            return True
        too_few = read * _MOST_CHARACTERS_PER_TOKEN < prompt.characters
        # The limit is the context's size, a round number, or a few tokens above half of it.
        like_a_limit = read > 1000 and min(read % 512, read % 500) < 8
        if read + written <= self._tokens_that_fit and not (too_few or like_a_limit):
            return True
        try:
            padded = (await self._complete(prompt, padding=written)).usage or Usage()
        except CallError as error:
            # A server that refuses a long prompt does not cut it, though one behind a proxy may.
            if error.cause is TOO_LONG:
                return not too_few
            raise
        if (padded.prompt_tokens or 0) < read + written:
            return False
        self._tokens_that_fit = max(self._tokens_that_fit, read + written)
        return True

    async def _complete(self, prompt: Prompt, padding: int = 0) -> Completion:
        """Tries plainer requests while the endpoint refuses their form, and keeps to the form that passes."""
        schema, cap_name = self._schema, self._cap_name
        while True:
            request = self._request(prompt, padding, schema, cap_name)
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

    def _request(self, prompt: Prompt, padding: int, schema: _Schema, cap_name: str) -> dict[str, Any]:
        cap = self.endpoint.settings.max_tokens or TOKENS_PER_REPLY + TOKENS_PER_QUESTION * len(prompt.asked)
        request = {"messages": prompt.messages(padding), cap_name: cap}
        if schema is not _Schema.NONE:
            shape = prompt.schema(with_lengths=schema is _Schema.WITH_LENGTHS)
            named = {"name": "verdicts", "strict": True, "schema": shape}
            request["response_format"] = {"type": "json_schema", "json_schema": named}
        return request
