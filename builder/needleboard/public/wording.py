"""Figures in words, the same on pages, in terminals and in job summaries."""

from needleboard.formats.text import digits
from needleboard.public.model import Figures, Rate

UNKNOWN = "–"
ABOUT = "≈"
# The rates that count false findings.
ESTIMATED = ("precision", "f1")


def percent(share: float | None) -> str:
    return UNKNOWN if share is None else f"{share * 100:.1f}%"


def with_interval(rate: Rate | None) -> str:
    return UNKNOWN if rate is None else f"{percent(rate.value)} ({rate.low * 100:.0f}–{rate.high * 100:.0f})"


def is_estimate(figures: Figures, metric: str) -> bool:
    return figures.false_is_estimated and metric in ESTIMATED and metric in figures.rates


def figure(figures: Figures, metric: str) -> str:
    return ABOUT * is_estimate(figures, metric) + with_interval(figures.rates.get(metric))


def count(number: float | None) -> str:
    return UNKNOWN if number is None else digits(number)


def dollars(amount: float | None) -> str:
    return UNKNOWN if amount is None else f"${amount:,.{2 if amount >= 0.1 or amount == 0 else 4}f}"


def rank(rank_range: tuple[int, int] | list[int] | None) -> str:
    return "–".join(map(str, dict.fromkeys(rank_range))) if rank_range else UNKNOWN
