"""What a case page says of each run."""

import re
from html import unescape

import pytest

from needleboard.formats.keys import bug_key
from needleboard.formats.truth import Bug
from support.bench import BUG, FAR, HIT, key, write

MODEL = {"judge": "opus", "kind": "model"}


@pytest.fixture
def case(bench):
    bench.case("c1")
    return bench


def said(bench):
    bench.run("build").ok()
    html = (bench.root / "site/cases/c1/index.html").read_text().partition('id="_said"')[2]
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", html)).split())


def test_a_repeat_of_a_match_is_not_called_unmatched(case):
    case.bundle("a", {"c1": [HIT, FAR]})
    case.match("c1", HIT, ["b1"], **MODEL)
    case.match("c1", FAR, [], reason="An importer's sentence.", **MODEL)
    case.verdict("c1", question="triage", finding=key(FAR), answer="repeat", repeats=[key(HIT)], **MODEL)
    text = said(case)
    assert "Repeats a match" in text and "Matches no known bug" not in text and "importer" not in text


def test_an_overruled_run_says_so(case):
    case.bundle("a", {"c1": [HIT]})
    case.match("c1", HIT, ["b1"], **MODEL)
    bug = bug_key(Bug.model_validate(BUG), "scan")
    case.verdict("c1", question="outcome", check="found", submission="a", bug=bug, answer=False)
    text = said(case)
    assert "A judge ruled that the run did not find it." in text and "but overruled" in text
    assert "Describes" not in text and "None of its findings" not in text


@pytest.mark.parametrize(
    ("passed", "sentence"),
    [(True, "It was judged not to resolve the case."), (False, "A judge overruled its checks.")],
)
def test_an_overruled_patch_says_so(case, passed, sentence):
    write(case.bundle("a", [{"case": "c1", "patch": "p.diff"}], track="repair") / "p.diff", "patch")
    for check in ("target", "preservation"):
        tests = {"judge": "verify", "kind": "test", "reason": "One log."}
        case.verdict("c1", question="outcome", check=check, submission="a", answer=passed, **tests)
    case.verdict("c1", question="outcome", check="fixed", submission="a", answer=not passed)
    text = said(case)
    assert sentence in text and text.count("One log.") == 1


def test_a_contaminated_run_shows_what_the_tool_said(case):
    case.bundle("a", {"c1": [HIT]})
    case.verdict("c1", question="outcome", check="contaminated", submission="a", answer=True)
    assert f"{HIT['description']} Not judged, as the run is a miss" in said(case)


def test_a_reason_is_printed_once(case):
    case.bundle("a", {"c1": [FAR]})
    case.match("c1", FAR, [], reason="Only style.")
    case.verdict("c1", question="triage", finding=key(FAR), answer="low-value", reason="Only style.")
    assert said(case).count("Only style.") == 1


@pytest.fixture
def two_bugs(bench):
    """The keys of a case's two bugs, by track and id."""
    bugs = [BUG, BUG | {"id": "b2", "description": "The total of `cart.items` is stale " + "`and then` " * 9}]
    bench.case("c1", bugs)
    return lambda track: {bug["id"]: bug_key(Bug.model_validate(bug), track) for bug in bugs}


def test_each_judge_has_its_own_answer_and_reason(bench, two_bugs):
    bench.bundle("a", {"c1": [HIT]})
    for judge, answer in (("ann", ["b1"]), ("bo", ["b1"]), ("cy", ["b2"])):
        fields = {"judge": judge, "kind": "model", "reason": f"So says {judge}.", "answer": answer}
        bench.verdict("c1", question="match", finding=key(HIT), bugs=two_bugs("scan"), **fields)
    text = said(bench)
    assert "✓ Describes b1 ann (model): describes b1, not b2 So says ann." in text
    assert "cy (model): describes b2 (outvoted), not b1 (outvoted) So says cy." in text
    assert "The total of cart.items is stale" in text and "`" not in text


def test_a_judge_who_was_asked_bug_by_bug_keeps_each_reason(bench, two_bugs):
    bench.bundle("a", {"c1": [HIT]})
    for (bug, digest), answer in zip(two_bugs("scan").items(), (["b1"], []), strict=True):
        fields = {"bugs": {bug: digest}, "answer": answer, "reason": f"About {bug}."}
        bench.verdict("c1", question="match", finding=key(HIT), **fields, **MODEL)
    grade = {"scale": "detection", "bug": two_bugs("scan")["b1"], "answer": 3, "reason": "A sound fix."}
    bench.verdict("c1", question="grade", submission="a", **grade, **MODEL)
    text = said(bench)
    assert "opus (model): describes b1 About b1. opus (model): not b2 About b2." in text
    assert "Detection grade found, with a correct fix opus (model) A sound fix." in text


def test_a_patch_that_was_judged_bug_by_bug_shows_each_verdict(bench, two_bugs):
    write(bench.bundle("a", [{"case": "c1", "patch": "p.diff"}], track="repair") / "p.diff", "patch")
    for judge, bug, answer in (
        ("ann", "b1", True),
        ("ann", "b2", False),
        ("bo", "b2", False),
        ("cy", "b2", True),
    ):
        fields = {"judge": judge, "bug": two_bugs("repair")[bug], "reason": f"{judge} on {bug}."}
        bench.verdict("c1", question="outcome", check="fixed", submission="a", answer=answer, **fields)
    first, second = said(bench).split("b2 (The total")
    assert "Resolved ✓ yes ann (person) ann on b1." in first
    assert "Resolved ✕ no ann (person): ✕ no ann on b2." in second
    assert "cy (person): ✓ yes (outvoted) cy on b2." in second


def test_a_bug_shows_its_issue(bench):
    bench.case("c1", [BUG | {"issue": "A reporter saw a <kumquat>."}])
    bench.run("build").ok()
    assert "A reporter saw a &lt;kumquat&gt;." in (bench.root / "site/cases/c1/index.html").read_text()


def test_a_finding_and_its_verdict_stay_text(case):
    markup = '<i onclick="x">`<u>`'
    finding = {"file": markup, "description": markup, "suggested_fix": markup, "severity": markup}
    case.bundle("a", {"c1": [finding]})
    case.match("c1", finding, [], judge=markup, reason=markup)
    text = said(case)
    assert (text.count('<i onclick="x">'), text.count("`<u>`"), text.count(" <u> ")) == (6, 4, 2)
    assert f"Tool’s severity: {markup}" in text
