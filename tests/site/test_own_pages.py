"""The maintainers' Markdown pages, and the settings of mkdocs.yml."""

import re
import shutil
import struct

import pytest
from playwright.sync_api import expect

from support import showcase
from support.accessibility import serious_faults
from support.bench import HIT, REPOSITORY, needleboard, write
from support.sites import copy_of, files, mkdocs_build, mkdocs_yml

RULES = """---
description: What an entry must do.
---
# The rules

Read the [questions](help/faq.md#who-pays), the [method](/method/), [a run](../cases/c00/#alpha)
and the [home page](index.md). ![A seal](seal.svg)

!!! note "Deadline"
    There is none.

## Entering

=== "Python"
    ```python
    print("{{ board scan }}")
    ```
=== "Shell"
    Write `{{ figure alpha }}` or `<a href="/nowhere/">`.

## Appeals

An ombudsman hears them.[^1]

[^1]: Within a month.
"""
NEWS = """# News

{{ leader scan }} leads {{ count entries scan }} entries on {{ count cases }} cases with {{ figure alpha }}.
Beta is at {{ figure beta rank }}, and Delta is {{ figure delta }}.

| Entry | Cost |
|---|---|
| Alpha | Only {{ figure alpha cost }} |

{{ board scan 3 }}

{{ board repair-hint-yes }}

{{ chart scan cost }}
"""
SQUARE = '<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20"><rect width="20" height="20"/></svg>'
NAV = [
    {"Rules": "rules.md"},
    {"More": ["news.md", {"Help": ["help/faq.md"]}, {"Paper": "https://example.org/p"}]},
]


@pytest.fixture(scope="module")
def own(site, tmp_path_factory):
    bench = copy_of(site, tmp_path_factory.mktemp("own"))
    pages = {"rules.md": RULES, "news.md": NEWS, "help/faq.md": "# Questions\n\n## Who pays\n\nNobody."}
    pages |= {
        "index.md": "# Welcome\n\nWe have {{ count cases }} cases and [rules](rules.md).",
        "draft.md": "No",
    }
    pages |= {"seal.svg": SQUARE, "own.css": "h1 { letter-spacing: 3px !important }", "CNAME": "example.org"}
    pages |= {"own.js": "document.body.dataset.own = 'ran'"}
    for name, text in pages.items():
        write(bench.root / "pages" / name, text)
    mkdocs_yml(
        bench.root,
        site_name="Bug Cup",
        nav=NAV,
        theme={
            "name": "material",
            "logo": "seal.svg",
            "favicon": "seal.svg",
            "features": ["content.code.copy"],
        },
        extra_css=["own.css"],
        extra_javascript=["own.js"],
        exclude_docs="draft.md",
        copyright="&copy; The shop.",
        plugins=["needleboard", "search"],
    )
    assert bench.run("build", "--check-links").ok().err == ""
    return bench.root / "site"


@pytest.fixture
def small(bench):
    bench.case("c1")
    bench.bundle("alpha", {"c1": [HIT]})
    bench.match("c1", HIT, ["b1"])
    mkdocs_yml(bench.root)
    return bench


def html(bench, address=""):
    return (bench.root / "site" / address / "index.html").read_text()


def tabs(bench):
    return re.findall(r">([^<>\n]+)</a>", re.search(r'(?s)class="sections".*?</nav>', html(bench))[0])


def test_mkdocs_builds_the_same_pages(own, tmp_path):
    done = mkdocs_build(own.parent, "--site-dir", tmp_path / "a")
    assert done.returncode == 0, done.stderr
    assert files(tmp_path / "a") == files(own)
    assert (own / "CNAME").exists()
    assert not (own / "draft").exists()


def test_a_reader_reaches_the_pages_from_any_other(read, own):
    page = read(own).open("cases/c00/")
    expect(page).to_have_title(re.compile("Bug Cup$"))
    page.get_by_role("link", name="Rules").click()
    expect(page.locator(".sections [aria-current]")).to_have_text("Rules")
    expect(page.locator(".admonition")).to_contain_text("There is none.")
    expect(page.locator(".highlight")).to_contain_text("{{ board scan }}")
    expect(page.get_by_title("Copy to clipboard")).to_be_visible()
    page.get_by_text("Shell", exact=True).click()
    expect(page.get_by_text('<a href="/nowhere/">')).to_be_visible()
    expect(page.locator(".contents a")).to_have_text(["Entering", "Appeals"])
    page.get_by_role("link", name="method", exact=True).click()
    page.locator(".sections").get_by_text("More").click()
    page.get_by_role("link", name="Questions").click()
    expect(page.locator(".page")).to_contain_text("Nobody.")


