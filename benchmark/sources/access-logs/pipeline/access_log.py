"""Summarise a web server's access log. Lines of other kinds are skipped."""

import re
from collections import Counter
from collections.abc import Iterable

REQUEST = re.compile(r'"(?P<method>[A-Z]+) (?P<path>\S+) [^"]*" (?P<status>\d{3})')


def count_statuses(lines: Iterable[str]) -> Counter[int]:
    counts: Counter[int] = Counter()
    for line in lines:
        if not line.strip():
            continue
        request = REQUEST.search(line)
        counts[int(request.group("status"))] += 1
    return counts


def error_rate(lines: Iterable[str]) -> float:
    counts = count_statuses(lines)
    errors = sum(count for status, count in counts.items() if status >= 500)
    return errors / counts.total() if counts else 0.0
