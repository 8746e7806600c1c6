"""Why a call failed, told from what the endpoint sent."""

import json
import re
from typing import Any, NamedTuple


class Cause(NamedTuple):
    """Why a call failed. `text` is stored and logged, so it holds none of the endpoint's words."""

    text: str
    # A cause has a remedy only if every call would fail alike. Such a cause stops the run.
    remedy: str | None = None
    # Whether the fault is in the request's form, so that a plainer one may pass.
    of_form: bool = False


FLAGGED = Cause("the endpoint's moderation flagged the text")
REFUSED = Cause("the model refused to answer")
TOO_LONG = Cause("the prompt is too long for the model's context")
TRUNCATED = Cause("the endpoint dropped part of the prompt, as the model's context is too small")
CUT_OFF = Cause("the reply was cut off by --max-tokens or by the model's own limit")
NO_CREDIT = Cause("the account is out of credit", "add credit, then run the command again")
OLD_CAP = Cause("the endpoint does not take `max_tokens`")
TIMED_OUT = Cause("the endpoint did not answer in time")
NO_CONNECTION = Cause("the connection to the endpoint failed")
NO_COMPLETION = Cause("the reply was not a chat completion")
NOT_AS_ASKED = Cause("the reply was not the JSON that was asked for")

# These causes lie in the text that was sent, so they say nothing about the next call.
OF_INPUT = (FLAGGED, REFUSED, TOO_LONG, TRUNCATED)

_REMEDIES = {
    401: "put the endpoint's key in NEEDLEBOARD_MODEL_KEY, or in a variable that --key-env names",
    403: "check that the key may use this model",
    404: "check the model's name, and that the endpoint is the address before /chat/completions",
}
_FLAGGED = re.compile(r"moderation|flagged|content[_ ](filter|policy|management)", re.I)
_TOO_LONG = re.compile(
    r"context[_ ](length|size|window)|is too (long|large)|request too large|maximum number of tokens", re.I
)
_NO_CREDIT = re.compile(r"insufficient_quota|billing_hard_limit|credit balance is too low", re.I)
_OLD_CAP = re.compile(r"use \W?max_completion_tokens", re.I)
_OF_SCHEMA = re.compile(r"response_format|schema|grammar", re.I)


class CallError(Exception):
    """A call that gave no answers. `said` is what the endpoint sent instead, which may be held truth."""

    def __init__(self, cause: Cause, said: str = "") -> None:
        super().__init__(cause.text)
        self.cause, self.said = cause, said


def cause_of(status: int, body: str, *, has_answered: bool) -> Cause:
    """Why a call failed, from its status and its body, since endpoints agree on few statuses."""
    answered = f"the endpoint answered with status {status}"
    error = _error_in(body)
    if 300 <= status < 400:
        return Cause(f"{answered}, a redirect, which is never followed", "name the final address")
    if status in (400, 403, 422) and _FLAGGED.search(body):
        return FLAGGED
    # Only the error's own fields are searched: a vendor's text quoted in the body must not stop the run.
    if status == 402 or any(_NO_CREDIT.search(str(error.get(part))) for part in ("code", "type", "message")):
        return NO_CREDIT
    # A key that has worked is not the cause: a firewall refuses single inputs this way.
    if status in _REMEDIES and not (status == 403 and has_answered):
        return Cause(answered, _REMEDIES[status])
    if error.get("param") == "model" or error.get("code") == "model_not_found":
        return Cause(answered, "name a model that it serves")
    if status in (400, 422) and "reasoning_effort" in (
        error.get("param"),
        *str(error.get("message")).split(),
    ):
        return Cause(answered, "name a reasoning effort that the model has, or none")
    if _OLD_CAP.search(body):
        return OLD_CAP
    if status == 413 or _TOO_LONG.search(body):
        return TOO_LONG
    # Gemini refuses a schema without saying so.
    return Cause(answered, of_form=status in (400, 422) or bool(_OF_SCHEMA.search(body)))


def status_in(body: str) -> int | None:
    """The status inside an error's body. OpenRouter sends a late error under status 200."""
    code = _error_in(body).get("code")
    return code if isinstance(code, int) and 400 <= code < 600 else None


def _error_in(body: str) -> dict[str, Any]:
    try:
        error = json.loads(body)["error"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return {}
    return error if isinstance(error, dict) else {"message": error}