def test_the_logo_styles_scripts_and_introduction_are_the_maintainers(read, own):
    page = read(own).open()
    expect(page.locator("h1")).to_have_text(re.compile("^Welcome"))
    expect(page.locator("h1")).to_have_css("letter-spacing", "3px")
    expect(page.locator(".introduction")).to_contain_text("We have 26 cases")
    expect(page.locator("table.ranking")).to_be_visible()
    expect(page.locator("body")).to_have_attribute("data-own", "ran")
    expect(page.locator(".foot")).to_contain_text("© The shop.")
    assert page.locator(".brand img").evaluate("image => image.naturalWidth") == 20
    assert page.locator("link[rel=icon]").get_attribute("href") == "./seal.svg"


def test_the_search_leads_to_a_pages_heading(read, own):
    page = read(own).open("method/")
    page.get_by_placeholder("Search").fill("ombudsman")
    page.get_by_role("link", name="Rules: Appeals").click()
    expect(page).to_have_url(re.compile("/rules/#appeals$"))


def test_embeds_show_what_the_board_shows(read, own):
    reader = read(own)
    rows = reader.open("boards/scan/").locator("table.ranking tbody tr").all_text_contents()
    page = reader.open("news/")
    expect(page.locator(".md-typeset > p").first).to_have_text(
        re.compile(
            r"Alpha leads 6 entries on 26 cases with 91.7% \(\d+–\d+\).\s"
            r"Beta is at 2–3, and Delta is provisional"
        )
    )
    expect(page.get_by_role("cell", name="Only $2.18")).to_be_visible()
    first = page.locator("table.ranking").first
    assert first.locator("tbody tr").all_text_contents() == rows[:3]
    first.get_by_role("button", name=re.compile("^Cost per bug found")).click()
    expect(first.locator("tbody th a").first).to_have_text("Beta")
    expect(page.locator(".embed .charts svg")).to_be_visible()
    ids = page.eval_on_selector_all("[id]", "all => all.map(one => one.id)")
    assert len(ids) == len(set(ids))


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 375)])
def test_own_pages_are_accessible_and_fit(read, own, scheme, width):
    reader = read(own, color_scheme=scheme, width=width, reduced_motion="reduce")
    for address in ("", "rules/", "news/"):
        page = reader.open(address)
        page.locator(".sections summary").click()
        assert serious_faults(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") == width


def test_submitted_text_stays_text_in_embeds(read, hostile_site, tmp_path):
    bench = copy_of(hostile_site, tmp_path)
    mkdocs_yml(bench.root)
    board = next(hostile_site.glob("boards/scan*")).name
    embeds = [f"leader {board}", f"board {board}", f"chart {board} cost", "figure one"]
    write(bench.root / "pages/news.md", "\n\n".join(f"{{{{ {words} }}}}" for words in embeds))
    bench.run("build", "--check-links").ok()
    page = read(bench.root / "site").open("news/")
    expect(page.locator("table.ranking")).to_contain_text(showcase.HOSTILE.partition("\x1b")[0])
    expect(page.locator(".md-typeset > p").first).to_contain_text("<script>alert(2)</script>")
    assert page.locator("[onerror], [href^='javascript:'], .page script").count() == 0


def test_an_embed_follows_the_results_and_outlasts_a_bad_bundle(small):
    write(
        small.root / "pages/news.md", "\ufeff# News\r\n\r\n[Alpha](/entries/alpha/): {{ figure alpha }}.\r\n"
    )
    small.run("build").ok()
    assert ": 100.0% (" in html(small, "news")
    small.bundle("alpha", {"c1": []})
    small.run("build").ok()
    assert ": 0.0% (" in html(small, "news")
    write(small.root / "submissions/alpha/results.jsonl", "{")
    assert "news.md:3: warning: it links to" in small.run("build", "--check-links").ok().err
    assert ": not scored." in html(small, "news")


def test_an_embed_in_a_heading_reaches_the_title_the_tab_and_the_contents(small):
    text = "# {{ leader scan }} leads\n\n## With {{ figure alpha successes }}\n\n"
    text += "## `{{ a }}` and \\{\\{ b }}\n\n"
    write(small.root / "pages/news.md", text + '<div title="{{ count cases }}">{{ count entries }}</div>')
    write(small.root / "pages/more.md", "---\ntitle: All {{ count cases }}\n---\n")
    small.run("build", "--check-links").ok()
    page = html(small, "news")
    assert "<title>alpha leads · " in page and '<div title="1">1</div>' in page
    assert ">With 1 of 1</a>" in page and ">{{ a }} and {{ b }}</a>" in page
    assert ">alpha leads</a>" in html(small, "cases/c1") and "<title>All 1 · " in html(small, "more")
    assert not any(
        "\ufdd0".encode() in text or b"\\ufdd0" in text for text in files(small.root / "site").values()
    )


def test_a_boards_cases_are_counted_whether_held_or_open(small):
    for number in range(5):
        small.case(f"h{number}", held=True)
    write(small.root / "pages/news.md", "{{ count cases scan }} cases")
    small.run("build").ok()
    assert "<p>6 cases</p>" in html(small, "news")


def test_editors_backups_are_ignored(small):
    small.run("build").ok()
    clean = files(small.root / "site")
    for folder, name in (("pages", "a.md"), ("benchmark/truth", "c1.yaml"), ("templates/assets", "a.css")):
        for backup in (f"{name}~", f"#{name}#", f"{name}.bak", f".{name}.swp", f"{name}.orig"):
            write(small.root / folder / backup, "{")
    small.run("build").ok()
    assert files(small.root / "site") == clean


def test_a_board_that_goes_with_a_bad_bundle_does_not_stop_the_site(small):
    small.settings(scan={"conditions": {"hint": ["no", "yes"]}})
    for name, hint in (("alpha", "no"), ("beta", "yes")):
        small.bundle(name, {"c1": [HIT]}, conditions={"hint": hint})
    write(small.root / "submissions/beta/submission.yaml", "{")
    write(small.root / "pages/news.md", "{{ board scan-hint-yes }}")
    small.run("build", "--check-links").ok()
    assert "<p>not scored</p>" in html(small, "news")


@pytest.mark.parametrize("typed", ["{{ board scan }} ", "{{ board scan }}  \r\n", " {{ board scan }}\t\n"])
def test_spaces_beside_a_board_change_nothing(small, typed):
    write(small.root / "pages/news.md", f"# News\n\n{typed}\n\nMore.")
    small.run("build").ok()
    assert '<table class="data ranking"' in html(small, "news")


@pytest.mark.parametrize(
    ("nav", "expected"),
    [
        (None, "Leaderboard Cases Tools Method Errata Submit Rules"),
        ([{"Laws": "rules.md"}, {"Home": "index.md"}], "Home Cases Tools Method Errata Submit Laws"),
        ([{"Paper": "https://example.org/p"}], "Leaderboard Cases Tools Method Errata Submit Paper Rules"),
        (["/", "rules.md", {"Bugs": "cases/"}, "/submit"], "Leaderboard Rules Bugs Submit"),
    ],
)
def test_nav_adds_to_the_tabs_or_orders_them_all(small, nav, expected):
    write(small.root / "pages/rules.md", "# Rules")
    write(small.root / "pages/index.md", "Hello")
    write(small.root / "pages/hidden.md", "# Hidden")
    mkdocs_yml(small.root, nav=nav, not_in_nav="hidden.md")
    small.run("build", "--check-links").ok()
    assert tabs(small) == expected.split()
    assert "<h1>Example</h1>" in html(small)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (
            {"extra_cs": []},
            "mkdocs.yml:7: error: extra_cs: this setting would have no effect on the site; did you",
        ),
        ({"hooks": ["a.py"]}, "hooks: this setting would have no effect"),
        ({"plugins": ["needleboard", "blog"]}, "plugins: `blog` cannot work"),
        ({"use_directory_urls": False}, "use_directory_urls: it can only be `true`"),
        ({"theme": "readthedocs"}, "theme.name: it can only be `material`"),
        ({"theme": {"name": "material", "custom_dir": "pages"}}, "theme.custom_dir: "),
        ({"theme": {"name": "material", "features": ["navigation.instant"]}}, "`navigation.instant` cannot"),
        ({"theme": {"name": "material", "palette": {"primary": "teel"}}}, "did you mean `teal`?"),
        ({"theme": {"name": "material", "palette": "teal"}}, "theme.palette: it is not a mapping"),
        ({"theme": {"name": "material", "logo": "no.png"}}, "theme.logo: `no.png` is not among"),
        ({"theme": {"name": "material", "icon": {"logo": "material/nope"}}}, "there is no icon `nope`"),
        ({"extra_css": ["no.css"]}, "extra_css: `no.css` is not among"),
        ({"markdown_extensions": ["nope"]}, "markdown_extensions: Failed to load extension 'nope'"),
        ({"nav": ["no.md"], "strict": True}, "nav: it links to `no.md`"),
        ({"docs_dir": "nowhere"}, "docs_dir: "),
        ({"docs_dir": "../held"}, "docs_dir: it must be a folder of this repository"),
        ({"docs_dir": "benchmark/truth"}, "docs_dir: it must be a folder of this repository"),
        ({"site_url": "https://example.org/other/"}, "site_url: it differs from `url`"),
    ],
)
def test_a_setting_that_cannot_work_is_refused_by_name(small, settings, message):
    small.settings(url="https://example.org/board/")
    mkdocs_yml(small.root, **settings)
    result = small.run("build")
    assert (result.code, message in result.err) == (1, True), result.text


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.md", "# A\n\n[b](b.md)", "pages/a.md:3: error: it links to `a/b.md`"),
        ("a.md", "\n[b](a.md#nowhere)", "pages/a.md:2: error: it links to `a/index.html#nowhere`"),
        ("a.md", "[b](/cases/c2/)", "pages/a.md:1: error: it links to `cases/c2/index.html`"),
        ("a.md", "\n{{ board scam }}", "pages/a.md:2: error: `scam` is not a board; did you mean `scan`?"),
        ("index.md", "{{ figure alpha recal }}", "pages/index.md:1: error: `recal` is not a figure"),
        ("a.md", '\n{{ leader "scan" }}', 'pages/a.md:2: error: `"scan"` is not a board'),
        ("a.md", "{{ leader scan } leads", "`{{ leader scan }` is not a whole embed"),
        ("a.md", "<div>\n{{ }}</div>", "pages/a.md:2: error: `{{ }}` is not a whole embed"),
        ("a.md", "{{ bored scan }}", "did you mean `board`?"),
        ("a.md", "{{ chart scan }}", "write `chart BOARD CHART`"),
        ("a.md", "See {{ board scan }}", "give it a paragraph of its own"),
        ("a.md", b"\ncaf\xe9", "pages/a.md:2: error: the text is not in the UTF-8"),
        ("a.MD", "# A", "end its name in `.md`"),
        ("method.md", "# Ours", "its address, `method/`, belongs to the generated site"),
        ("entries/later.md", "# Ours", "belongs to the generated site"),
        ("assets/site.css", "", "belongs to the generated site"),
    ],
)
def test_a_broken_page_is_named_and_leaves_the_last_site(small, name, text, message):
    last = write(small.root / "site/index.html", "last")
    write(small.root / "site/.needleboard-site", "index.html\n")
    write(small.root / "pages" / name, text)
    result = small.run("build", "--check-links")
    assert (result.code, message in result.err) == (1, True), result.text
    assert last.read_text() == "last"


