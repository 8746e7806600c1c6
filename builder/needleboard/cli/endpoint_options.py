"""The endpoint that `--endpoint` and `--key-env` name."""

import os

import typer

from needleboard.system.endpoint import Address, Settings, read_address


def endpoint_settings(
    endpoint: str | None,
    key_env: str | None,
    models: int = 1,
    timeout: float = 180,
    retries: int = 3,
    concurrency: int = 4,
    max_tokens: int | None = None,
) -> Settings:
    """`models` is how many will be asked. Misuse exits with 2."""
    return Settings(_address(endpoint, models), _key(key_env), timeout, retries, concurrency, max_tokens)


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
