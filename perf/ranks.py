"""Rank ranges on real boards, beside those of a step-down paired bootstrap, and the time that they take.

Run `python perf/ranks.py ROOT…` on imported benchmarks, or with no root for the timings.
"""

import argparse
import timeit
from functools import partial
from pathlib import Path

import numpy as np

from needleboard.formats.metrics import METRICS
from needleboard.scoring.boards import board_tables
from needleboard.scoring.cases import CaseScorer
from needleboard.scoring.stats.comparison import compare
from needleboard.store.loading import load_project


def bootstrap_ahead(top, bottom, draws=20_000):
    """Romano and Wolf's step-down over all ordered pairs, as Mogstad and others use it for ranks."""
    cases = top.shape[1]
    weights = np.random.default_rng(0).multinomial(cases, np.full(cases, 1 / cases), draws).T
    rates = top.sum(axis=1) / np.maximum(bottom.sum(axis=1), 1e-9)
    misses = top @ weights / np.maximum(bottom @ weights, 1e-9) - rates[:, None]
    misses = misses[:, None] - misses
    errors = np.maximum(misses.std(axis=2), 1e-9)
    misses /= errors[:, :, None]
    scores = np.subtract.outer(rates, rates) / errors
    ahead = np.zeros(scores.shape, bool)
    while True:
        passed = ahead | (scores > np.quantile(misses[~ahead].max(axis=0), 0.95))
        if np.array_equal(passed, ahead):
            return ahead
        ahead = passed


def places(ahead):
    """Worst rank minus best rank, added up over the entries. Each claim takes a place from two of them."""
    return ahead.size - len(ahead) - 2 * int(ahead.sum())


def boards(root):
    """Each board's name, numerators and denominators, for the ranked entries that have a rate."""
    project = load_project(root, None)
    for table in board_tables(project, CaseScorer(project).score_all()):
        for metric in ("f1", "recall", "precision") if table.track.metric == "f1" else [table.track.metric]:
            top, bottom = table.open.fraction(METRICS[metric])
            rated = table.ranked & bottom.any(axis=1)
            if rated.sum() > 1:
                yield f"{root.name}, {table.board.id}, {metric}", top[rated], bottom[rated]


def tied_coverage(top, bottom, runs):
    """How often each method calls nobody ahead, on resampled cases whose results are dealt out at random."""
    rng = np.random.default_rng(1)
    entries, cases = top.shape
    held = []
    for draw in rng.integers(cases, size=(runs, cases)):
        dealt = rng.permuted(np.tile(np.arange(entries)[:, None], cases), axis=0)
        tied = top[dealt, draw], bottom[dealt, draw]
        held.append([not compare(*tied).ahead.any(), not bootstrap_ahead(*tied, draws=1000).any()])
    return np.mean(held, axis=0)


def report_places(roots, runs):
    print("| Board | Entries | Cases | Places | Bootstrap's places | Coverage | Bootstrap's coverage |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for root in roots:
        for name, top, bottom in boards(root):
            spans = f"{places(compare(top, bottom).ahead)} | {places(bootstrap_ahead(top, bottom))}"
            held = " | ".join(f"{share:.1%}" for share in tied_coverage(top, bottom, runs))
            print(f"| {name} | {len(top)} | {top.shape[1]} | {spans} | {held} |")


def report_times():
    print("| Entries | Cases | Fastest of 7 |\n|--:|--:|--:|")
    rng = np.random.default_rng(0)
    for entries, cases in ((12, 50), (30, 500), (300, 100), (300, 1000), (300, 10_000)):
        bugs = np.tile(rng.integers(1, 4, cases), (entries, 1))
        found = rng.binomial(bugs, np.linspace(0.1, 0.7, entries)[:, None])
        seconds = min(timeit.repeat(partial(compare, found, bugs), number=1, repeat=7))
        print(f"| {entries} | {cases:,} | {seconds * 1000:.1f} ms |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("roots", nargs="*", type=Path, help="benchmarks whose boards to rank")
    parser.add_argument("--runs", type=int, default=2000, help="tied boards to draw from each real board")
    options = parser.parse_args()
    if options.roots:
        report_places(options.roots, options.runs)
    else:
        report_times()
