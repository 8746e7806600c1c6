"""How long a worker waits before it tries again."""

import random

FIRST_SECONDS = 0.5
LONGEST_SECONDS = 60.0


def ceiling(failures: int) -> float:
    return min(FIRST_SECONDS * 2 ** min(failures, 16), LONGEST_SECONDS)


def wait_seconds(failures: int) -> float:
    """Workers that failed together should not all come back together."""
    longest = ceiling(failures)
    return random.uniform(longest / 2, longest)


def longest_total(tries: int) -> float:
    return sum(ceiling(failures) for failures in range(tries))