def test_a_dead_link_warns_unless_the_build_is_strict(small):
    write(small.root / "pages/a.md", "[b](b.md)")
    assert "a.md:1: warning: it links to" in small.run("build").ok().err
    before = files(small.root / "site")
    write(small.root / "pages/a.md", "[c](c.md)")
    done = mkdocs_build(small.root)
    assert (done.returncode, "a.md:1: error" in done.stderr) == (1, True), done.stderr
    assert files(small.root / "site") == before


def test_a_link_carries_no_held_file_into_the_site(small):
    write(small.held / "truth/secret.yaml", "bugs: []")
    (small.root / "pages/answers").symlink_to(small.held / "truth")
    result = small.run("build")
    assert (result.code, "links to a place outside pages/" in result.err) == (1, True), result.text


def test_benchmark_as_docs_dir_publishes_none_of_its_data(small, tmp_path):
    small.run("build").ok()
    plain = files(small.root / "site")
    write(
        small.root / "mkdocs.yml", "site_name: Needleboard\ndocs_dir: benchmark\nplugins:\n  - needleboard\n"
    )
    for name in ("README.md", "sources/shop/README.md", "sources/shop/index.html", "change.diff"):
        write(small.root / "benchmark" / name, "<script>alert(1)</script>")
    small.run("build").ok()
    assert files(small.root / "site") == plain
    write(small.root / "benchmark/rules.md", "# Rules")
    assert mkdocs_build(small.root).returncode == 0
    assert tabs(small)[-1] == "Rules"
    small.case("c1", diff="rules.md")
    assert "it is a case's file" in small.run("build").err


