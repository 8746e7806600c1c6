"""Get one model's answers to a prompt, in as many calls as its endpoint needs."""

import math
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from needleboard.formats.problems import quoted, refusal
from needleboard.system.chat import Chat
from needleboard.system.endpoint import Endpoint
from needleboard.system.endpoint_failures import (
    CUT_OFF,
    OF_INPUT,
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
        self._chat = Chat(name, endpoint)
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
            said = await self._chat.reply(prompt, TOKENS_PER_REPLY + TOKENS_PER_QUESTION * len(prompt.asked))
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
        self.remarks.lacks_token_counts |= self._chat.lacks_token_counts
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
