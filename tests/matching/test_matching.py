from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from needleboard.matching.auto import KnownBug, Span, assess

FILE = "shop/paging.py"
TEXT = "The last page of results is dropped when the total is a multiple of the page size."
BUG = KnownBug(TEXT, (Span(FILE, 40, 42),))
UNDESCRIBED = KnownBug("", BUG.spans)
SAME = "Drops the last page if total is an exact multiple of page_size"
UNRELATED = (
    "The session cookie is stored after logout, so a shared browser keeps showing the previous account."
)
ACCEPTED, LISTED, IGNORED = (True, True), (True, False), (False, False)


class Finding(NamedTuple):
    description: str
    file: str | None = None
    line: int | None = None
    end_line: int | None = None


def run(findings, bugs, tolerance=5):
    return assess(findings, bugs, tolerance=tolerance, files=list)


def answer(finding, bug, tolerance=5):
    assessment = run([finding], [bug], tolerance)
    return assessment.listed.item(), assessment.accepted.item()


@pytest.mark.parametrize(
    ("finding", "expected"),
    [
        (Finding(SAME), ACCEPTED),
        (Finding(SAME.upper()), ACCEPTED),
        (Finding(SAME, FILE), ACCEPTED),
        (Finding(SAME, "./"), ACCEPTED),
        (Finding(SAME, FILE, 45), ACCEPTED),
        (Finding(SAME, FILE, 300), ACCEPTED),
        (Finding(SAME, "shop/cart.py", 41), LISTED),
        (Finding(UNRELATED), IGNORED),
        (Finding("page"), LISTED),
        (Finding("Off-by-one in the range bound", FILE, 41), ACCEPTED),
        (Finding("Off-by-one in the range bound", "/ci/work/" + FILE, 38, 44), ACCEPTED),
        (Finding("Off-by-one in the range bound", FILE, 47), LISTED),
        (Finding("Off-by-one in the range bound", FILE, 48), IGNORED),
        (Finding("Off-by-one in the range bound", FILE, 1, 90), LISTED),
        (Finding("Off-by-one in the range bound", FILE, 1, 400), IGNORED),
        (Finding("Off-by-one in the range bound", FILE), IGNORED),
        (Finding("Off-by-one in the range bound", FILE, 10**400), IGNORED),
        (Finding(UNRELATED, FILE, 41), LISTED),
        (Finding("Unused variable `total`", FILE, 41), LISTED),
        (Finding("Possible SQL injection", FILE, 41), LISTED),
        (Finding("Trailing whitespace", FILE, 41), LISTED),
    ],
)
def test_a_described_bug(finding, expected):
    assert answer(finding, BUG) == expected


@pytest.mark.parametrize(
    ("finding", "expected"),
    [
        (Finding(UNRELATED, FILE, 41), ACCEPTED),
        (Finding(UNRELATED, FILE, 35), ACCEPTED),
        (Finding(UNRELATED, FILE, 34), IGNORED),
        (Finding(UNRELATED, FILE, 1, 90), LISTED),
        (Finding(UNRELATED, FILE), IGNORED),
        (Finding("A page is lost in shop/paging.py."), LISTED),
        (Finding("A page is lost in repaging.py"), IGNORED),
        (Finding("A page is lost in paging.py", FILE, 300), IGNORED),
    ],
)
def test_a_bug_with_only_a_location(finding, expected):
    assert answer(finding, UNDESCRIBED) == expected


def test_a_bug_with_a_file_but_no_line_needs_words_to_be_accepted():
    bug = KnownBug(TEXT, (Span(FILE),))
    assert answer(Finding("Off-by-one", FILE, 7), bug) == LISTED
    assert answer(Finding(SAME, FILE, 7), bug) == ACCEPTED


def test_a_broad_finding_counts_on_an_equally_broad_bug():
    assert answer(Finding("Off-by-one", FILE, 10, 70), KnownBug("", (Span(FILE, 12, 70),))) == ACCEPTED