def test_another_projects_mkdocs_file_is_left_alone(small):
    write(small.root / "mkdocs.yml", "site_name: !ENV [NAME, Shop]\nplugins: [search]\n")
    assert "does not list the plugin" in small.run("build").ok().err


def test_mkdocs_settings_give_the_address_and_the_folder(small):
    mkdocs_yml(
        small.root, site_url="https://example.org/b/", repo_url="https://example.org/r", site_dir="public"
    )
    small.run("build").ok()
    page = (small.root / "public/cases/c1/index.html").read_text()
    assert 'rel="canonical" href="https://example.org/b/cases/c1/"' in page
    assert "https://example.org/r/issues/new" in page


# The hue of each thing, from what the browser paints.
HUES = """() => [[".brand .tile", "fill"], [".lead", "backgroundColor"], [".ranking tbody a", "color"],
                 [".bar", "backgroundImage"]].map(([what, property]) => {
  const colour = getComputedStyle(document.querySelector(what))[property];
  return Number(colour.match(/oklch\\(\\S+ \\S+ ([\\d.]+)/)[1]);
})"""


@pytest.mark.parametrize(
    ("settings", "css", "colour", "hue"),
    [
        ({}, "", "#1d5bc4", 261),
        ({"palette": {"primary": "deep orange"}}, "", "#ff6e42", 38),
        ({}, ":root { --md-primary-fg-color: #0b6b54; }", "#0b6b54", 171),
        (
            {"palette": {"primary": "custom"}},
            ":root > * {\n  --md-primary-fg-color: #0b6b54;\n}",
            "#0b6b54",
            171,
        ),
    ],
)
def test_one_colour_recolours_everything(read, small, settings, css, colour, hue):
    write(small.root / "pages/own.css", css)
    mkdocs_yml(small.root, theme={"name": "material", **settings}, extra_css=["own.css"])
    small.run("build").ok()
    for scheme in ("light", "dark"):
        assert (
            read(small.root / "site", color_scheme=scheme).open().evaluate(HUES)
            == [pytest.approx(hue, abs=3)] * 4
        )
    for image in ("assets/logo.svg", "badges/alpha.svg"):
        assert colour in (small.root / "site" / image).read_text()


