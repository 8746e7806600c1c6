"""What must hold on each kind of page."""

import csv
import json
import re
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from support.accessibility import serious_faults
from support.showcase import FORMULA, HOSTILE

OF_BOARD = ("by/category/", "by/language/python/", "compare/", "mix/", "grid/", "unsolved/", "alone/")
KINDS = (
    *("", "boards/repair-hint-no/", *(f"boards/scan/{part}" for part in OF_BOARD)),
    *("cases/", "cases/c05/", "cases/c00/", "cases/clean/", "entries/person/", "entries/alpha-told/"),
    *("entries/beta/missed/", "entries/alpha/false/"),
    *("tools/", "tools/alpha/", "method/", "method/verifier/", "submit/", "downloads/"),
    *("errata/", "revisions/2/", "404.html"),
)
HELD_KINDS = ("", "boards/repair/", "cases/held1/", "entries/beta/", "errata/")
SHOWN = HOSTILE.replace("\x1b", " ")
SIDEWAYS = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
SEEN = f"""[
  document.querySelectorAll("[onerror], [href^='javascript:'], .page script, .page i:not([class])").length,
  document.querySelector(".brand").textContent,
  document.querySelector(".page").textContent,
  {SIDEWAYS},
]"""


def settled(reader, address):
    page = reader.open(address)
    if page.evaluate("document.querySelector('[data-part=verdict]') !== null"):
        expect(page.locator("[data-part=verdict]")).to_have_text(re.compile("^(?!Loading)."))
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    return page


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 375)])
def test_axe_finds_nothing_serious_and_nothing_scrolls_sideways(read, site, held_site, scheme, width):
    found = []

    def check(page):
        found.extend(serious_faults(page))
        assert page.evaluate(SIDEWAYS) == 0, page.url

    for folder, addresses in ((site, KINDS), (held_site, HELD_KINDS)):
        reader = read(folder, color_scheme=scheme, width=width, reduced_motion="reduce")
        for address in addresses:
            check(settled(reader, address))
    reader.page.keyboard.press("/")
    reader.page.keyboard.type("alpha")
    expect(reader.page.locator(".results li a").first).to_be_visible()
    check(reader.page)
    assert not found, "\n".join(map(str, found))


def test_submitted_text_stays_text_on_every_page(read, hostile_site):
    reader = read(hostile_site, width=375)
    pages = sorted(path.parent.relative_to(hostile_site) for path in hostile_site.rglob("index.html"))
    assert len(pages) > 40
    for folder in pages:
        page = settled(reader, f"{folder.as_posix()}/".removeprefix("./"))
        injected, brand, text, sideways = page.evaluate(SEEN)
        assert (injected, SHOWN in brand, "1337" in text, sideways) == (0, True, False, 0), page.url
    assert reader.open("cases/c0/").locator("#one li p").first.text_content() == SHOWN
    tooltips = reader.open().locator(".charts path title").all_text_contents()
    assert any(tooltip.startswith(SHOWN) for tooltip in tooltips)


def test_submitted_text_stays_text_in_search_and_filter_results(read, hostile_site):
    page = read(hostile_site).open("cases/")
    page.get_by_label("Filter", exact=True).fill("<img")
    expect(page.locator("#_count")).to_have_text("2 of 2 cases")
    expect(page.locator("table.cases")).to_contain_text("<script>alert(2)</script>")
    page.get_by_placeholder("Search").press_sequentially("alert")
    expect(page.locator(".results")).to_contain_text("<script>alert(2)</script>")
    assert page.locator("[onerror]").count() == 0


def test_submitted_text_stays_text_in_badges_feeds_and_downloads(hostile_site):
    badge = ElementTree.parse(hostile_site / "badges/one.svg")
    assert {node.tag.partition("}")[2] for node in badge.iter()} == {
        "svg",
        "title",
        "rect",
        "path",
        "g",
        "text",
    }
    assert badge.findtext("{*}title").startswith(SHOWN[:30])
    feed = ElementTree.parse(hostile_site / "errata/feed.xml")
    assert [summary.text.splitlines()[0] for summary in feed.findall(".//{*}summary")] == [SHOWN, SHOWN]
    assert (
        ElementTree.parse(hostile_site / "sitemap.xml")
        .findtext(".//{*}loc")
        .startswith("https://example.org")
    )
    for path in (*hostile_site.glob("downloads/*.csv"), hostile_site / "revisions/2/scores.csv"):
        cells = {cell for row in csv.reader(path.read_text().splitlines()) for cell in row}
        # That one table has only ids and numbers.
        assert f"'{FORMULA}".lower() in {cell.lower() for cell in cells} or path.name == "run_outcomes.csv"
        assert not [cell for cell in cells if cell.startswith("=")]
    scores = json.loads((hostile_site / "downloads/scores.json").read_text())
    assert HOSTILE in {entry["tool"] for entry in scores["entries"]}
    texts = [path for path in hostile_site.rglob("*.*") if path.is_file() and path.suffix != ".png"]
    assert not [path for path in texts if b"\x1b" in path.read_bytes()]
