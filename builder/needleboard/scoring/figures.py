"""Each entry's figures on one set of cases."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from needleboard.formats.metrics import METRICS, metrics_of
from needleboard.formats.revision import Rate
from needleboard.matching.arrays import Floats, Ints

from .outcomes import STATUSES
from .stats.intervals import pass_at_k, rate_intervals
from .table import OutcomeTable

_FAILURES = STATUSES[1:]
# The columns that are shown as a mean over the runs for which they are known.
_AVERAGED = ("seconds", "tokens", "quality", "files_outside")


@dataclass(frozen=True)
class Trials:
    """How an entry varies between independent repeats."""

    count: int
    pass_at: dict[int, Rate]
    # The rest is published for open cases only. Of the share of targets that one trial succeeds on:
    deviation: float | None = None
    lowest: float | None = None
    highest: float | None = None
    every_time: int | None = None
    only_once: int | None = None


@dataclass(frozen=True)
class Figures:
    """Counts are of the first attempt, averaged over trials. Unknown is None, or absent from `rates`."""

    cases: int
    answered: float | None
    # Runs that were not answered, by status.
    failures: dict[str, float]
    # Bugs on a find track, fixable cases on a fix track.
    targets: int
    # What is confirmed. A preview adds the matcher's estimate of what is pending.
    successes: float
    confirmed: float
    # The most that it could still reach. On held cases that is every target until it is settled, since
    # the true number would give away how many bugs are in the cases that it reported on.
    possible: float
    false: float | None
    # Questions that can change the ranked figure, and other findings that await a verdict. Not given
    # for held cases, where a bundle could be weighted so that these counts spell out each case's answer.
    pending: int | None
    unjudged: int | None
    # Whether the matcher, and no judge, decided some of `false`. Rates that count it are then marked ≈.
    false_is_estimated: bool
    # Whether some of those findings are on clean cases, where they decide what is an alarm.
    alarms_are_estimated: bool
    # A provisional entry has no rate but its coverage. In a preview it has estimates instead.
    rates: dict[str, Rate]
    estimates: dict[str, float]
    # The numerator and the denominator of each rate, as in "4 of 6".
    fractions: dict[str, tuple[float, float]]
    reports_per_case: float | None
    # How many unmatched findings the true-positive rate rests on.
    sampled: int
    # What one trial cost with all its attempts, and that divided by the successes of any attempt.
    cost_usd: float | None
    cost_per_success: float | None
    seconds: float | None
    seconds_deviation: float | None
    # Input plus output, over the first attempts that state them.
    tokens_per_case: float | None
    trials: Trials | None
    by_attempt: dict[int, Rate]
    # The rest is given for open cases only. Bugs by detection grade, 0 to 3:
    detection: tuple[float, float, float, float] | None
    quality: float | None
    # Over its resolving patches: lines changed per line of the human fix, and files outside that fix.
    patch_size_ratio: float | None
    files_outside: float | None

    def value(self, metric: str) -> float | None:
        return self.rates[metric].value if metric in self.rates else self.estimates.get(metric)


def rates(numerators: Floats, denominators: Floats) -> list[Rate | None]:
    """One rate per row."""
    tops, bottoms = numerators.sum(axis=1).tolist(), denominators.sum(axis=1).tolist()
    if not any(bottoms):
        return [None] * len(tops)
    intervals = rate_intervals(np.minimum(numerators, denominators), denominators).tolist()
    return [
        Rate(tidy(top / bottom), tidy(low), tidy(high)) if bottom else None
        for top, bottom, (low, high) in zip(tops, bottoms, intervals, strict=True)
    ]


def tidy(number: float) -> float:
    """Round to 12 places, so that the order of a sum cannot show, and write 3.0 as 3."""
    rounded = round(float(number), 12)
    return int(rounded) if rounded.is_integer() else rounded


def figures(table: OutcomeTable, *, held: bool) -> dict[str, Figures]:
    """By submission id."""
    by_metric, sums = {}, {}
    for name, metric in metrics_of(table.track.task).items():
        if not (held and metric.open_only):
            top, bottom = table.fraction(metric)
            by_metric[name], sums[name] = rates(top, bottom), (top.sum(axis=1), bottom.sum(axis=1))
    totals = {name: np.nan_to_num(by_entry).tolist() for name, by_entry in _totals(table).items()}
    by_entry = {}
    for entry, (bundle, first_success) in enumerate(zip(table.entries, _first_successes(table), strict=True)):
        total = {name: listed[entry] for name, listed in totals.items()}
        own_rates = {name: rate for name, listed in by_metric.items() if (rate := listed[entry])}
        fractions = {name: (tidy(sums[name][0][entry]), tidy(sums[name][1][entry])) for name in own_rates}
        found = replace(
            _figures(table, entry, total, first_success, held), rates=own_rates, fractions=fractions
        )
        by_entry[bundle.id] = found if table.settled[entry] else _provisional(found, table.preview)
    return by_entry


def _totals(table: OutcomeTable) -> dict[str, Floats]:
    """The table's own totals, and those of columns that follow from its columns."""
    columns = table.columns
    further = {
        "successes": table.succeeded,
        "confirmed": table.confirmed,
        "possible": table.possible,
        "seconds_squared": columns["seconds"] ** 2,
        "alarm_is_estimated": columns["clean"] & columns["false_is_estimated"],
        **{status: columns["status"] == STATUSES.index(status) for status in _FAILURES},
        **{f"{name}_known": ~np.isnan(columns[name]) for name in _AVERAGED if name in columns},
    }
    # Unlike every other figure, the cost includes later attempts.
    costs = {"cost_usd": columns["cost_usd"], "cost_unknown": np.isnan(columns["cost_usd"]) & columns["runs"]}
    return (
        table.totals
        | {name: table.total(column) for name, column in further.items()}
        | {name: table.total(column, every_attempt=True) for name, column in costs.items()}
    )


