"""Get one model's answers to a prompt, in as many calls as its endpoint needs."""

import math
from collections.abc import AsyncIterator

from needleboard.system.chat import Chat
from needleboard.system.endpoint import Endpoint
from needleboard.system.endpoint_failures import CUT_OFF, OF_INPUT, TOO_LONG, TRUNCATED, CallError, Cause

from .batches import halves
from .prompt import Prompt
from .questions import Answer
from .spending import Budget

# A reply may use this many tokens at first, and more if it is cut off.
TOKENS_PER_REPLY = 2048
TOKENS_PER_QUESTION = 128


class ModelJudge(Chat):
    """Asks one model, and turns a failed call into failed answers.

    It raises DataError for a fault that every call about the entry would meet.
    """

    def __init__(self, name: str, endpoint: Endpoint, budget: Budget) -> None:
        super().__init__(name, endpoint, budget.charge)
        # An excerpt of each failed reply, by the cause and then by the cases that the call was about.
        self.failed_replies: dict[str, dict[frozenset[str], str]] = {}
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
        if divisible and prompt.characters >= self._characters_too_many:
            return None
        cause = None
        try:
            said = await self.reply(prompt, TOKENS_PER_REPLY + TOKENS_PER_QUESTION * len(prompt.asked))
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
        if any(answer.value is not None for answer in answers):
            self.note_success(prompt.entries)
        else:
            self.note_failure(cause or Cause(answers[0].reason or ""), prompt.entries)
        return answers

    def _keep_excerpt(self, prompt: Prompt, answers: list[Answer], said: str) -> None:
        if said.strip():
            for why in {answer.reason or "" for answer in answers if answer.value is None}:
                excerpts = self.failed_replies.setdefault(why, {})
                excerpts.setdefault(prompt.cases, self.endpoint.excerpt(said))
