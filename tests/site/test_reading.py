"""The site in a browser, under a sub-path, as a reader uses it."""

import gzip
import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

RANKED = ["Alpha", "Beta", "Gamma", "A reader", "Delta", "Gone"]


def names(page):
    return page.locator("table.ranking").first.locator("tbody th a")


def test_the_first_screen_says_who_leads_how_surely_and_at_what_cost(read, site):
    for size in ({"width": 1280, "height": 720}, {"width": 375, "height": 667}):
        lead = read(site, **size).open().locator(".lead")
        expect(lead.locator(".picks")).to_be_in_viewport(ratio=1)
        expect(lead).to_contain_text(
            "Compared case by case, its lead over Beta is too large to put down to chance."
        )
        expect(lead.locator("li")).to_have_text(
            [
                "Alpha Top score Found 22 of 24 bugs, at $2.18 per bug found. "
                "About 2 reports per case, of which half match no known bug.",
                re.compile(r"^Beta Lowest cost of 2 compared\s+Found 12 of 24 bugs, at \$0.20"),
            ]
        )
        expect(lead).to_contain_text("Tested on 25 cases from 4 repositories.")


def test_columns_sort_both_ways_with_unknown_figures_last(read, site):
    page = read(site).open()
    expect(names(page)).to_have_text(RANKED)
    cost = page.get_by_role("button", name=re.compile("^Cost per bug found"))
    cost.click()
    assert names(page).all_inner_texts()[:2] == ["Beta", "Alpha"]
    cost.click()
    assert names(page).all_inner_texts()[:2] == ["Alpha", "Beta"]
    expect(page.locator("th[aria-sort=descending]")).to_contain_text("Cost per bug found")
    page.get_by_role("button", name=re.compile("^Tool")).click()
    expect(names(page)).to_have_text(["A reader", "Alpha", "Beta", "Delta", "Gamma", "Gone"])


def test_search_finds_a_case_from_any_depth(read, site):
    page = read(site).open("boards/scan/by/category/")
    page.get_by_placeholder("Search").press_sequentially("zebra")
    page.locator(".results a", has_text="Zebra crossing").click()
    expect(page.locator(".page h1")).to_have_text("Zebra crossing")


def test_a_reader_finds_the_best_tool_for_a_category(read, site):
    page = read(site).open()
    expect(page.locator(".cards li", has_text="security")).to_contain_text("Too few cases to name a winner")
    page.get_by_role("link", name="concurrency").click()
    expect(page.locator(".lead")).to_contain_text("Alpha and Beta score highest, but it is too close to call")
    expect(page.locator(".page")).to_contain_text("Work that overlaps goes wrong.")


def test_a_reader_follows_an_entry_to_why_it_missed(read, site):
    page = read(site).open()
    names(page).get_by_text("Beta").click()
    expect(page.locator(".sections [aria-current]")).to_have_text("Tools")
    page.get_by_role("link", name="c12").first.click()
    run = page.locator("#beta")
    expect(run).to_be_in_viewport()
    expect(run.locator("summary")).to_contain_text("It reported on the right file, but not this bug.")
    expect(run.get_by_text("Variable name could be clearer")).to_be_visible()
    expect(run).to_contain_text("ada (person)")
    assert [mark.get_attribute("data-line") for mark in page.locator("mark").all()] == ["40", "41", "42"]
    expect(page.locator("mark").first).to_contain_text("# line 40")
    link = urlsplit(page.get_by_role("link", name="Dispute this case").get_attribute("href"))
    assert link.path == "/team/repo/issues/new"
    assert parse_qs(link.query) == {
        "template": ["dispute.yml"],
        "case": ["c12"],
        "title": ["Dispute: case c12"],
    }


def test_the_case_index_filters_sorts_and_keeps_its_address(read, site):
    page = read(site).open("cases/")
    rows = page.locator("table.cases tbody th a")
    page.get_by_label("Filter", exact=True).fill("ZEBRA cross")
    expect(rows).to_have_text(["c07"])
    page.get_by_label("Filter", exact=True).fill("")
    page.locator("[name=category]").select_option("concurrency")
    page.locator("[name=language]").select_option("go")
    expect(rows).to_have_text(["c00", "c04", "c08"])
    for _ in range(2):
        page.get_by_role("button", name=re.compile("^Case")).click()
    expect(rows).to_have_text(["c08", "c04", "c00"])
    expect(page.locator("#_count")).to_have_text("3 of 26 cases")


def test_compare_loads_only_the_two_entries_and_agrees_with_the_board(read, site):
    reader = read(site)
    page = reader.open("boards/scan/compare/?a=beta&b=gamma")
    expect(page.locator(".lead h2")).to_have_text("Too close to call")
    assert {name for name in reader.requested if "/entries/" in name} == {
        f"boards/scan/compare/entries/{name}.json" for name in ("beta", "gamma")
    }
    only_beta = page.locator("section", has_text="Only Beta found").get_by_role("link")
    expect(only_beta).to_have_text([f"c{number:02}" for number in range(11)])
    expect(page.locator("tr", has_text="concurrency")).to_contain_text("Beta is clearly ahead")
    expect(page.locator("tr", has_text="security")).to_contain_text("Too few cases")

    page.locator("[name=b]").select_option("alpha")
    interval = page.locator("table").last.locator("tbody td.number small").first.inner_text().replace("+", "")
    expect(page.locator(".lead")).to_contain_text(f"Alpha would likely be {interval} percentage points ahead")
    page.locator("[name=a]").select_option("person")
    expect(page.locator(".lead h2")).to_have_text("Alpha is clearly ahead")
    assert page.url.endswith("?a=person&b=alpha")


