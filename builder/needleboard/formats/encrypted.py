"""`held.age` and `held.json`: what an entry says about held cases, and the public manifest of that."""

import hmac
from collections.abc import Iterable
from hashlib import sha256
from typing import Literal

from pydantic import ConfigDict, Field

from .fields import Format, Id, Label, Model, Name, Ordinal, Recipient, Sha256

ENCRYPTED = "held.age"
MANIFEST = "held.json"


class Owner(Model):
    """The entry that encrypted results belong to. They count for nothing in any other entry."""

    submission: Id = Field(description="The entry's id.")
    organization: Name = Field(description="Its organization.")
    track: Id = Field(description="Its track.")
    edition: Ordinal = Field(description="Its edition.")
    conditions: dict[Id, Label] = Field(description="Its conditions.")


class Manifest(Model):
    """What anyone may know of an entry's encrypted results."""

    format: Format = Field(description="The version of the file formats.")
    owner: Owner = Field(description="The entry that the results belong to.")
    recipients: list[Recipient] = Field(min_length=1, description="The keys that they are encrypted to.")
    sha256: Sha256 = Field(description="The digest of `held.age`.")
    trials: Ordinal = Field(description="How many trials they have.")
    digests: dict[Id, Sha256] = Field(description="By case, the salted digest of its rows.")
    salts: dict[Id, Name] = Field({}, description="By retired case, the salt with which to check its rows.")
    was_public: bool = Field(False, description="Whether the rows were committed before they were encrypted.")

    @property
    def unopened(self) -> set[str]:
        """The cases whose rows have not been published."""
        return self.digests.keys() - self.salts.keys()


class HeldPart(Model):
    """The content of `held.age`."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    format: Format
    owner: Owner
    # Lines of results.jsonl.
    results: str
    # Patches and logs are both keyed by `content_path`.
    patches: dict[str, bytes]
    logs: dict[str, bytes] = Field({})
    salts: dict[Id, Name]


def content_path(kind: Literal["patch", "log"], content: bytes) -> str:
    """The path of a held row's patch or log. It is a digest, so the row's digest covers the file too."""
    return {"patch": "patches/{}.diff", "log": "logs/{}.txt"}[kind].format(sha256(content).hexdigest())


def rows_digest(salt: str, lines: Iterable[str]) -> str:
    """The salted digest of one case's lines of results.jsonl."""
    return hmac.new(salt.encode(), "\n".join(sorted(lines)).encode(), "sha256").hexdigest()
