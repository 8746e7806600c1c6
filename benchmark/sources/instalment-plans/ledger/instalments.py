"""Pay an invoice in equal instalments, four weeks apart."""

from datetime import date, timedelta

GAP = timedelta(weeks=4)


def amounts(cents: int, count: int) -> list[int]:
    if count < 1:
        raise ValueError("a plan needs an instalment")
    share, rest = divmod(cents, count)
    return [share + (number < rest) for number in range(count)]


def plan(cents: int, count: int, agreed: date) -> list[tuple[date, int]]:
    """The first instalment is due four weeks after the plan is agreed."""
    dates = [agreed + GAP * number for number in range(1, count)]
    return list(zip(dates, amounts(cents, count)))
