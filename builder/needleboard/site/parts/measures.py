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
    # A few words under the column's title.
    gist: str | None = None

    def source(self, board: Board) -> Standing:
        """The cases that a board takes it from: the open ones, if a total on held ones would leak."""
        return board.open if self.key in METRICS and METRICS[self.key].open_only else board.headline


_INTERVAL = " The small figures are its likely range on more cases like these (a 95% interval)."
_ESTIMATE = f" {wording.ABOUT} marks an estimate: findings that cannot change its rank have no verdict."


def measures(board: Board) -> list[Measure]:
    """The ranked metric first."""
    rates = {name: _of_metric(name) for name in metrics_of(board.track.task)}
    ranked = rates.pop(board.track.metric)
    of_runs = [rates.pop(name) for name in list(rates) if not METRICS[name].needs_verdicts]
    first = [ranked, _successes(board), *_noise(board), *rates.values(), *_repeats(board)]
    return [*first, *of_runs, *_effort(board), *_details()]


def main_measures(board: Board) -> list[Measure]:
    """What a board shows beside the score until a reader asks for all: successes, noise, and cost or time."""
    figures = board.headline.figures.values()
    offered = {measure.key: measure for measure in known(measures(board), figures)}
    # Where every entry is free, its cost tells none apart.
    price = "cost" if any(own.cost_per_success for own in figures) else "time"
    return [offered[key] for key in ("successes", "noise", price) if key in offered]


def _of_metric(name: str) -> Measure:
    metric = METRICS[name]
    explanation = metric.explanation + (_INTERVAL if metric.needs_verdicts else "")
    explanation += _ESTIMATE if metric.counts_false_findings else ""
    read = partial(_rate, name=name)
    on_board = metric.shown != "detail"
    return Measure(name, metric.title, explanation, read, on_board, metric.lower_is_better, metric.gist)


def known(listed: Iterable[Measure], figures: Iterable[Figures]) -> list[Measure]:
    """The measures that at least one of these has a value for."""
    figures = list(figures)
    return [measure for measure in listed if any(map(measure.read, figures))]


def _plain(value: float | None, words: Callable[[float], str] = count, note: str = "") -> Shown | None:
    return None if value is None else Shown(value, words(value), note)


def _rate(figures: Figures, name: str) -> Shown | None:
    if not (rate := figures.rates.get(name)):
        return None
    metric, counts = METRICS[name], "{} of {}".format(*map(count, figures.fractions[name]))
    text = (wording.ABOUT if wording.is_estimate(figures, name) else "") + percent(rate.value)
    if not metric.needs_verdicts:
        return Shown(rate.value, text, counts)
    # Cases with no bug are few, and 66.7% would hide that it is 4 of 6.
    return Shown(rate.value, text, f"{counts}, {span(rate)}%" if metric.open_only else span(rate))


def _successes(board: Board) -> Measure:
    def read(figures: Figures) -> Shown:
        note = f"mean of {figures.trials.count} trials" if figures.trials else ""
        if figures.possible > figures.confirmed:
            note = wording.left_to_judge(figures)
        return Shown(figures.successes, f"{count(figures.successes)} of {figures.targets:,}", note)

    task = board.track.task
    explanation = (
        f"How many it {task.success_verb} on a first attempt, averaged over trials. "
        "Only what a judge or a check has confirmed is counted."
    )
    title = f"{wording.heading(wording.target_name(board).many)} {task.success_verb}"
    return Measure("successes", title, explanation, read)


def _noise(board: Board) -> list[Measure]:
    def read(figures: Figures) -> Shown | None:
        if figures.false is None or figures.reports_per_case is None:
            return None
        amount, reports = figures.false / figures.cases, figures.reports_per_case * figures.cases
        about = wording.ABOUT if figures.false_is_estimated else ""
        text = f"{about}{amount:,.2f} per {wording.case_name(board).one}" if amount else "none"
        note = f"{count(figures.false)} of its {counted(round(reports, 1), 'report')}"
        return Shown(amount, text, note if reports else "no reports")

    explanation = (
        "Reports that match no known bug. Someone has to read each, and some may still be real bugs."
    )
    gist = "reports that match no known bug"
    noise = Measure("noise", "Noise", explanation + _ESTIMATE, read, lower_is_better=True, gist=gist)
    return [] if board.track.task.takes_patches else [noise]


def _last(curve: dict[int, Rate]) -> Shown | None:
    if not curve:
        return None
    rate = curve[max(curve)]
    return Shown(rate.value, percent(rate.value), f"{span(rate)}, k = {max(curve)}")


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
    task, case = board.track.task, wording.case_name(board).one

    def reports_per_case(figures: Figures) -> Shown | None:
        # Most patches come with no findings, which is not worth a row.
        if task.takes_patches and not figures.reports_per_case:
            return None
        return _plain(figures.reports_per_case, "{:,.1f}".format)

    reports = Measure(
        "reports",
        f"Reports per {case}",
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
        return _plain(figures.seconds, duration, f"varies by {duration(spread)}" if spread else "")

    explanation = "The mean time of a run, with its standard deviation. Runs that crashed are left out."
    time = Measure("time", f"Time per {case}", explanation, time_per_case, lower_is_better=True)
    tokens = Measure(
        "tokens",
        f"Tokens per {case}",
        "How much text its model read and wrote in an average run. A token is part of a word.",
        lambda figures: _plain(figures.tokens_per_case, "{:,.0f}".format),
        lower_is_better=True,
    )
    return [reports, cost, time, tokens]


def _details() -> list[Measure]:
    listed: list[tuple[str, str, Callable[[Figures], Shown | None]]] = [
        (
            "Total cost",
            "What one trial on all of these cases cost.",
            lambda figures: _plain(figures.cost_usd, dollars),
        ),
        (
            "Noise that was reviewed",
            "The sample of its noise that the reviewed true-positive rate rests on.",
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
