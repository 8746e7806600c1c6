"""How much room text needs in an image, where nothing wraps or clips it."""

from unicodedata import east_asian_width

from needleboard.public.wording import shorten

_NARROW, _WIDE = frozenset("fijlrtI .,:;!|'-()[]/"), frozenset("mwMW@%&#+=<>^~…")


def width(text: str, size: float) -> float:
    """In pixels, erring high: a chart is drawn in the reader's own font, which may be a broad one."""
    return size * sum(map(_ems, text))


def fitted(text: str, size: float, room: float) -> str:
    """The text, cut short if it is wider than `room`."""
    most = min(len(text), int(room / width("i", size)))
    shorter = (shorten(text, length) for length in range(most, 1, -1))
    return next((cut for cut in shorter if width(cut, size) <= room), text[:1])


def _ems(sign: str) -> float:
    if sign in _NARROW:
        return 0.4
    if sign in _WIDE:
        return 1
    if sign.isascii():
        return 0.78 if sign.isupper() else 0.63
    return 1.3 if east_asian_width(sign) in "WF" else 1
