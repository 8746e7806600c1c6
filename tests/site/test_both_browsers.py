"""What depends on the browser, in Chromium and in Firefox."""

import json
import threading
from contextlib import ExitStack

import pytest

from needleboard.public import wording
from needleboard.site.parts.filters import with_code
from support.bench import BUG, FAR, HIT, Bench
from support.browser import served
from support.engines import in_chromium, in_firefox

ENTRIES = 104
CASES = [f"organization__a-long-repository-{number:05}" for number in range(60)]
NAMES = "texts('.data tbody th a')"
PHONE = {"width": 375, "height": 667}
PINNED = "seen(one('thead .name')) && Math.abs(box('thead .name').x - box('tbody th').x) < 1"
LONG_LINE = "total = " + "pages(count) + " * 20


@pytest.fixture(scope="module")
def crowded_site(tmp_path_factory):
    """Two pages of entries. The later an entry, the fewer bugs it finds and the less time it takes."""
    bench = Bench(tmp_path_factory.mktemp("crowded"))
    bench.settings(tracks={"scan": {"task": "find", "judges": ["auto"]}})
    fix = f"--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-{LONG_LINE}1\n+{LONG_LINE}2\n"
    for number, case in enumerate(CASES):
        bench.case(case, [BUG | {"category": f"kind {number % 6}", "fix": fix}])
    for number in range(ENTRIES):
        rows = [
            {"case": case, "findings": [HIT], "seconds": 200 - number} for case in CASES[: 55 - number // 2]
        ]
        rows[0]["findings"] = [HIT, FAR | {"description": "Do not call `<b>open</b>` here."}]
        bench.bundle(f"e{number:03}", rows, model=f"m{number % 50}", open_weights=number > 50)
    bench.run("build").ok()
    return bench.root / "site"


@pytest.fixture(scope="module", params=[in_chromium, in_firefox])
def engine(request):
    with request.param() as started:
        yield started


@pytest.fixture
def tab(engine):
    engine.errors.clear()
    yield engine
    assert engine.errors == []


@pytest.fixture
def visit(tab):
    with ExitStack() as stack:

        def start(folder, address="", answers=None, **size):
            url = stack.enter_context(served(folder, answers))
            tab.open(url + address, **size)
            return url

        yield start


def sort_by(tab, title):
    column = tab.value(f"all('thead th').findIndex((th) => th.textContent.trim().startsWith({title!r}))")
    tab.click(f"thead th:nth-child({column + 1}) button.title")


def test_shares_are_rounded_as_in_python(tab, visit, site):
    url = visit(site)
    shares = [found / total for total in (16, 80, 200, 400, 2000) for found in range(total + 1)]
    script = f"import('{url}assets/parts.js').then((parts) => {shares}.map((share) => "
    script += "[parts.percent(share), parts.points(share - 0.5), "
    script += "parts.scoreCell([0, share, 1]).querySelector('small').textContent]))"
    # As one text, since the drivers hand over a long list slowly.
    assert json.loads(tab.value(f"{script}.then(JSON.stringify)")) == [
        [wording.percent(share), wording.points(share - 0.5), f"{wording.in_points(share)}–100"]
        for share in shares
    ]


def test_inline_code_is_read_as_in_python(tab, visit, site):
    url = visit(site)
    for text in ("a `b` c `<i>`", "``a ` b``", "`open", "a `b\nc` d", "```x``` ````y````"):
        nodes = f"(await import('{url}assets/parts.js')).withCode({json.dumps(text)})"
        tab.value(f"one('.page').replaceChildren(...{nodes})")
        assert tab.value("one('.page').innerHTML") == with_code(text)


def test_compare_names_an_unknown_entry_instead_of_showing_another(tab, visit, site):
    visit(site, "boards/scan/compare/?a=nobody&b=gamma")
    tab.shows("text('.lead h2')", "This board has no entry “nobody”")
    assert tab.value("[one('[name=a]').value, text('[data-part=details]')]") == ["", ""]
    tab.choose("a", "beta")
    tab.shows("[text('.lead h2'), location.search]", ["Too close to call", "?a=beta&b=gamma"])


def test_the_mix_says_what_it_leaves_out_of_an_address(tab, visit, site):
    visit(site, "boards/scan/mix/?language=cobol&category.typo=3&severity.low=9&severity.high=2&from=mail")
    tab.shows(
        "text('[role=alert]').match(/“.*”/)[0]", "“language=cobol”, “category.typo=3”, “severity.low=9”"
    )
    tab.shows("text('.lead h3') !== undefined")
    tab.choose("language", "go")
    tab.shows("[all('[role=alert]').length, location.search]", [0, "?severity.high=2&from=mail&language=go"])


def test_a_slow_or_failed_load_never_leaves_the_last_result(tab, visit, site):
    released, failures = threading.Event(), [False]

    def answers(path):
        if path.endswith("gamma.json"):
            released.wait(30)
            return False
        return failures.pop() if path.endswith("person.json") and failures else True

    visit(site, "boards/scan/compare/", answers)
    result = "[text('.lead h2'), all('[data-part=details] *').length > 0]"
    tab.shows(result, ["Alpha is clearly ahead", True])
    tab.choose("b", "gamma")
    tab.shows(result, ["Loading…", False])
    tab.choose("b", "person")
    tab.shows(result, ["No comparison", False])
    tab.click(".lead button")
    tab.shows(result, ["Alpha is clearly ahead", True])
    # The abandoned request fails last.
    released.set()
    tab.shows("performance.getEntriesByType('resource').some(({ name }) => name.endsWith('gamma.json'))")
    assert tab.value(result) == ["Alpha is clearly ahead", True]


def test_sorting_covers_every_page_and_rank_restores_the_order(tab, visit, crowded_site):
    url = visit(crowded_site)
    published = [f"e{number:03}" for number in range(ENTRIES)]
    assert tab.value(NAMES) == published[:100]
    sort_by(tab, "Time per case")
    tab.shows(NAMES, published[::-1])
    assert tab.value("[one('.data tbody th a').href, one('.pager')]") == [f"{url}entries/e103/", None]
    sort_by(tab, "Rank")
    tab.shows(NAMES, published)
    for address in ("by/category/", "by/category/kind-0/", "page~2/"):
        tab.open(f"{url}boards/scan/{address}?sort=Tool.down")
        tab.shows(NAMES, published[::-1])


def test_filters_cover_every_page_and_stay_in_the_address(tab, visit, crowded_site):
    url, shown = visit(crowded_site), "texts('.data tbody tr:not([hidden]) th a')"
    tab.choose("model", "m1")
    tab.shows(f"[{shown}, location.search]", [["e001", "e051", "e101"], "?model=m1"])
    tab.open(f"{url}?model=m1&weights=open&sort=Tool.down")
    tab.shows(shown, ["e101", "e051"])
    tab.choose("model", "")
    tab.shows(f"{shown}.length", 53)


def test_a_phone_shows_the_sorted_column_even_if_it_is_among_all_figures(tab, visit, site):
    visit(site, "?sort=Coverage.up", **PHONE)
    tab.shows("box('[aria-sort]').width > 0 && box('[aria-sort]').right <= innerWidth")


def test_a_table_whose_other_pages_fail_to_load_claims_no_order(tab, visit, crowded_site):
    visit(crowded_site, "", lambda path: "page~2" not in path)
    sort_by(tab, "Time per case")
    tab.shows("text('.sorting').includes('not sorted')")
    assert tab.value(f"[one('[aria-sort]'), location.search, {NAMES}[0]]") == [None, "", "e000"]


def follow_and_return(tab, link):
    """Afterwards the link must be where it was in the window."""
    tab.value(f"one({link!r}).scrollIntoView({{ block: 'center', inline: 'center' }})")
    place = f"[one({link!r}).href, Math.round(box({link!r}).x / 4), Math.round(box({link!r}).y / 4)]"
    before = tab.value(place)
    tab.click(link)
    tab.shows("document.readyState === 'complete' && location.href", before[0])
    tab.back()
    tab.shows(place, before)


def test_back_restores_the_sort_the_list_and_the_place(tab, visit, crowded_site):
    url = visit(crowded_site)
    sort_by(tab, "Time per case")
    tab.shows(f"{NAMES}[0]", "e103")
    follow_and_return(tab, ".data tbody tr:nth-child(103) a")
    tab.open(f"{url}boards/scan/compare/?a=e000&b=e103")
    tab.shows("all('.targets li').length", 20)
    tab.click(".beside button")
    follow_and_return(tab, ".targets li:nth-child(45) a")
    tab.open(f"{url}boards/scan/grid/", **PHONE)
    follow_and_return(tab, ".grid tbody tr:nth-child(50) td:nth-child(40) a")


@pytest.mark.parametrize("size", [{"width": 1000}, PHONE])
def test_grids_keep_their_column_names_and_whole_ids(tab, visit, crowded_site, size):
    for address in ("grid/", "by/category/"):
        visit(crowded_site, f"boards/scan/{address}", **size)
        if (address, size) == ("grid/", PHONE):
            assert tab.value(
                "box('tbody th a').right <= box('tbody th').right && box('tbody th').right < 250"
            )
        tab.value("one('.scroll').scrollTo(9999, 600), scrollTo(0, 9999)")
        tab.shows(f"one('.scroll').scrollTop > 500 && seen(one('thead th:last-child')) && {PINNED}")


def test_a_phone_pins_the_names_beside_all_figures(tab, visit, crowded_site):
    visit(crowded_site, **PHONE)
    tab.click(".all-figures")
    tab.value("one('.scroll').scrollIntoView(), one('.scroll').scrollTo(200, 0)")
    tab.shows(f"one('.scroll').scrollLeft > 190 && {PINNED}")


def test_a_phone_shows_the_result_of_the_mix(tab, visit, site):
    visit(site, "boards/scan/mix/?severity.low=2", **PHONE)
    tab.shows("text('.lead p').includes('low ×2') && box('.lead').bottom < innerHeight")
    tab.click(".mix summary")
    tab.value("one('[type=reset]').scrollIntoView({ block: 'end' })")
    tab.shows("seen(one('.lead h3'))")


def test_the_end_of_a_long_changed_line_is_in_view(tab, visit, crowded_site):
    visit(crowded_site, f"cases/{CASES[0]}/")
    tab.click(".bug .fold summary")
    assert tab.value(
        "text('.diff .add').endsWith('+ 2') && one('.diff').scrollWidth <= one('.diff').clientWidth"
    )


def test_commands_do_not_break_inside_an_option(tab, visit, site):
    url = visit(site)
    lines_of_options = """all('.copy pre').flatMap((pre) => {
      const walker = document.createTreeWalker(pre, NodeFilter.SHOW_TEXT), lines = [];
      while (walker.nextNode()) for (const found of walker.currentNode.data.matchAll(/--[\\w-]+/g)) {
        const range = new Range();
        range.setStart(walker.currentNode, found.index);
        range.setEnd(walker.currentNode, found.index + found[0].length);
        lines.push(new Set([...range.getClientRects()].map(({ y }) => y)).size);
      }
      return lines;
    })"""
    for width in (320, 345, 375):
        tab.open(f"{url}submit/", width=width)
        assert set(tab.value(lines_of_options)) == {1}


def test_a_vendor_reads_its_false_findings_and_copies_its_badge(tab, visit, crowded_site):
    url = visit(crowded_site, "entries/e007/")
    assert tab.value("text('.copy pre')") == f"[![e007 on Example]({url}badges/e007.svg)]({url}entries/e007/)"
    tab.click(".copy button")
    tab.shows("text('.copy button')", "Copied")
    tab.click("a[href$='/false/']")
    tab.shows("[text('h1'), text('.false p code')]", ["False findings of e007", "<b>open</b>"])
    tab.click(".false a")
    tab.shows("one('#e007').open && seen(one('#e007 summary'))")


PAINTED = """(() => {
  const canvas = document.createElement('canvas').getContext('2d', { willReadFrequently: true });
  const painted = (colour) => {
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    return [...canvas.getImageData(0, 0, 1, 1).data].slice(0, 3);
  };
  const probe = one('.page').appendChild(document.createElement('i'));
  const named = (name) => ((probe.style.color = `var(--${name})`), painted(getComputedStyle(probe).color));
  const names = ['page', 'panel', 'text', 'muted', 'accent-fill'];
  const style = (selector) => getComputedStyle(one(selector));
  return {
    ...Object.fromEntries(names.map((name) => [name, named(name)])),
    link: painted(style('.data a').color),
    summary: painted(style('.lead').backgroundColor),
    chart: painted(style('.charts [stroke*=accent]').stroke),
  };
})()"""
PRIMARIES = "red pink purple deep-purple indigo blue light-blue cyan teal green light-green lime yellow "
PRIMARIES += "amber orange deep-orange brown grey blue-grey black white"


def contrast(*colours):
    def luminance(colour):
        parts = (part / 3294.6 if part < 11 else ((part / 255 + 0.055) / 1.055) ** 2.4 for part in colour)
        return sum(part * weight for part, weight in zip(parts, (0.2126, 0.7152, 0.0722), strict=True))

    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("shade", ["light", "dark"])
def test_every_primary_colour_recolours_the_board_and_can_be_read(tab, visit, site, shade):
    visit(site)
    tab.value(f"document.body.style.colorScheme = '{shade}'")
    for primary in PRIMARIES.split():
        tab.value(f"document.body.dataset.mdColorPrimary = '{primary}'")
        colours = tab.value(PAINTED)
        pairs = [("link", ground) for ground in ("page", "panel", "summary")]
        for ink, ground in [*pairs, ("muted", "summary"), ("text", "accent-fill")]:
            assert contrast(colours[ink], colours[ground]) >= 4.5, (primary, ink, ground)
        if primary in ("red", "green", "blue"):
            strongest = {
                max(range(3), key=colours[part].__getitem__)
                for part in ("link", "summary", "chart", "accent-fill")
            }
            assert strongest == {("red", "green", "blue").index(primary)}
