"""Every figure that a table can show of an entry, with the words that explain it."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from needleboard.formats.text import counted
from needleboard.public import wording
from needleboard.public.model import METRICS, Board, Figures, Rate, Standing, metrics_of
from needleboard.public.wording import count, dollars, duration, percent, span


class Shown(NamedTuple):
    """A figure: its value for sorting, its text and a smaller note."""

    value: float
    text: str
    note: str = ""


class Measure(NamedTuple):
    """A column of a board, or a row of an entry's page."""

    key: str
    title: str
    explanation: str
    read: Callable[[Figures], Shown | None]
    # False for details that only an entry's page has room for.
    on_board: bool = True
    lower_is_better: bool = False

    def source(self, board: Board) -> Standing:
        """Where a board takes it from: what held cases must not tell comes from the open ones."""
        return board.open if self.key in METRICS and METRICS[self.key].open_only else board.headline


_INTERVAL = " The small figures are its 95% interval."
_ESTIMATE = f" {wording.ABOUT} marks an estimate: findings that cannot change its rank have no verdict."


def measures(board: Board) -> list[Measure]:
    """The ranked metric first."""
    rates = {name: _of_metric(name) for name in metrics_of(board.track.task)}
    ranked = rates.pop(board.track.metric)
    of_runs = [rates.pop(name) for name in list(rates) if not METRICS[name].needs_verdicts]
    first = [ranked, _successes(board), *rates.values(), *_repeats(board)]
    return [*first, *of_runs, *_effort(board), *_details()]


def _of_metric(name: str) -> Measure:
    metric = METRICS[name]
    explanation = metric.explanation + _INTERVAL + (_ESTIMATE if metric.counts_false_findings else "")
    read = partial(_rate, name=name)
    return Measure(name, metric.title, explanation, read, metric.shown != "detail", metric.lower_is_better)


def known(listed: Iterable[Measure], figures: Iterable[Figures]) -> list[Measure]:
    """The measures that at least one of these has a value for."""
    figures = list(figures)
    return [measure for measure in listed if any(map(measure.read, figures))]


def _shown(rate: Rate | None, note: str = "") -> Shown | None:
    return Shown(rate.value, percent(rate.value), span(rate) + note) if rate else None


def _plain(value: float | None, words: Callable[[float], str] = count, note: str = "") -> Shown | None:
    return None if value is None else Shown(value, words(value), note)


def _rate(figures: Figures, name: str) -> Shown | None:
    if not METRICS[name].needs_verdicts and (rate := figures.rates.get(name)):
        return Shown(rate.value, percent(rate.value), "{} of {}".format(*map(count, figures.fractions[name])))
    shown = _shown(figures.rates.get(name))
    return (
        shown._replace(text=wording.ABOUT + shown.text)
        if shown and wording.is_estimate(figures, name)
        else shown
    )


def _successes(board: Board) -> Measure:
    def read(figures: Figures) -> Shown:
        note = wording.left_to_judge(figures) if figures.possible > figures.confirmed else ""
        return Shown(figures.successes, f"{count(figures.successes)} of {figures.targets:,}", note)

    task = board.track.task
    explanation = (
        f"How many {task.target_noun}s it {task.success_verb} on a first attempt, averaged over trials. "
        "Only what a judge or a check has confirmed is counted."
    )
    return Measure("successes", task.success_verb.capitalize(), explanation, read)


def _last(curve: dict[int, Rate]) -> Shown | None:
    return _shown(curve[max(curve)], f", k = {max(curve)}") if curve else None


def _repeats(board: Board) -> list[Measure]:
    share = f"The share of {board.track.task.target_noun}s {board.track.task.success_verb}"
    trials = f"{share} in at least one of k independent trials. Only comparable at the same k."
    attempts = f"{share} within k attempts, with feedback between them. Only comparable at the same k."
    return [
        Measure(
            "pass_at",
            "pass@k",
            trials,
            lambda figures: _last(figures.trials.pass_at if figures.trials else {}),
        ),
        Measure("by_attempt", "By attempt k", attempts, lambda figures: _last(figures.by_attempt)),
    ]


def _effort(board: Board) -> list[Measure]:
    task = board.track.task

    def reports_per_case(figures: Figures) -> Shown | None:
        # Most patches come with no findings, which is not worth a row.
        if task.takes_patches and not figures.reports_per_case:
            return None
        return _plain(figures.reports_per_case, "{:,.1f}".format)

    reports = Measure(
        "reports",
        "Reports per case",
        "How many findings a reader has to go through on an average case.",
        reports_per_case,
        on_board=not task.takes_patches,
        lower_is_better=True,
    )
    cost = Measure(
        "cost",
        task.cost_title,
        "Its whole cost, failed runs included, divided by its successes. Unknown if any run gave no cost.",
        lambda figures: _plain(figures.cost_per_success, dollars),
        lower_is_better=True,
    )

    def time_per_case(figures: Figures) -> Shown | None:
        spread = figures.seconds_deviation
        return _plain(figures.seconds, duration, f"± {duration(spread)}" if spread else "")

    explanation = "The mean time of a run, with its standard deviation. Runs that crashed are left out."
    time = Measure("time", "Time per case", explanation, time_per_case, lower_is_better=True)
    return [reports, cost, time]


def _details() -> list[Measure]:
    listed: list[tuple[str, str, Callable[[Figures], Shown | None]]] = [
        (
            "Total cost",
            "What one trial on all of these cases cost.",
            lambda figures: _plain(figures.cost_usd, dollars),
        ),
        (
            "Unmatched findings",
            "Distinct findings that match no known bug. Some may be real.",
            lambda figures: _plain(figures.false) if figures.reports_per_case else None,
        ),
        (
            "Of those, reviewed",
            "The sample of unmatched findings that the reviewed true-positive rate rests on.",
            lambda figures: _plain(figures.sampled) if "true_positive_rate" in figures.rates else None,
        ),
        (
            "Awaiting a verdict",
            "Open questions that can change its ranked figure.",
            lambda figures: _plain(figures.pending or None),
        ),
        (
            "Left to the matcher",
            "Findings that only the built-in matcher has looked at.",
            lambda figures: _plain(figures.unjudged or None),
        ),
        (
            "Review quality",
            "A judge's mean grade for its reviews, from 0 to 4.",
            lambda figures: _plain(figures.quality, "{:.1f} of 4".format),
        ),
        (
            "Patch size",
            "Lines that its resolving patches change, per line of the human fix.",
            lambda figures: _plain(figures.patch_size_ratio, "{:.2f}×".format),
        ),
        (
            "Files outside the fix",
            "Files that a resolving patch touches and the human fix does not, on average.",
            lambda figures: _plain(figures.files_outside, lambda files: counted(round(files, 1), "file")),
        ),
    ]
    return [Measure(title, title, explanation, read, on_board=False) for title, explanation, read in listed]
