"""Raise an alert when recent latency is high."""

from statistics import fmean


def moving_average(samples: list[float], window: int) -> list[float]:
    """The mean of each run of `window` samples, oldest first."""
    if window < 1:
        raise ValueError("window must be at least 1")
    averages = []
    for start in range(len(samples) - window):
        averages.append(fmean(samples[start : start + window]))
    return averages


def alert(samples: list[float], limit_ms: float, window: int = 5) -> str | None:
    averages = moving_average(samples, window)
    if not averages or averages[-1] <= limit_ms:
        return None
    return f"latency is {averages[-1]:.0f} ms over the last {window} samples"
