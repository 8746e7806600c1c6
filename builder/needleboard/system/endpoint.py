"""Calls to the one endpoint that the user named."""

import asyncio
import os
import re
import signal
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlsplit

from pydantic import AliasPath, BaseModel, Field, ValidationError

from .endpoint_failures import NO_COMPLETION, NO_CONNECTION, TIMED_OUT, CallError, cause_of, status_in

T = TypeVar("T")
R = TypeVar("R")

_LONGEST_PAUSE = 120
_LONGEST_EXCERPT = 500
_KEY_PART = 8


class Address(NamedTuple):
    """What comes before /chat/completions, and the version that Azure wants in the query."""

    url: str
    api_version: str | None

    def __str__(self) -> str:
        return f"{self.url}?api-version={self.api_version}" if self.api_version else self.url

    @property
    def names_model(self) -> bool:
        return "/openai/deployments/" in self.url


def read_address(text: str) -> Address | None:
    """Parse an endpoint's address. Returns None for one that is unusable, or that could hold a key."""
    try:
        parts = urlsplit(text)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return None
    query = re.fullmatch(r"(?:api-version=([\w.-]+))?", parts.query)
    if not (usable and query and text.isprintable()) or "@" in parts.netloc or parts.fragment:
        return None
    # Azure's portal shows the whole path.
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return Address(f"{parts.scheme}://{parts.netloc}{path}", query[1])


class Settings(NamedTuple):
    address: Address
    key: str | None
    timeout: float
    retries: int
    concurrency: int
    max_tokens: int | None
    reasoning_effort: str | None = None


class Completion(BaseModel):
    """What we read of a reply. Its message is absent where a filter has withheld it."""

    choices: list[dict[str, Any]] = Field(min_length=1)
    content: str | None = Field(None, validation_alias=AliasPath("choices", 0, "message", "content"))
    refusal: str | None = Field(None, validation_alias=AliasPath("choices", 0, "message", "refusal"))
    finish_reason: str | None = Field(None, validation_alias=AliasPath("choices", 0, "finish_reason"))
    prompt_tokens: int | None = Field(None, validation_alias=AliasPath("usage", "prompt_tokens"))
    completion_tokens: int | None = Field(None, validation_alias=AliasPath("usage", "completion_tokens"))


class Endpoint:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._has_answered: set[str] = set()

    def map(self, ask: Callable[[T], Awaitable[R]], items: Sequence[T]) -> list[R]:
        """Connect, and await `ask` on each item, several at once. Only `ask` may call `complete`.

        An error is raised after the calls in flight have ended, since those are paid for. A signal cancels
        them, and then raises KeyboardInterrupt.
        """
        waiting, results, errors = enumerate(items), dict[int, R](), list[Exception]()

        async def work() -> None:
            while not errors and (taken := next(waiting, None)):
                try:
                    results[taken[0]] = await ask(taken[1])
                except Exception as error:
                    errors.append(error)

        async def work_together() -> None:
            _cancel_on_signals()
            self._connect()
            async with self._client, asyncio.TaskGroup() as workers:
                for _ in range(self.settings.concurrency):
                    workers.create_task(work())

        try:
            if items:
                asyncio.run(work_together())
        except asyncio.CancelledError:
            raise KeyboardInterrupt from None
        if errors:
            raise errors[0]
        return [results[number] for number in range(len(items))]

    def _connect(self) -> None:
        import openai

        settings = self.settings
        url, version = settings.address
        # A redirect, or a proxy that can read plain HTTP, would take held truth to another host.
        transport = openai.DefaultAsyncHttpxClient(follow_redirects=False, trust_env=url.startswith("https:"))
        # The client would send keys, account ids and headers from OPENAI_* to whatever host is named.
        ambient = {name: os.environ.pop(name) for name in [*os.environ] if name.startswith("OPENAI_")}
        try:
            self._client = openai.AsyncOpenAI(
                base_url=url,
                api_key=settings.key or "none",
                default_query={"api-version": version} if version else None,
                default_headers={"api-key": settings.key} if version and settings.key else None,
                timeout=settings.timeout,
                max_retries=settings.retries,
                http_client=transport,
            )
        finally:
            os.environ.update(ambient)

    async def complete(self, model: str, request: dict[str, Any]) -> Completion:
        """Make one call, and raise CallError once the retries are spent."""
        status, body = await self._post(model, request)
        status = status_in(body) or status if status < 300 else status
        if status >= 300:
            cause = cause_of(status, body, has_answered=model in self._has_answered)
            # A refusal of the key tends to quote some of it.
            raise CallError(cause, "" if status == 401 else body)
        try:
            completion = Completion.model_validate_json(body)
        except ValidationError:
            raise CallError(NO_COMPLETION, body) from None
        self._has_answered.add(model)
        return completion

    def excerpt(self, said: str) -> str:
        """The start of what the endpoint sent, without any word that holds part of the key."""
        key = self.settings.key or ""
        parts = {key[start : start + _KEY_PART] for start in range(max(1, len(key) - _KEY_PART + 1))}
        words = said.split(maxsplit=_LONGEST_EXCERPT)[:_LONGEST_EXCERPT]
        text = " ".join(words)
        if key:
            pattern = "|".join(map(re.escape, parts))
            # Masks such as sk-ab***yz still show the ends.
            text = re.sub(
                r'[^\s"]+',
                lambda word: "[key]" if re.search(rf"{pattern}|\*\*\*", word[0]) else word[0],
                text.replace(key, "[key]"),
            )
        return text if len(text) <= _LONGEST_EXCERPT else f"{text[:_LONGEST_EXCERPT]}…"

    async def _post(self, model: str, request: dict[str, Any]) -> tuple[int, str]:
        import openai

        timeout, retries = self.settings.timeout, self.settings.retries
        try:
            # The client's own limit is on silence, so it would let a dripping reply run for ever.
            async with asyncio.timeout(timeout + retries * (timeout + _LONGEST_PAUSE)):
                reply = await self._client.chat.completions.with_raw_response.create(model=model, **request)
            return reply.status_code, reply.http_response.text
        except openai.APIStatusError as error:
            return error.status_code, error.response.text
        except (openai.APITimeoutError, TimeoutError):
            raise CallError(TIMED_OUT) from None
        except openai.APIConnectionError:
            raise CallError(NO_CONNECTION) from None
        except (openai.OpenAIError, ValueError):
            raise CallError(NO_COMPLETION) from None


def _cancel_on_signals() -> None:
    main = asyncio.current_task()
    assert main
    with suppress(NotImplementedError, RuntimeError):
        for stop in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
            if signal.getsignal(stop) is not signal.SIG_IGN:
                asyncio.get_running_loop().add_signal_handler(stop, main.cancel)
