"""A reader of the starter's site meets each thing that the product is for."""

import html
import re

import pytest

from support.bench import REPOSITORY, needleboard


@pytest.fixture(scope="module")
def text_of(tmp_path_factory):
    site = tmp_path_factory.mktemp("starter") / "site"
    needleboard("build", "--root", REPOSITORY, "--held", REPOSITORY / "example-held", "--out", site).ok()

    def read(address):
        page = (site / address / "index.html").read_text()
        return " ".join(html.unescape(re.sub("<[^>]*>", " ", page)).split())

    return read


def test_a_language_with_a_clear_winner(text_of):
    assert "ESLint is clearly best" in text_of("boards/scan-edition-2/by/language/javascript")
    assert "ESLint Top score · Clearly best if you use only javascript" in text_of("")


def test_a_board_that_is_too_close_to_call(text_of):
    assert "Pylint scores highest, but it is too close to call" in text_of("boards/scan")


def test_a_review_track_with_its_changes(text_of):
    assert re.search(r"down for noise.* 35\.3%", text_of("boards/review-edition-2"))
    assert re.search(r"The change under review.*\+ ?import tempfile", text_of("cases/rejected-rows"))


def test_trials_and_attempts_that_differ(text_of):
    entry = text_of("entries/example-random-edits")
    assert "Over 3 trials One trial fixed from 25.0% to 41.7%" in entry
    assert re.search(r"With further attempts.* 1 30\.6%.* 5 55\.6%", entry)


def test_a_correction_that_moved_scores(text_of):
    assert re.search(r"Revision 5 Correction.*price-feeds.* mypy 25\.0% 35\.3%", text_of("errata"))
    assert "Corrected in revision 5" in text_of("cases/price-feeds")


@pytest.mark.parametrize("address", ["", "about"])
def test_it_says_what_its_cases_are_for(text_of, address):
    assert re.search("written to demonstrate this site.* do not measure the tools", text_of(address))