def test_tolerance_and_overlapping_spans():
    bug = KnownBug("", (Span(FILE, 10, 60), Span(FILE, 20), *(Span(FILE, n) for n in range(100, 40000, 10))))
    lines = [9, 10, 50, 61, 30000, 30001]
    listed = run([Finding("x", FILE, line) for line in lines], [bug], tolerance=0).listed
    assert listed.ravel().tolist() == [False, True, True, False, True, False]


def test_location_alone_earns_only_the_closest_bug():
    assessment = run([Finding("Wrong", FILE, 41)], [UNDESCRIBED, KnownBug("", (Span(FILE, 44),))])
    assert assessment.listed.tolist() == [[True, True]]
    assert assessment.accepted.tolist() == [[True, False]]


def test_a_finding_does_not_earn_a_second_bug_that_is_worded_alike():
    login, checkout = "Missing null check on user in login handler", "Missing null check on order in checkout"
    bugs = [KnownBug(login, (Span(FILE, 10),)), KnownBug(checkout, (Span(FILE, 90),))]
    findings = [Finding(login, FILE, 10), Finding(login), Finding(f"{login}. {checkout}")]
    assert run(findings, bugs).accepted.tolist() == [[True, False], [True, False], [True, True]]


def test_same_file():
    findings = [Finding("x", FILE), Finding("x", "./" + FILE, 900), Finding("x", "a.py", 41), Finding(SAME)]
    assert run(findings, [BUG]).same_file.ravel().tolist() == [True, True, False, False]


def test_a_long_list_of_guesses_is_not_accepted():
    guesses = " ".join(f"{n}x" for n in range(300))
    assert not run([Finding(f"{guesses} {SAME}")], [BUG]).accepted.item()


def test_identifiers_match_across_spellings():
    chance = run([Finding("max_retry_count"), Finding("MaxRetryCount")], [KnownBug("maxRetryCount")]).chance
    assert chance[0, 0] == chance[1, 0] > 0.5


@pytest.mark.parametrize(
    ("bug", "same", "other"),
    [
        (
            "总数是页面大小的倍数时最后一页被丢弃",
            "当总数为页面大小的倍数。会丢弃最后一页",
            "用户密码以明文形式写入日志",
        ),
        ("Последняя страница результатов теряется", "ТЕРЯЕТСЯ последнюю страницу", "Пароль пишется в журнал"),
        ("La dernière page est supprimée", "Derniere page supprimee", "Mot de passe écrit au journal"),
    ],
)
def test_other_languages(bug, same, other):
    assert answer(Finding(same), KnownBug(bug)) == ACCEPTED
    assert answer(Finding(other), KnownBug(bug)) == IGNORED


@pytest.mark.parametrize(("findings", "bugs"), [(0, 0), (0, 2), (2, 0), (2, 1)])
def test_empty_input(findings, bugs):
    reports = [Finding("")] * findings
    assessment = run(reports, [KnownBug("")] * bugs)
    assert assessment.chance.shape == (findings, bugs)
    assert not assessment.listed.any()


WORDS = [*TEXT.split(), "pageSize", "page_", "_size", "null", "nil", "typo", "最后一页", "é", "\0", "\ud800"]
texts = st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=12).map(" ".join)
paths = st.sampled_from([FILE, "admin/paging.py", "paging.py", "/ci/" + FILE])
lines = st.none() | st.integers(1, 20) | st.just(500)
some_findings = st.lists(st.builds(Finding, texts, st.none() | paths, lines, lines), min_size=1, max_size=6)
spans = st.lists(st.builds(Span, paths, lines, lines), max_size=3).map(tuple)
some_bugs = st.lists(st.builds(KnownBug, texts, spans), min_size=1, max_size=4)
quick = settings(derandomize=True, max_examples=100, deadline=None)


@quick
@given(some_findings, some_bugs, st.data())
def test_a_row_depends_only_on_its_finding_and_the_set_of_bugs(findings, bugs, data):
    order = data.draw(st.permutations(range(len(bugs))))
    together = run(findings, bugs)
    assert np.array_equal(together.accepted, together.chance >= 0.5)
    assert not (together.accepted & ~together.listed).any()
    for row, finding in enumerate(findings):
        alone = run([finding], [bugs[column] for column in order])
        for name, table in vars(together).items():
            assert np.array_equal(table[row, order], getattr(alone, name)[0]), name
