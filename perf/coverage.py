"""How often the 95% intervals and rank ranges hold, on simulated benchmarks whose true rates are known.

Run `python perf/coverage.py`. It prints Markdown tables and exits 1 if any scenario is under 93%.
"""

import argparse
import sys
from collections import defaultdict
from dataclasses import dataclass
from itertools import product
from statistics import NormalDist

import numpy as np

from needleboard.scoring.stats.comparison import compare
from needleboard.scoring.stats.intervals import rate_intervals

FLOOR = 0.93
SIZES = (30, 100, 500)
RATES = (0.01, 0.05, 0.2, 0.5, 0.8, 0.95)
POPULATION = 50_000


@dataclass(frozen=True)
class Shape:
    """A kind of benchmark. `shared` and `suited` are parts of a latent variance of 1; the rest is luck."""

    name: str
    bugs: tuple[float, ...]  # relative frequency of cases with 0, 1, 2, … bugs
    shared: float  # the case's difficulty, the same for every entry
    suited: float  # how well the case suits the entry, the same for all its bugs and trials
    trials: int = 1
    crowding: float = 0.0  # how much harder each further bug makes a case


SHAPES = (
    Shape("one bug", (0, 1), 0.5, 0.0),
    Shape("one bug, 3 trials", (0, 1), 0.4, 0.3, trials=3),
    Shape("1–6 bugs, correlated", (0, 6, 5, 4, 3, 1, 1), 0.3, 0.2),
    Shape("1–6 bugs, all or nothing", (0, 6, 5, 4, 3, 1, 1), 0.5, 0.5),
    Shape("0–10 bugs, skewed", (20, 40, 18, 9, 5, 3, 1, 1, 1, 1, 1), 0.3, 0.3, crowding=0.08),
)


@dataclass(frozen=True)
class Outcome:
    """One scenario. `width` is the mean width over the narrowest needed; None where that means little."""

    figure: str
    cases: int
    scenario: str
    coverage: float
    width: float | None


def population(rng, shape, rates):
    """Bugs found and bugs present, `[entries, POPULATION]`, for entries of about these recalls."""
    bugs = rng.choice(len(shape.bugs), POPULATION, p=np.divide(shape.bugs, sum(shape.bugs)))
    skill = np.array([[NormalDist().inv_cdf(rate)] for rate in rates]) - shape.crowding * (bugs - 3)
    skill += shape.shared**0.5 * rng.normal(size=POPULATION) + shape.suited**0.5 * rng.normal(
        size=skill.shape
    )
    case_of = np.repeat(np.arange(POPULATION), bugs * shape.trials)
    luck = (1 - shape.shared - shape.suited) ** 0.5
    hits = [row[case_of] > luck * rng.normal(size=len(case_of)) for row in skill]
    found = np.array([np.bincount(case_of, row, POPULATION) for row in hits]) / shape.trials
    return found, np.tile(bugs, (len(rates), 1)).astype(float)


def metrics(rng, shape, rates):
    """Numerators and denominators by metric. False findings come in bursts, and more from later entries."""
    found, bugs = population(rng, shape, rates)
    noise = np.linspace(0.5, 2, len(rates))[:, None]
    false = np.minimum(rng.poisson(noise * rng.exponential(size=found.shape)), 10)
    return {
        "recall": (found, bugs),
        "precision": (found, found + false),
        "F1": (2 * found, bugs + found + false),
    }


def rate(top, bottom):
    with np.errstate(invalid="ignore"):
        return top.sum(axis=-1) / bottom.sum(axis=-1)


def grade(truth, estimates, bounds, ample):
    """Coverage, and width against an oracle that knows the estimate's own distribution."""
    known = ~np.isnan(estimates)
    low, high = bounds[known].T
    needed = np.ptp(np.quantile(estimates[known], [0.025, 0.975]))
    return np.mean((low <= truth) & (truth <= high)), np.mean(high - low) / needed if ample else None


def is_ample(cases, truths):
    """Whether five successes and five failures are expected. With fewer, an oracle's width nears zero."""
    return cases * min(np.min(truths), 1 - np.max(truths)) >= 4.9


