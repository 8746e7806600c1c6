"""A small fix case with real tests, and patches for it."""

import difflib
import json

from support.bench import BUG, write

BUGGY = """\
def pages(total, size):
    return total // size + 1


def first(items):
    return items[0]
"""
FIXED = BUGGY.replace("total // size + 1", "-(-total // size)")
TESTS = """\
import unittest

from shop import first, pages


class Target(unittest.TestCase):
    def test_full_last_page(self):
        self.assertEqual(pages(10, 5), 2)


class Kept(unittest.TestCase):
    def test_part_page(self):
        self.assertEqual(pages(11, 5), 3)

    def test_first(self):
        self.assertEqual(first([1, 2]), 1)
"""


def diff(before, after, name="shop.py"):
    """A unified diff; None stands for no file."""
    old, new = (
        "/dev/null" if text is None else f"{side}/{name}" for side, text in (("a", before), ("b", after))
    )
    lines = ((text or "").splitlines(keepends=True) for text in (before, after))
    return "".join(difflib.unified_diff(*lines, old, new))


FIX = diff(BUGGY, FIXED)


def checks(**changes):
    run = "python -m unittest -v test_shop"
    return {
        "target": {"command": f"{run}.Target", "tests": ["test_full_last_page"]},
        "preservation": {"command": f"{run}.Kept", "tests": ["Kept.test_part_page", "test_first"]},
        "files": {"test_shop.py": TESTS},
    } | changes


def shop_case(bench, name="c1", fix=FIX, files=None, checked=None, **fields):
    """Write the case, its code and its truth. `checked` changes the checks."""
    for path, content in ({"shop.py": BUGGY} | (files or {})).items():
        write(bench.root / "benchmark/sources" / name / path, content)
    bugs = [BUG | ({"fix": fix} if fix else {})]
    bench.case(name, bugs, {"checks": checks(**checked or {})}, source=f"sources/{name}", **fields)


def send(bench, entry, **patches):
    """Write a bundle on the fix track with a patch for each named case."""
    rows = [{"case": case, "patch": f"patches/{case}.diff"} for case in patches]
    folder = bench.bundle(entry, rows, track="repair")
    for case, patch in patches.items():
        write(folder / f"patches/{case}.diff", patch)


def stored(bench, question, case="c1"):
    path = bench.home(case) / f"verdicts/{case}.jsonl"
    lines = map(json.loads, path.read_text().splitlines() if path.exists() else ())
    return [verdict for verdict in lines if verdict["question"] == question]


def verify(bench, *options):
    return bench.run("verify", "--repeats", 1, *options)


def outcome(bench, patch, *options):
    """Verify one patch to c1. Returns the answers to applies, target and preservation, and their reasons."""
    send(bench, "tool", c1=patch)
    verify(bench, *options).ok()
    verdicts = stored(bench, "outcome")[-3:]
    return tuple(verdict["answer"] for verdict in verdicts), " | ".join(
        verdict["reason"] for verdict in verdicts
    )
