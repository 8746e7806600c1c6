"""Dates as people type them."""

import re
from datetime import date, datetime

_LAYOUTS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %m %Y", "%m %d %Y")


def readings(text: str) -> list[date]:
    """Every date that the text could mean: none, one, or two for the likes of 01/02/2027."""
    day = re.sub(r"[T ]\d\d?:\d\d.*$", "", text.strip()[:80])
    if re.fullmatch(r"\d{8}", day):
        day = f"{day[:4]} {day[4:6]} {day[6:]}"
    words = " ".join(re.findall(r"\d+|[^\W\d]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", day)))
    found = set()
    for layout in _LAYOUTS:
        try:
            found.add(datetime.strptime(words, layout).date())
        except ValueError:
            continue
    return sorted(found)