def test_a_palette_can_fix_the_scheme_or_leave_it_to_a_switch(read, small):
    dark, light = "rgb(19, 23, 30)", "rgb(255, 255, 255)"
    mkdocs_yml(small.root, theme={"name": "material", "palette": {"scheme": "slate"}})
    small.run("build").ok()
    expect(read(small.root / "site", color_scheme="light").open().locator("body")).to_have_css(
        "background-color", dark
    )
    palette = [
        {"scheme": name, "toggle": {"icon": "material/brightness-4", "name": f"Leave {name}"}}
        for name in ("default", "slate")
    ]
    mkdocs_yml(small.root, theme={"name": "material", "palette": palette})
    small.run("build").ok()
    page = read(small.root / "site", color_scheme="dark").open()
    expect(page.locator("body")).to_have_css("background-color", light)
    page.get_by_title("Leave default").click()
    expect(page.locator("body")).to_have_css("background-color", dark)


def test_shared_links_have_an_image_of_their_board(read, site):
    reader, images = read(site), {}
    for address in ("", "entries/alpha-told/", "cases/c00/"):
        image = reader.open(address).locator("meta[property='og:image']").get_attribute("content")
        images[image.removeprefix("https://example.org/team/board/")] = address
    assert list(images) == [
        "boards/scan/preview.png",
        "boards/repair-hint-yes/preview.png",
        "assets/preview.png",
    ]
    drawn = {(site / name).read_bytes() for name in images}
    assert len(drawn) == 3
    assert {struct.unpack(">II", image[16:24]) for image in drawn} == {(1200, 630)}


def test_the_starter_has_a_page_of_its_own(read, tmp_path):
    needleboard("build", "--root", REPOSITORY, "--check-links", "--out", tmp_path / "site").ok()
    page = read(tmp_path / "site").open()
    page.locator(".sections").get_by_text("About").click()
    expect(page.locator(".embed table.ranking")).to_be_visible()
    for word in ("ETIMEDOUT", "time.sleep"):
        page.get_by_placeholder("Search").fill(word)
        expect(page.get_by_role("list", name="Matching cases").get_by_role("link").first).to_be_visible()
        page.reload()
    page.set_viewport_size({"width": 390, "height": 800})
    assert len({tab.bounding_box()["y"] for tab in page.locator(".sections > a").all()}) == 1
    name = page.locator(".embed").get_by_role("link", name="ESLint")
    assert name.evaluate("link => link.getClientRects().length") <= 2


def test_a_benchmark_whose_last_page_has_gone_still_builds(small):
    mkdocs_yml(small.root)
    shutil.rmtree(small.root / "pages")
    small.run("build", "--check-links").ok()
