"""Counts in words, for pages and terminals alike."""


def counted(number: float, noun: str, plural: str | None = None) -> str:
    return f"{digits(number)} {noun if number == 1 else plural or noun + 's'}"


def digits(number: float) -> str:
    """A mean over trials can make a count fractional."""
    return f"{number:,.1f}".removesuffix(".0")