def rates_and_differences(rng, runs):
    for shape, base in product(SHAPES, RATES):
        # The first entry against an equal, a near neighbour and a distant one.
        rivals = [base, base + 0.3 * base * (1 - base), (base + 0.4) % 1]
        for (metric, (top, bottom)), cases in product(metrics(rng, shape, [base, *rivals]).items(), SIZES):
            truth, label = rate(top, bottom), f"{shape.name}, recall {base}"
            draws = rng.integers(POPULATION, size=(2 * runs, cases))
            sample = top[0][draws], bottom[0][draws]
            marks = grade(truth[0], rate(*sample), rate_intervals(*sample), is_ample(cases, truth[0]))
            yield Outcome(metric, cases, label, *marks)
            boards = [compare(top[:, draw], bottom[:, draw]) for draw in draws[:runs]]
            rows = np.array([(board.difference[0], board.low[0], board.high[0]) for board in boards])
            for rival in (1, 2, 3):
                ample = is_ample(cases, truth[[0, rival]])
                marks = grade(truth[0] - truth[rival], rows[:, 0, rival], rows[:, 1:, rival], ample)
                yield Outcome(
                    f"difference in {metric}", cases, f"{label} and {rivals[rival - 1]:.3f}", *marks
                )


def tied_ranks(rng, runs):
    """The hardest board: all entries are equal, so any claim that one is ahead is wrong."""
    for shape, base, entries in product(SHAPES, (0.05, 0.5), (2, 10, 30)):
        top, bottom = population(rng, shape, [base] * entries)
        for cases in SIZES:
            held = 0
            for draw in rng.integers(POPULATION, size=(runs, cases)):
                # Shuffling the entries within each case makes the tie exact.
                held += not compare(rng.permuted(top[:, draw], axis=0), bottom[:, draw]).ahead.any()
            label = f"{shape.name}, {entries} entries at {base}"
            yield Outcome("ranks, all tied", cases, label, held / runs, None)


def equalized(top, bottom, groups):
    """The numerators, scaled down so that the entries of each group have the same true rate."""
    truth = rate(top, bottom)
    lowest = np.array([truth[groups == group].min() for group in groups])
    return top * (lowest / truth)[:, None], lowest


def no_false_claim(top, bottom, truth, draws):
    """The share of boards on which every entry that is called ahead is truly better."""
    false = truth[:, None] <= truth
    return np.mean([not compare(top[:, draw], bottom[:, draw]).ahead[false].any() for draw in draws])


def grouped_ranks(rng, runs):
    """The hardest boards for stepping down: real gaps lower the threshold, and ties are left to meet it."""
    layouts = {
        "a leader and 2 tied": np.array([0.4, 0.4, 0.6]),
        "a leader and 9 tied": np.array([0.3] * 9 + [0.7]),
        "two ties of 6": np.repeat([0.3, 0.6], 6),
        "three close ties of 3": np.repeat([0.4, 0.5, 0.6], 3),
        "five ties of 2": np.repeat([0.05, 0.25, 0.5, 0.75, 0.95], 2),
    }
    for shape, (layout, rates) in product(SHAPES, layouts.items()):
        for (metric, (top, bottom)), cases in product(metrics(rng, shape, rates).items(), SIZES):
            top, truth = equalized(top, bottom, rates)
            held = no_false_claim(top, bottom, truth, rng.integers(POPULATION, size=(runs, cases)))
            yield Outcome("ranks, tied in groups", cases, f"{shape.name}, {metric}, {layout}", held, None)


def unlike_ranks(rng, runs):
    """Ten entries of equal precision, the quietest of which reports on a tenth of the cases."""
    for shape, base in product(SHAPES, (0.2, 0.5, 0.8)):
        top, bottom = population(rng, shape, [base] * 10)
        reports = rng.random(top.shape) < np.geomspace(0.1, 1, 10)[:, None]
        bottom = bottom * reports
        top, truth = equalized(top * reports, bottom, np.zeros(10))
        for cases in SIZES:
            held = no_false_claim(top, bottom, truth, rng.integers(POPULATION, size=(runs, cases)))
            yield Outcome("ranks, tied but unlike", cases, f"{shape.name}, precision {base}", held, None)


