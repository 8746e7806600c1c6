"""Figures and names in words, the same on pages, in terminals and in job summaries."""

import datetime
import math

from needleboard.formats.benchmark import Noun
from needleboard.formats.text import counted, digits

from .model import METRICS, Board, Figures, Rate

UNKNOWN = "–"
ABOUT = "≈"
_CASE, _BUG = Noun(one="case", many="cases"), Noun(one="bug", many="bugs")
_HALF_A_CENT = 0.005


def rounded(share: float, places: int) -> int:
    """0.2125 to 3 places gives 213. A half goes away from zero, as in `rounded` in assets/parts.js."""
    # Slightly more than a half, because binary arithmetic can leave an exact half just short.
    units = int(abs(share) * 10**places + 0.5000001)
    return -units if share < 0 else units


def in_points(share: float, decimals: int = 0) -> str:
    """A share in percentage points. Every share that is shown is rounded here."""
    return f"{rounded(share, decimals + 2) / 10**decimals:.{decimals}f}"


def percent(share: float | None) -> str:
    return UNKNOWN if share is None else f"{in_points(share, 1)}%"


def with_interval(rate: Rate | None) -> str:
    return UNKNOWN if rate is None else f"{percent(rate.value)} ({span(rate)})"


def is_estimate(figures: Figures, metric: str) -> bool:
    if metric not in figures.rates:
        return metric in figures.estimates
    inputs = METRICS[metric].inputs
    return ("false" in inputs and figures.false_is_estimated) or (
        "alarm" in inputs and figures.alarms_are_estimated
    )


def figure(figures: Figures, metric: str) -> str:
    rate = figures.rates.get(metric)
    text = with_interval(rate) if rate else percent(figures.value(metric))
    return ABOUT + text if is_estimate(figures, metric) else text


def confirmed(figures: Figures) -> str:
    return f"{count(figures.confirmed)} of {figures.targets:,} confirmed"


def left_to_judge(figures: Figures) -> str:
    """What a provisional entry waits for. If it can gain no bug, that is verdicts on its other findings."""
    left = round(figures.possible - figures.confirmed, 9)
    # Only held cases have no count of what is pending.
    bound = "up to " if figures.pending is None else ""
    return f"{bound}{count(left)} left to judge" if left else "verdicts pending"


def progress(figures: Figures) -> str:
    return f"{confirmed(figures)}, {left_to_judge(figures)}"


def count(number: float | None) -> str:
    return UNKNOWN if number is None else digits(number)


def dollars(amount: float | None) -> str:
    """In whole cents. An amount that would round to $0.00 is shown to its first digit, as in $0.004."""
    if amount is None:
        return UNKNOWN
    places = -math.floor(math.log10(amount)) if 0 < amount < _HALF_A_CENT else 2
    return f"${amount:,.{places}f}"


def rank(rank_range: tuple[int, int] | list[int] | None) -> str:
    return "–".join(map(str, dict.fromkeys(rank_range))) if rank_range else UNKNOWN


def case_name(board: Board) -> Noun:
    return board.track.case_noun or _CASE


def target_name(board: Board) -> Noun:
    """What a tool succeeds on: it finds a bug, but fixes a whole case."""
    return case_name(board) if board.track.task.takes_patches else _BUG


def cases(number: float, board: Board, basis: str = "") -> str:
    """Such as "63 held modules"."""
    return _counted(number, case_name(board), board, basis)


def targets(number: float, board: Board, basis: str = "") -> str:
    return _counted(number, target_name(board), board, basis)


def _counted(number: float, noun: Noun, board: Board, basis: str) -> str:
    """`basis` is "held" or "open", and is said only on a board that has both."""
    kind = f"{basis} " if basis and board.held_cases else ""
    return counted(number, kind + noun.one, kind + noun.many)


def noise(figures: Figures, board: Board) -> str | None:
    """Such as "About 4 reports per pull request, of which half match no known bug"."""
    if board.track.task.takes_patches or not figures.reports_per_case or figures.false is None:
        return None
    reports = round(figures.reports_per_case * figures.cases, 1)
    if figures.reports_per_case < 1:
        amount = f"{counted(reports, 'report')} in all"
        some = ("about " if figures.false_is_estimated else "") + count(figures.false)
    else:
        amount = f"About {counted(round(figures.reports_per_case), 'report')} per {case_name(board).one}"
        tenths = rounded(figures.false / reports, 1)
        words = {0: "a few", 5: "half", 10: "all" if round(figures.false, 1) == reports else "nearly all"}
        some = words.get(tenths, f"{tenths} in 10")
    if not figures.false:
        return f"{amount}, with no noise"
    return f"{amount}, of which {some} {'matches' if some == '1' else 'match'} no known bug"


def target_noun(board: Board) -> str:
    return board.track.task.target_noun


def success_verb(board: Board) -> str:
    return board.track.task.success_verb


def span(rate: Rate) -> str:
    """An interval in whole percentage points."""
    return f"{in_points(rate.low)}–{in_points(rate.high)}"


def points(difference: float, decimals: int = 1) -> str:
    """A difference between two rates, with its sign."""
    size = in_points(abs(difference), decimals)
    return size if float(size) == 0 else ("+" if difference > 0 else "−") + size


def duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    if seconds < 120:
        return f"{seconds:.{2 if seconds < 1 else 1 if seconds < 10 else 0}f} s"
    return f"{seconds / 60:.1f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"


def day(date: datetime.date | None) -> str:
    return date.isoformat() if date else "Not stated"


def month(date: datetime.date) -> str:
    return date.strftime("%B %Y")


def heading(name: str) -> str:
    """An id, such as `domain_knowledge`, as words."""
    return name[:1].upper() + name[1:].replace("_", " ")


def in_sentence(title: str) -> str:
    """A metric's title inside a sentence."""
    return title if title[1:2] in "1-" else title.lower()


def shorten(text: str | None, length: int) -> str:
    """The start of a text, on one line."""
    line = " ".join((text or "")[: length * 2].split())
    return line if len(line) <= length else line[: max(length - 1, 0)].rstrip() + "…"
