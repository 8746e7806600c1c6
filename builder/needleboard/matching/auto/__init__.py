"""The built-in matcher, `auto`: shortlists pairs of a finding and a bug, and guesses which match."""

from .assessing import assess
from .model import Assessment, KnownBug, Span

# Raise this whenever a change here can alter `listed` or `accepted`.
VERSION = 1

__all__ = ["VERSION", "Assessment", "KnownBug", "Span", "assess"]
