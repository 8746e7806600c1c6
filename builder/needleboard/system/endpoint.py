"""One call to the one endpoint that the user named."""

import asyncio
import os
import re
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, ValidationError

from .endpoint_failures import NO_COMPLETION, NO_CONNECTION, TIMED_OUT, CallError, cause_of, status_in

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


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    # Absent where a filter has withheld it.
    message: _Message = _Message()
    finish_reason: str | None = None


class Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: Usage | None = None


class Endpoint:
    def __init__(self, settings: Settings) -> None:
        import openai

        self.settings = settings
        self._has_answered: set[str] = set()
        url, version = settings.address
        # A redirect, or a proxy that can read plain HTTP, would take held truth to another host.
        transport = openai.DefaultAsyncHttpxClient(follow_redirects=False, trust_env=url.startswith("https:"))
        # The client would send keys, account ids and headers from OPENAI_* to whatever host is named.
        ambient = {name: os.environ.pop(name) for name in [*os.environ] if name.startswith("OPENAI_")}
        try:
            self.client = openai.AsyncOpenAI(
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
                reply = await self.client.chat.completions.with_raw_response.create(model=model, **request)
            return reply.status_code, reply.http_response.text
        except openai.APIStatusError as error:
            return error.status_code, error.response.text
        except (openai.APITimeoutError, TimeoutError):
            raise CallError(TIMED_OUT) from None
        except openai.APIConnectionError:
            raise CallError(NO_CONNECTION) from None
        except (openai.OpenAIError, ValueError):
            raise CallError(NO_COMPLETION) from None
