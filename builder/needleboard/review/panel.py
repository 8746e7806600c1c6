"""Put batches to a panel of models at the one endpoint that the user named, and save their answers."""

import asyncio
import os
import signal
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from needleboard.formats.problems import DataError, quoted, refusal
from needleboard.formats.verdict import Judge, Verdict
from needleboard.store.project import Project
from needleboard.store.saving import add_verdicts
from needleboard.store.transaction import transaction

from .prompt import Batch, Prompt
from .questions import Answer

if TYPE_CHECKING:
    import openai

FAILURES_IN_A_ROW = 8
_LONGEST_PAUSE = 120
_REMEDIES = {
    401: "put the endpoint's key in an environment variable, and name that with --key-env",
    402: "check the account's credit",
    403: "check that the key named by --key-env may use this model",
    404: "check --model, and that --endpoint is the address before /chat/completions, often ending in /v1",
}


class Settings(NamedTuple):
    url: str
    key: str | None
    timeout: float
    retries: int
    concurrency: int


class Endpoint:
    """A failed call gives failed answers. A fault that every call would meet raises DataError."""

    def __init__(self, settings: Settings) -> None:
        import openai

        self.settings = settings
        self._failures: Counter[str] = Counter()
        # A redirect, or a proxy that can read plain HTTP, would take held truth to another host.
        encrypted = settings.url.lower().startswith("https:")
        transport = openai.DefaultAsyncHttpxClient(follow_redirects=False, trust_env=encrypted)
        # The client would send keys, account ids and headers from OPENAI_* to whatever host is named.
        ambient = {name: os.environ.pop(name) for name in [*os.environ] if name.startswith("OPENAI_")}
        try:
            self.client = openai.AsyncOpenAI(
                base_url=settings.url,
                api_key=settings.key or "none",
                timeout=settings.timeout,
                max_retries=settings.retries,
                http_client=transport,
            )
        finally:
            os.environ.update(ambient)

    async def ask(self, model: str, prompt: Prompt) -> list[Answer]:
        import openai

        settings = self.settings
        try:
            # The client's own limit is on silence, so it would let a dripping reply run for ever.
            async with asyncio.timeout(
                settings.timeout + settings.retries * (settings.timeout + _LONGEST_PAUSE)
            ):
                reply = await self.client.chat.completions.create(model=model, **prompt.request())
            answers = prompt.read(reply.choices[0].message.content)
        except openai.APIStatusError as error:
            self._stop_if_misconfigured(model, error)
            answers = prompt.failed(f"the endpoint answered with status {error.status_code}")
        except (openai.APITimeoutError, TimeoutError):
            answers = prompt.failed("the endpoint did not answer in time")
        except openai.APIConnectionError:
            answers = prompt.failed("the connection to the endpoint failed")
        except (openai.OpenAIError, ValueError, AttributeError, LookupError, TypeError):
            # The client hands over whatever came with status 200, of any shape.
            answers = prompt.failed("the reply was not a chat completion")
        self._failures[model] += 1
        if any(answer.value is not None for answer in answers):
            self._failures[model] = 0
        elif self._failures[model] >= FAILURES_IN_A_ROW:
            cause = f"{FAILURES_IN_A_ROW} calls in a row to {quoted(model)} failed: {answers[0].reason}"
            raise self._stop(cause, "check the endpoint and the model, then run the command again")
        return answers

    def _stop_if_misconfigured(self, model: str, error: "openai.APIStatusError") -> None:
        # The server's own words are never shown or stored, since they can echo the key or held truth.
        status = error.status_code
        cause = f"it answered a call to {quoted(model)} with status {status}"
        if 300 <= status < 400:
            raise self._stop(f"{cause}, a redirect, which is never followed", "name the final address")
        if status in _REMEDIES:
            raise self._stop(cause, _REMEDIES[status])
        if error.param in ("model", "response_format") or error.code == "model_not_found":
            raise self._stop(cause, "name a model that it serves and that supports structured outputs")

    def _stop(self, cause: str, remedy: str) -> DataError:
        return refusal(self.settings.url, cause, remedy)


@dataclass
class Panel:
    """Counts what it has saved and what failed, by model and cause."""

    project: Project
    settings: Settings
    answered: int = 0
    failures: Counter[tuple[str, str]] = field(default_factory=Counter)

    def ask(self, batches: Sequence[Batch], called: Callable[[], None]) -> None:
        """Raises KeyboardInterrupt when stopped by a signal, after saving every answer received."""
        try:
            asyncio.run(self._ask_all(iter(batches), called))
        except asyncio.CancelledError:
            raise KeyboardInterrupt from None
        except ExceptionGroup as group:
            raise group.exceptions[0] from None

    async def _ask_all(self, batches: Iterator[Batch], called: Callable[[], None]) -> None:
        main = asyncio.current_task()
        assert main
        with suppress(NotImplementedError, RuntimeError):
            for stop in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
                if signal.getsignal(stop) is not signal.SIG_IGN:
                    asyncio.get_running_loop().add_signal_handler(stop, main.cancel)
        endpoint = Endpoint(self.settings)
        begun: dict[int, tuple[Batch, dict[Judge, list[Answer]]]] = {}

        async def work() -> None:
            for batch in batches:
                replies: dict[Judge, list[Answer]] = {}
                begun[id(batch)] = batch, replies
                for model in batch.models:
                    replies[model] = await endpoint.ask(model.name, batch.prompt)
                    called()
                self._save(*begun.pop(id(batch)))

        try:
            async with endpoint.client, asyncio.TaskGroup() as workers:
                for _ in range(self.settings.concurrency):
                    workers.create_task(work())
        except asyncio.CancelledError:
            # Not after an error: the failures of a misnamed model would block every later majority.
            for batch, replies in begun.values():
                self._save(batch, replies)
            raise

    def _save(self, batch: Batch, replies: dict[Judge, list[Answer]]) -> None:
        """Record failures beside answers, so that the models who did answer cannot pass for a majority."""
        unasked = batch.prompt.failed("the run was interrupted")
        by_case: dict[str, list[Verdict]] = {}
        for number, question in enumerate(batch.questions):
            answers = {model: replies.get(model, unasked)[number] for model in batch.models}
            # Failures alone would only count against the next model that is tried.
            if any(answer.value is not None for answer in answers.values()):
                verdicts = [question.verdict(model, answer) for model, answer in answers.items()]
                by_case.setdefault(question.case.id, []).extend(verdicts)
        with transaction(self.project.root, "judge") as change:
            add_verdicts(change, self.project, by_case)
        for model, model_answers in replies.items():
            self.answered += sum(answer.value is not None for answer in model_answers)
            self.failures.update(
                (model.name, answer.reason or "") for answer in model_answers if answer.value is None
            )