def _first_successes(table: OutcomeTable) -> list[Ints]:
    """For each entry, [trials, targets]: the first attempt that succeeded, or 0 if none did."""
    entry, trial, target, attempt = (
        table.columns[name][table.confirmed] for name in ("entry", "trial", "target_number", "attempt")
    )
    starts, never = np.append(0, table.trials.cumsum()), np.iinfo(np.int64).max
    earliest = np.full((starts[-1], len(table.targets)), never)
    np.minimum.at(earliest, (starts[entry] + trial - 1, target), attempt)
    earliest[earliest == never] = 0
    return [earliest[start:end] for start, end in pairwise(starts)]


def _provisional(found: Figures, preview: bool) -> Figures:
    """Without the figures that pending verdicts will change."""
    certain = {name: rate for name, rate in found.rates.items() if not METRICS[name].needs_verdicts}
    return replace(
        found,
        rates=certain,
        fractions={name: found.fractions[name] for name in certain},
        estimates={name: rate.value for name, rate in found.rates.items() if preview and name not in certain},
        false=found.false if preview else None,
        false_is_estimated=preview and found.false_is_estimated,
        cost_per_success=None,
        trials=None,
        by_attempt={},
        detection=None,
    )


def _figures(
    table: OutcomeTable, entry: int, total: dict[str, float], first_success: Ints, held: bool
) -> Figures:
    """All but the rates."""
    reported = not table.outcomes_only[entry]
    graded = reported and not held and "detection" in table.track.task.grades
    patched = not held and table.track.task.takes_patches
    trials, targets, attempts = len(first_success), len(table.targets), table.entries[entry].packed.attempts
    cost = total["cost_usd"] if total["submitted"] and not total["cost_unknown"] else None
    found, right_file = total["found"], total["right_file"]
    detection = (total["bugs"] - found - right_file, right_file, found - total["with_fix"], total["with_fix"])
    missed, in_file, plainly, with_fix = map(tidy, detection)
    return Figures(
        cases=len(table.cases),
        answered=tidy(total["answered"]) if reported else None,
        failures={status: tidy(total[status]) for status in _FAILURES if total[status]},
        targets=targets,
        successes=tidy(total["successes"]),
        confirmed=tidy(total["confirmed"]),
        possible=targets if held and not table.settled[entry] else tidy(total["possible"]),
        false=tidy(total["false"]) if reported else None,
        pending=None if held else round(total["open_questions"] * trials),
        unjudged=None if held else round(total["unjudged"] * trials),
        false_is_estimated=bool(total["false_is_estimated"]),
        alarms_are_estimated=bool(total["alarm_is_estimated"]),
        rates={},
        estimates={},
        fractions={},
        reports_per_case=_per(total["findings"], len(table.cases)) if reported else None,
        sampled=round(total["sampled"]),
        cost_usd=None if cost is None else tidy(cost),
        cost_per_success=None if cost is None else _per(cost, (first_success > 0).sum() / trials),
        seconds=_per(total["seconds"], total["seconds_known"]),
        seconds_deviation=_deviation(
            *(total[name] * trials for name in ("seconds", "seconds_squared", "seconds_known"))
        ),
        tokens_per_case=_per(total["tokens"], total["tokens_known"]),
        trials=_trials(table, first_success) if trials > 1 and targets else None,
        by_attempt=_by_attempt(table, first_success, attempts, held) if attempts > 1 else {},
        detection=(missed, in_file, plainly, with_fix) if graded else None,
        quality=None if held else _per(total["quality"], total["quality_known"]),
        patch_size_ratio=_per(total["patch_lines"], total["human_lines"]) if patched else None,
        files_outside=_per(total["files_outside"], total["files_outside_known"]) if patched else None,
    )


def _per(amount: float, count: float) -> float | None:
    return tidy(amount / count) if count else None


def _deviation(total: float, squares: float, count: float) -> float | None:
    if round(count) < 2:
        return None
    return round(math.sqrt(max(squares - total**2 / count, 0) / (count - 1)), 6)


def _curve(table: OutcomeTable, steps: list[int], per_target: list[Floats]) -> dict[int, Rate]:
    """A rate for each step, from each target's share of success at that step."""
    top, bottom = (
        np.array([np.bincount(table.case_of, shares, len(table.cases)) for shares in rows], float)
        for rows in (per_target, np.ones_like(per_target))
    )
    shares = rates(top, bottom)
    return {step: rate for step, rate in zip(steps, shares, strict=True) if rate}


def _steps(last: int) -> list[int]:
    """Every k up to 5, then round numbers, and the last."""
    return [k for k in (1, 2, 3, 4, 5, 10, 20, 50, 100) if k < last] + [last]


def _trials(table: OutcomeTable, first_success: Ints) -> Trials:
    succeeded = first_success == 1
    count, times, shares = len(succeeded), succeeded.sum(axis=0), succeeded.mean(axis=1)
    steps = _steps(count)
    return Trials(
        count,
        _curve(table, steps, [pass_at_k(times, count, k) for k in steps]),
        tidy(shares.std(ddof=1)),
        tidy(shares.min()),
        tidy(shares.max()),
        every_time=int((times == count).sum()),
        only_once=int((times == 1).sum()),
    )


def _by_attempt(table: OutcomeTable, first: Ints, last: int, held: bool) -> dict[int, Rate]:
    # A vendor could solve one held case on attempt 2 and another on attempt 3, and read each from its step.
    steps = [1, last] if held else _steps(last)
    return _curve(table, steps, [((first > 0) & (first <= k)).mean(axis=0) for k in steps])
