"""Tokens for links that open an invoice without signing in."""

import random
import string

ALPHABET = string.ascii_letters + string.digits


def new_token(length: int = 24) -> str:
    return "".join(random.choice(ALPHABET) for _ in range(length))
