"""Drafts count only once accepted."""

import json

import pytest

from support.bench import write


@pytest.fixture
def mined(history):
    history.bug(message="Fix the \x1b[2Jlast page ##[error]")
    history.mine().ok()
    return history


def entry(history, case):
    submission = {"format": 1, "tool": "Moth", "organization": "Moth", "track": "scan", "date": "2027-01-02"}
    write(history.root / "submissions/moth/submission.yaml", submission)
    write(history.root / "submissions/moth/results.jsonl", [{"case": case, "findings": []}])


def test_the_list_shows_what_a_decision_needs_and_changes_nothing(mined):
    before = mined.files()
    out = mined.run("accept").ok().out
    for fact in (
        "shop/paging.py:5",
        "high confidence",
        "+1 -1 lines",
        "| -    pages = total // size",
        "2 drafts.",
    ):
        assert fact in out
    assert "\x1b" not in out and "##[" not in out
    assert mined.files() == before


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_accepting_keeps_edits_and_comments(mined, newline):
    name = mined.cases("scan")[0]["id"]
    path = mined.root / f"benchmark/cases/{name}.yaml"
    text = "# Mine.\n" + path.read_text().replace("draft: true", "draft: yes  # ask Ada") + "title: 'Pages'\n"
    write(path, text.replace("\n", newline))
    assert "Accepted 1 case; 1 draft left." in mined.run("accept", path).ok().out
    assert path.read_bytes().decode() == text.replace("yes  #", "false #").replace("\n", newline)
    assert "Accepted 0 cases (1 accepted before)" in mined.run("accept", name.upper()).ok().out


def test_later_cases_open_a_new_edition_and_leave_old_scores_alone(mined):
    mined.run("accept", "--all", "--unvouched").ok()
    entry(mined, mined.cases("scan")[0]["id"])
    for name in ("a", "b"):
        mined.bug(name)
        mined.mine().ok()
        assert "Edition 2 gains 1 case." in mined.run("accept", "--all", "--unvouched").ok().out
    assert sorted(case.get("edition", 1) for case in mined.cases("scan")) == [1, 2, 2]
    assert {case.get("edition", 1) for case in mined.cases("review")} == {1}
    mined.bug("still_a_draft")
    mined.mine().ok()
    [scored] = json.loads(mined.run("score", "--format", "json").ok().out)["entries"]
    assert (scored["cases"], scored["bugs"]) == (1, 1)


def test_a_rejected_draft_stays_away_until_asked_for(mined):
    fix = mined.only_bug("scan")["mined"]["fix_commit"]
    assert "Rejected 2 drafts" in mined.run("accept", "--reject", "--all").ok().out
    assert [name for name in mined.files() if "shop-" in name] == []
    assert "1  its draft was rejected" in mined.mine().out
    assert "Wrote 2 drafts" in mined.mine("--commit", fix).ok().out


def test_one_fault_accepts_nothing(mined):
    scan, review = (mined.cases(track)[0]["id"] for track in ("scan", "review"))
    (mined.root / f"benchmark/truth/{scan}.yaml").unlink()
    before = mined.files()
    assert "the draft has no truth" in mined.run("accept", "--all", "--unvouched").err
    assert f"did you mean `{scan}`" in mined.run("accept", review, scan[:-1]).err
    assert mined.run("accept", review, "--all").code == mined.run("accept", "--reject").code == 2
    assert mined.files() == before
    mined.run("accept", review).ok()
    assert "only a draft can be rejected" in mined.run("accept", "--reject", review).err