def test_compare_says_what_two_find_together_and_which_second_tool_adds_most(read, site):
    page = read(site).open()
    page.get_by_role("link", name="Compare Alpha with Beta").click()
    assert page.url.endswith("?a=alpha&b=beta")
    expect(page.locator(".together h2")).to_have_text("Together they found 22 of the 24 bugs")
    expect(page.locator(".together")).to_contain_text("tool for Alpha is Gamma: together they found 23.")
    expect(page.locator("tr", has_text="Cost per bug found")).to_contain_text("$2.18$0.20")
    # The reader finds two bugs in both of its trials, and two in one.
    pairs = page.get_by_role("group", name="Second tools")
    expect(pairs.locator("tr", has_text="A reader")).to_contain_text(re.compile(r"3\s*Alpha\s*22\s+19 more"))


def test_the_mix_reorders_the_board_at_a_shareable_address(read, site):
    page = read(site).open("boards/scan/mix/")
    unweighted = [*RANKED[:4], "Gone"]
    expect(names(page)).to_have_text(unweighted)
    page.locator("[name='category.concurrency']").fill("0")
    page.locator("[name='category.security']").fill("5")
    shared = read(site).open(f"boards/scan/mix/?{urlsplit(page.url).query}")
    expect(names(shared).first).to_have_text("Gamma")
    # Ten off-by-one bugs and one of two security bugs: 15 of 20 by weight.
    expect(shared.locator("tbody .score b").first).to_have_text("75.0%")
    expect(shared.locator(".lead")).to_contain_text("12 bugs: concurrency ×0, security ×5. The lead may")
    expect(shared.locator(".lead")).to_contain_text("security: Too few cases to name a winner")
    shared.get_by_role("button", name="Reset").click()
    expect(names(shared)).to_have_text(unweighted)


@pytest.mark.parametrize(
    ("mix", "label"),
    [
        ("language=python", "language/python"),
        ("language=go", "language/go"),
        ("category.concurrency=0&category.security=0&category.off-by-one=3", "category/off-by-one"),
        ("severity.low=0", "severity/high"),
    ],
)
def test_a_mix_of_one_kind_says_what_that_kind_s_page_says(read, site, mix, label):
    reader = read(site)
    said = reader.open(f"boards/scan/by/{label}/").locator(".lead h3").inner_text()
    expect(reader.open(f"boards/scan/mix/?{mix}").locator(".lead h3")).to_have_text(said)


def test_it_reads_without_javascript(read, site):
    page = read(site, java_script_enabled=False, color_scheme="dark").open()
    expect(page.locator("body")).to_have_css("background-color", "rgb(19, 23, 30)")
    expect(names(page)).to_have_text(RANKED)
    page.get_by_role("button", name="Explain: Score").click()
    expect(page.get_by_text("The share of the known bugs that it found.")).to_be_visible()
    precision = page.get_by_role("columnheader", name="Precision")
    expect(precision).to_be_hidden()
    page.get_by_label("Show all figures").check()
    expect(precision).to_be_visible()
    page.get_by_role("link", name="Compare two").click()
    expect(page.get_by_role("link", name="Too close to call").first).to_be_visible()
    expect(page.locator("select").first).to_be_hidden()
    page.get_by_role("link", name="Cases", exact=True).click()
    page.get_by_role("link", name="c03").click()
    expect(page.locator("#alpha")).to_contain_text("Same fault, same line.")


def test_the_theme_follows_the_system_until_the_reader_chooses(read, site):
    reader = read(site, color_scheme="light")
    reader.open().wait_for_function("Object.keys(localStorage).length")
    reader.page.emulate_media(color_scheme="dark")
    expect(reader.open("cases/").locator("body")).to_have_css("background-color", "rgb(19, 23, 30)")


def test_dark_mode_is_remembered_and_charts_follow_it(read, site):
    reader = read(site, color_scheme="light")
    page = reader.open()
    label = page.locator(".charts text", has_text="Alpha").first
    expect(label).to_have_css("fill", "rgb(24, 32, 43)")
    page.get_by_title("Switch to dark mode").click()
    expect(label).to_have_css("fill", "rgb(230, 234, 240)")
    expect(reader.open("cases/c01/").locator("body")).to_have_css("background-color", "rgb(19, 23, 30)")


@pytest.mark.parametrize("width", [1280, 375])
def test_it_works_by_keyboard(read, site, width):
    page = read(site, width=width).open()

    def tab_to(target):
        for _ in range(60):
            page.keyboard.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                expect(target).to_have_css("outline-style", "solid")
                return page.keyboard.press("Enter")
        pytest.fail(f"Tab never reaches {target}")

    tab_to(page.get_by_role("link", name="Skip to the content"))
    tab_to(page.get_by_role("button", name=re.compile("^Tool")))
    expect(names(page).first).to_have_text("A reader")
    tab_to(page.get_by_role("button", name="Explain: Score"))
    expect(page.locator(":popover-open")).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")
    # Through the header and past the search field, this time.
    page.goto(page.url.partition("#")[0])
    tab_to(page.get_by_role("link", name="By category", exact=True))
    expect(page.locator("table.heat")).to_be_visible()


def test_the_leaderboard_loads_under_200_kb(read, site):
    reader = read(site)
    reader.open_fully()
    files = {name or "index.html" for name in reader.requested}
    assert "assets/site.css" in files
    fixed = sum(len(gzip.compress((site / name).read_bytes())) for name in files)
    # A large benchmark adds a table of up to 100 rows.
    assert fixed < 110_000