def spread_ranks(rng, runs):
    """Ten unequal entries. The oracle knows every pair's true error and the true joint threshold."""
    for shape, rates in product(SHAPES, (np.linspace(0.01, 0.15, 10), np.linspace(0.2, 0.7, 10))):
        for (metric, (top, bottom)), cases in product(metrics(rng, shape, rates).items(), SIZES):
            truth = rate(top, bottom)
            ranks = 1 + (truth[:, None] < truth).sum(axis=1)
            draws = rng.integers(POPULATION, size=(runs // 4, cases))
            boards = [compare(top[:, draw], bottom[:, draw]) for draw in draws]
            best, worst = np.array([board.rank_ranges.T for board in boards]).transpose(1, 0, 2)
            coverage = np.mean(np.all((best <= ranks) & (ranks <= worst), axis=1))
            gaps = np.nan_to_num([board.difference for board in boards])
            errors = gaps.std(axis=0) + np.eye(len(rates))
            misses = (gaps - np.subtract.outer(truth, truth)) / errors
            threshold = np.quantile(misses.max(axis=(1, 2)), 0.95)
            needed = len(rates) - 2 * np.mean((gaps > threshold * errors).sum(axis=2))
            label = f"{shape.name}, {metric} from recall {rates[0]}"
            yield Outcome("ranks, spread out", cases, label, coverage, np.mean(worst - best + 1) / needed)


def report_power(rng, runs):
    """Take the gap that a tied board calls detectable, open that gap between two entries, and look for it."""
    print("\n| Cases | Scenarios | Stated gap | Lowest power | Median power | Highest power |")
    print("|--:|--:|--:|--:|--:|--:|")
    for cases in SIZES:
        gaps, powers = [], []
        for shape, base in product(SHAPES[:4], (0.05, 0.2, 0.5)):
            draws = rng.integers(POPULATION, size=(runs // 2, cases))
            top, bottom = population(rng, shape, [base] * 6)
            gap = np.median([compare(top[:, draw], bottom[:, draw]).detectable_gap for draw in draws[:50]])
            lower = max(base - gap / 2, 0.005)
            top, bottom = population(rng, shape, [lower + gap, lower])
            powers.append(np.mean([compare(top[:, draw], bottom[:, draw]).low[0, 1] > 0 for draw in draws]))
            gaps.append(gap)
        summary = " | ".join(f"{power:.0%}" for power in np.quantile(powers, [0, 0.5, 1]))
        print(f"| {cases} | {len(gaps)} | {min(gaps):.1%} to {max(gaps):.1%} | {summary} |")


def report_coverage(outcomes):
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[outcome.figure, outcome.cases].append(outcome)
    print(
        "| Figure | Cases | Scenarios | Lowest coverage | Median coverage | Median width | Greatest width |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|")
    figures = list(dict.fromkeys(figure for figure, _ in groups))
    for figure, cases in product(figures, SIZES):
        group = groups[figure, cases]
        coverage = [outcome.coverage for outcome in group]
        widths = [outcome.width for outcome in group if outcome.width is not None]
        width = f"{np.median(widths):.2f} | {max(widths):.2f}" if widths else "– | –"
        held = f"{min(coverage):.1%} | {np.median(coverage):.1%}"
        print(f"| {figure} | {cases} | {len(group)} | {held} | {width} |")


def main():
    every_part = rates_and_differences, tied_ranks, grouped_ranks, unlike_ranks, spread_ranks
    parts = {part.__name__: part for part in every_part}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=4000, help="simulated boards per scenario")
    parser.add_argument("--only", choices=parts, help="run one part")
    options = parser.parse_args()
    chosen = [parts[options.only]] if options.only else parts.values()
    outcomes = [outcome for part in chosen for outcome in part(np.random.default_rng(1), options.runs)]
    report_coverage(outcomes)
    if not options.only:
        report_power(np.random.default_rng(1), options.runs)
    failures = [outcome for outcome in outcomes if outcome.coverage < FLOOR]
    for outcome in failures:
        print(f"Under {FLOOR:.0%}: {outcome}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
