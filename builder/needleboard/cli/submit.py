"""The two ways to make an entry."""

from .bundle import bundle
from .run import run

__all__ = ["bundle", "run"]
