"""What the commands that ask models share: their options, and a bar of their calls."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

import typer

from needleboard.formats.fields import fold
from needleboard.system.endpoint import Address, Settings, read_address
from needleboard.system.model_variables import (
    EFFORT_VARIABLE,
    ENDPOINT_VARIABLE,
    KEY_VARIABLE,
    MODEL_VARIABLE,
    whole_environment,
)

from .options import panel_option

for_models = partial(panel_option, "Models")


Models = Annotated[
    list[str] | None, for_models(f"A model to ask; repeat it for a panel. Default: {MODEL_VARIABLE}.", "NAME")
]


@dataclass(frozen=True)
class ModelOptions:
    """Where the models are, and how hard to try them."""

    endpoint: Annotated[
        str | None,
        for_models(f"The API's address, which receives the truth. Default: {ENDPOINT_VARIABLE}.", "URL"),
    ] = None
    key_env: Annotated[
        str | None, for_models(f"The environment variable with its key. Default: {KEY_VARIABLE}.", "VARIABLE")
    ] = None
    reasoning_effort: Annotated[
        str | None, for_models(f"Such as `low`. Default: {EFFORT_VARIABLE}, or the model's own.", "LEVEL")
    ] = None
    concurrency: Annotated[int, for_models("Calls at once.", min=1, max=256)] = 32
    retries: Annotated[int, for_models("Further tries of a failed call.", min=0, max=20)] = 3
    timeout: Annotated[float, for_models("Seconds to wait for one try.", min=0.1, max=86_400)] = 600

    def settings(self, models: int, max_tokens: int | None = None) -> Settings:
        """The settings for calling the endpoint. `models` is how many will be asked. Misuse exits with 2."""
        usual = _variable(ENDPOINT_VARIABLE)
        address = _address(self.endpoint or usual, models)
        # The usual key goes only to the endpoint that is set with it. Another endpoint needs --key-env.
        has_key = _variable(KEY_VARIABLE) and (not usual or read_address(usual) == address)
        key = _key(self.key_env or (KEY_VARIABLE if has_key else None))
        effort = (self.reasoning_effort or _variable(EFFORT_VARIABLE)).lower() or None
        return Settings(address, key, self.timeout, self.retries, self.concurrency, max_tokens, effort)


def _variable(name: str) -> str:
    return whole_environment().get(name, "").strip()


def _address(endpoint: str, models: int) -> Address:
    address, hint = read_address(endpoint), f"--endpoint or {ENDPOINT_VARIABLE}"
    if address is None:
        remedy = "name the API that may see the truth, as http(s)://HOST/v1, with no key and no query but "
        raise typer.BadParameter(f"{remedy}`api-version`", param_hint=hint)
    if address.names_model and models > 1:
        remedy = "one deployment would cast every vote of the panel; use the address that ends in /openai/v1"
        raise typer.BadParameter(remedy, param_hint=hint)
    return address


def _key(variable: str | None) -> str | None:
    key = _variable(variable) if variable else None
    if key is not None and not (key and key.isascii() and key.isprintable()):
        # The value is not echoed, in case it is the key itself.
        remedy = "name an environment variable that holds the key, and nothing else"
        raise typer.BadParameter(remedy, param_hint=f"--key-env or {KEY_VARIABLE}")
    return key


def judge_name(given: str, option: str) -> str:
    """Check the name of a person or a model, and return it without spaces around it."""
    if not 0 < len(given.strip()) <= 200 or not given.isprintable():
        raise typer.BadParameter("give a name of 1 to 200 printable characters", param_hint=option)
    return given.strip()


def model_names(given: list[str] | None) -> list[str]:
    """The models that were given or else set in the environment, without repeats in any letter case."""
    listed = given or filter(str.strip, _variable(MODEL_VARIABLE).split(","))
    names = [judge_name(name, f"--model or {MODEL_VARIABLE}") for name in listed]
    return list({fold(name): name for name in names}.values())
