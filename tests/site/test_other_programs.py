"""What other programs make of the site's links, feed and downloads."""

import csv
import json
import re
from html import unescape
from urllib.parse import parse_qs, urlsplit

import feedparser
import yaml

from support.bench import BUG, HIT, REPOSITORY


def test_the_dispute_link_fills_in_the_issue_form(site):
    link = re.search(r'href="([^"]*)">Dispute this case', (site / "cases/c07/index.html").read_text())[1]
    query = {name: value for name, (value,) in parse_qs(urlsplit(unescape(link)).query).items()}
    form = yaml.safe_load((REPOSITORY / ".github/ISSUE_TEMPLATE" / query.pop("template")).read_text())
    assert query.pop("title").startswith(form["title"])
    # GitHub fills in only fields of text from an address.
    fields = {field["id"] for field in form["body"] if field["type"] in ("input", "textarea")}
    assert query == {"case": "c07"} and query.keys() <= fields


def test_a_feed_reader_reads_the_feed(site, hostile_site):
    feeds = [feedparser.parse((folder / "errata/feed.xml").read_bytes()) for folder in (site, hostile_site)]
    assert [(feed.bozo, feed.version) for feed in feeds] == [(False, "atom10")] * 2
    items = feeds[0].entries
    assert [item.link for item in items] == [f"https://example.org/team/board/revisions/{n}/" for n in (2, 1)]
    assert len({item.id for item in items}) == 2 and all(item.updated_parsed for item in items)
    assert {item.title_detail.type for feed in feeds for item in feed.entries} == {"text/plain"}


def test_every_download_names_its_board_and_explains_its_columns(bench):
    bench.settings(scan={"judges": ["auto"], "rank_by": "f1"}, facets={"layer": [], "success": []})
    bench.case("c1", [BUG | {"layer": "api", "success": "rare"}])
    bench.bundle("a", {"c1": [HIT]})
    bench.run("rescore", "--accept", "First").ok()
    bench.run("build").ok()
    folder = bench.root / "site/downloads"
    dictionary = json.loads((folder / "dictionary.json").read_text())
    rows = {path.name: next(csv.DictReader(path.read_text().splitlines())) for path in folder.glob("*.csv")}
    assert {name: list(row) for name, row in rows.items()} == {
        name: list(of) for name, of in dictionary.items()
    }
    assert {row["board"] for row in rows.values()} == {"scan"}
    assert (rows["scores.csv"]["rank_by"], rows["scores.csv"]["revision"]) == ("f1", "1")
    labels = [rows["outcomes.csv"][name] for name in ("language", "severity", "layer", "success~", "success")]
    assert labels == ["python", "high", "api", "rare", "1.0"]
    assert bench.run("score", "--format", "csv").out == (folder / "scores.csv").read_text()
