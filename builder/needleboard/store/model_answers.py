"""Ask models, and keep each answer in a file as it comes, so that no call is paid for twice."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from pydantic import BaseModel

from needleboard.system.chat import Chat, Prompt
from needleboard.system.endpoint import Endpoint, Settings
from needleboard.system.endpoint_failures import CallError, Cause

from .writing.atomic import write_atomic

M = TypeVar("M", bound=BaseModel)


class Call(NamedTuple, Generic[M]):
    model: str
    prompt: Prompt
    # The tokens that the reply may use at first.
    cap: int
    # Makes the answer from the reply's JSON.
    read: Callable[[Any], M]
    file: Path


def answers_to(
    calls: Sequence[Call[M]], kind: type[M], settings: Settings, on_answer: Callable[[], None] = lambda: None
) -> list[M | Cause]:
    """Each call's answer, or why it failed. Raises DataError if every call would."""
    answers: dict[Path, M | Cause] = {}
    endpoint = Endpoint(settings)
    chat_with = cache(partial(Chat, endpoint=endpoint))

    async def ask(call: Call[M]) -> None:
        chat = chat_with(call.model)
        try:
            answers[call.file] = answer = await chat.answer(call.prompt, call.cap, call.read)
        except CallError as error:
            answers[call.file] = error.cause
            chat.note_failure(error.cause)
        else:
            chat.note_success()
            write_atomic(call.file, answer.model_dump_json())
        on_answer()

    for call in calls:
        with suppress(FileNotFoundError, ValueError):
            answers[call.file] = kind.model_validate_json(call.file.read_bytes())
            on_answer()
    endpoint.map(ask, [call for call in calls if call.file not in answers])
    return [answers[call.file] for call in calls]
