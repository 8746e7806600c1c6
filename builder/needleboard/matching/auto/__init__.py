"""The built-in matcher, `auto`: shortlists pairs of a finding and a bug, and estimates the pending ones."""

from .assessing import assess
from .estimating import estimate
from .model import Assessment, KnownBug, Span

# Raise this whenever a change here can alter `listed` or `accepted`.
VERSION = 1

__all__ = ["VERSION", "Assessment", "KnownBug", "Span", "assess", "estimate"]
