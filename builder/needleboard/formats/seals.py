"""`benchmark/seals.yaml`: public, salted digests of held truth."""

import hmac
import json

from pydantic import Field

from .fields import Id, Model, Sha256
from .truth import Truth


class Seal(Model):
    """A commitment to one case's truth."""

    round: int = Field(
        ge=1,
        description="The round of sealing. Each round seals every held case again, so that a corrected "
        "case does not stand out.",
    )
    digest: Sha256 = Field(
        description="HMAC-SHA256, keyed by the truth's salt, of the round and the truth as canonical JSON."
    )


class Seals(Model):
    """The seals of held and retired cases."""

    seals: dict[Id, Seal] = Field({}, description="By case id.")


def canonical(truth: Truth) -> str:
    """The truth as JSON that does not depend on layout, order or fields left at their defaults."""
    data = truth.model_dump(mode="json", exclude_defaults=True, exclude={"salt"}, by_alias=True)
    data["bugs"].sort(key=lambda bug: bug["id"])
    return json.dumps(data, sort_keys=True, separators=(",", ":"))


def seal(truth: Truth, round_number: int) -> Seal:
    message = f"{round_number}\n{canonical(truth)}".encode()
    return Seal(
        round=round_number, digest=hmac.new((truth.salt or "").encode(), message, "sha256").hexdigest()
    )
