"""What the commands that ask models share: their options, and a bar of their calls."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any

import typer

from needleboard.formats.fields import fold
from needleboard.public.log import Log
from needleboard.system.endpoint import Address, Settings, read_address


def for_models(text: str, **settings: Any) -> Any:
    return typer.Option(help=text, rich_help_panel="Models", **settings)


@dataclass(frozen=True)
class ModelOptions:
    """Where the models are, and how hard to try them."""

    endpoint: Annotated[
        str | None,
        for_models("The API's address, which receives the truth. There is no default.", metavar="URL"),
    ] = None
    key_env: Annotated[
        str | None,
        for_models("The environment variable with its key. Default: send no key.", metavar="VARIABLE"),
    ] = None
    concurrency: Annotated[int, for_models("Calls at once.", min=1, max=256)] = 4
    retries: Annotated[int, for_models("Further tries of a failed call.", min=0, max=20)] = 3
    timeout: Annotated[float, for_models("Seconds to wait for one try.", min=0.1, max=86_400)] = 180

    def settings(self, models: int, max_tokens: int | None = None) -> Settings:
        """`models` is how many will be asked. Misuse exits with 2."""
        address, key = _address(self.endpoint, models), _key(self.key_env)
        return Settings(address, key, self.timeout, self.retries, self.concurrency, max_tokens)


def _address(endpoint: str | None, models: int) -> Address:
    address = read_address(endpoint or "")
    if address is None:
        remedy = "name the API that may see the truth, as http(s)://HOST/v1, with no key and no query but "
        raise typer.BadParameter(f"{remedy}`api-version`", param_hint="--endpoint")
    if address.names_model and models > 1:
        remedy = "one deployment would cast every vote of the panel; use the address that ends in /openai/v1"
        raise typer.BadParameter(remedy, param_hint="--endpoint")
    return address


def _key(variable: str | None) -> str | None:
    key = os.environ.get(variable, "").strip() if variable else None
    if key is not None and not (key and key.isascii() and key.isprintable()):
        # The value is not echoed, in case it is the key itself.
        raise typer.BadParameter("name an environment variable that holds the key", param_hint="--key-env")
    return key


def judge_name(given: str, option: str) -> str:
    """Of a person or a model."""
    if not 0 < len(given.strip()) <= 200 or not given.isprintable():
        raise typer.BadParameter("give a name of 1 to 200 printable characters", param_hint=option)
    return given.strip()


def model_names(given: list[str]) -> list[str]:
    """Each once, in whatever letter case it is repeated."""
    return list({fold(name): judge_name(name, "--model") for name in given}.values())


@contextmanager
def progress_of_calls(calls: int, log: Log) -> Iterator[Callable[[], None]]:
    """Gives the function to call after each. Their number is shown only where held cases may be counted."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    hidden = not (calls and sys.stderr.isatty() and log.is_complete)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), disable=hidden) as progress:
        task = progress.add_task("Calls", total=calls)
        yield lambda: progress.advance(task)
