"""The maintainers' keys, and files encrypted to them with age."""

import gzip
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from needleboard.formats import limits
from needleboard.formats.problems import refusal
from needleboard.store.parsing.files import read_text

KEY_FILE = "key.txt"
HEADER = b"age-encryption.org/v1\n"
# The `wbits` with which zlib reads gzip.
_GZIP_FORMAT = 16 + zlib.MAX_WBITS


def read_keys(folder: Path) -> dict[str, Any]:
    """The secret keys in a held folder, by their public keys. The file is as `age-keygen` writes it."""
    from pyrage import IdentityError, x25519

    path, keys = folder / KEY_FILE, {}
    for number, line in enumerate(read_text(path, limits.MIB).splitlines() if path.exists() else (), 1):
        if text := line.partition("#")[0].strip():
            try:
                key = x25519.Identity.from_str(text.upper())
            except IdentityError:
                remedy = "keep only lines that start with AGE-SECRET-KEY-1, and comments"
                raise refusal(path, "this is not an age secret key", remedy, number) from None
            keys[str(key.to_public())] = key
    return keys


def new_key() -> tuple[str, str]:
    """A public key, and the lines of `key.txt` for its secret."""
    from pyrage import x25519

    key = x25519.Identity.generate()
    return str(key.to_public()), f"# public key: {key.to_public()}\n{key}\n"


def encrypt(content: bytes, recipients: Collection[str], least_size: int) -> bytes:
    """Encrypt content after compressing it and padding it to a power of two, so that its size says little."""
    import pyrage

    packed = gzip.compress(content, mtime=0)
    size = 1 << (max(len(packed), least_size) - 1).bit_length()
    try:
        keys = [pyrage.x25519.Recipient.from_str(recipient) for recipient in recipients]
    except pyrage.RecipientError:
        remedy = "copy it again from its `key.txt`"
        raise refusal("benchmark.yaml", "a key has a typing mistake", remedy, field="recipients") from None
    encrypted: bytes = pyrage.encrypt(
        packed.ljust(min(size, limits.DATA_FILE_BYTES - limits.MIB), b"\0"), keys
    )
    return encrypted


def decrypt(encrypted: bytes, keys: Collection[Any]) -> bytes | None:
    """The content, or None if this is not something that `encrypt` made for one of these keys."""
    import pyrage

    if b"\n--- " not in encrypted[: limits.AGE_HEADER_BYTES]:
        return None
    try:
        stream = zlib.decompressobj(_GZIP_FORMAT)
        content = stream.decompress(pyrage.decrypt(encrypted, list(keys)), limits.BUNDLE_BYTES)
    except (pyrage.DecryptError, OSError, zlib.error):
        return None
    return content if stream.eof else None
