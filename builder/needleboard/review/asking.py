"""Get one model's answers to a prompt, in as many calls as its endpoint needs."""

import math
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from needleboard.system.chat import Chat, characters
from needleboard.system.endpoint import Endpoint
from needleboard.system.endpoint_failures import (
    CUT_OFF,
    OF_INPUT,
    TOO_LONG,
    TRUNCATED,
    CallError,
    Cause,
)

from .batches import halves
from .prompt import Prompt
from .questions import Answer
from .spending import Budget

# A reply may use this many tokens at first, and more if it is cut off.
TOKENS_PER_REPLY = 2048
TOKENS_PER_QUESTION = 128


@dataclass
class Remarks:
    """What is reported about one model after judging, besides its answers."""

    # An excerpt of each failed reply, by the cause and then by the cases that the call was about.
    failed_replies: dict[str, dict[frozenset[str], str]] = field(default_factory=dict)
    lacks_token_counts: bool = False


class ModelJudge:
    """Asks one model, and turns a failed call into failed answers.

    It raises DataError for a fault that every call about the entry would meet.
    """

    def __init__(self, name: str, endpoint: Endpoint, remarks: Remarks, budget: Budget) -> None:
        self.name, self.endpoint, self.remarks = name, endpoint, remarks
        self._chat = Chat(name, endpoint, budget.charge)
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
        """The answers from a single call, or None if the prompt should be split and asked again."""
        divisible = len(prompt.questions) > 1
        if divisible and characters(prompt) >= self._characters_too_many:
            return None
        cause = None
        try:
            said = await self._chat.reply(prompt, TOKENS_PER_REPLY + TOKENS_PER_QUESTION * len(prompt.asked))
        except CallError as error:
            cause, said = error.cause, error.said
            if cause in (TOO_LONG, TRUNCATED):
                self._characters_too_many = min(self._characters_too_many, characters(prompt))
            if divisible and cause in (*OF_INPUT, CUT_OFF):
                return None
            answers = prompt.failed(cause.text)
        else:
            answers = prompt.read(said)
        self._keep_excerpt(prompt, answers, said)
        self.remarks.lacks_token_counts |= self._chat.lacks_token_counts
        if any(answer.value is not None for answer in answers):
            self._chat.note_success(prompt.entries)
        else:
            self._chat.note_failure(cause or Cause(answers[0].reason or ""), prompt.entries)
        return answers

    def _keep_excerpt(self, prompt: Prompt, answers: list[Answer], said: str) -> None:
        if said.strip():
            for why in {answer.reason or "" for answer in answers if answer.value is None}:
                excerpts = self.remarks.failed_replies.setdefault(why, {})
                excerpts.setdefault(prompt.cases, self.endpoint.excerpt(said))
