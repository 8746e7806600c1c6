"""Text in charts and previews never runs into other text."""

import json
import random
from itertools import combinations

import pytest

from needleboard.public.model import Rate
from needleboard.site.charts import scatter
from needleboard.site.charts.spec import scatter_spec
from needleboard.site.parts import previews
from support.bench import HIT

DAY = 739_000
BOXES = "all => all.map(text => [text.textContent, text.getBoundingClientRect().toJSON()])"


def overlapping(page):
    return [
        (first, second)
        for (first, a), (second, b) in combinations(page.eval_on_selector_all("svg text", BOXES), 2)
        if a["left"] < b["right"] and b["left"] < a["right"] and abs(a["bottom"] - b["bottom"]) < 11
    ]


def test_the_saved_spec_has_not_drifted():
    assert json.loads(scatter.SPEC.read_text()) == scatter_spec(), "run `make reference`"


@pytest.mark.parametrize("days", [11, 100])
def test_every_point_of_a_crowd_is_named_and_no_words_touch(browser, days):
    chance = random.Random(days)
    places = [(DAY, 0.0), (DAY + days, 0.9), *[(DAY + days, 0.0)] * 3]
    places += [(DAY + chance.randint(0, days), chance.uniform(0.4, 0.5)) for _ in range(10)]
    points = [
        scatter.Point(f"Reviewer W{number}", x, Rate(value=y, low=y, high=y), "", ranked=True)
        for number, (x, y) in enumerate(places)
    ]
    best = scatter.frontier(points, more_x_is_better=False)
    svg, unnamed = scatter.scatter(points, best, scatter.Axis("Date", "day"), "Recall")
    with browser.new_page() as page:
        page.set_content(f'<body style="font-family: DejaVu Sans">{svg}')
        assert {point.name for point in points} <= set(page.locator("text").all_text_contents())
        assert (unnamed, overlapping(page)) == (0, [])


def test_a_long_name_stays_clear_of_its_score_in_a_preview(browser, bench, monkeypatch):
    drawn = []
    monkeypatch.setattr(previews.vl_convert, "svg_to_png", lambda svg: drawn.append(svg) or b"")
    bench.settings(url="https://example.org/")
    for number in range(10):
        bench.case(f"c{number}")
        bench.match(f"c{number}", HIT, ["b1"])
    for name, tool in (
        ("alpha", "WIDE WORKFLOW MEMORY WATCHMAN"),
        ("beta", "An ordinary but very long name"),
    ):
        bench.bundle(name, {f"c{number}": [HIT] for number in range(10)}, tool=tool)
    bench.run("build").ok()
    with browser.new_page() as page:
        page.set_content(next(svg for svg in drawn if "WIDE" in svg))
        assert overlapping(page) == []
