"""What came, when and from whom is recorded once, and ranks and limits rest on that record."""

import datetime
import json
import shutil
import subprocess
from contextlib import nullcontext

import pytest
import yaml

from needleboard.system import github
from support.bench import FAR, HIT, write
from support.judging import exported
from support.repositories import commit, git

HELD = [f"h{number}" for number in range(6)]
TODAY = datetime.date.today()


@pytest.fixture
def board(bench):
    bench.settings(scan={"judges": ["auto"]})
    write(bench.root / ".gitignore", "/site/\n/.needleboard/\n")
    for name in HELD:
        bench.case(name, held=True, tracks=["scan"])
    bench.make_key()
    bench.run("rescore", "--accept", "First").ok()
    commit(bench.root)
    return bench


@pytest.fixture
def authors(monkeypatch):
    """By commit, the account whose pull request GitHub says it came from."""
    known = {}

    class GitHub:
        def __init__(self, say):
            self.connected = nullcontext

        def merged_pull_request(self, owner, name, sha):
            assert (owner, name) == ("team", "board")
            return {"user": {"login": known[sha]}} if sha in known else None

    monkeypatch.setattr(github, "GitHub", GitHub)
    monkeypatch.setenv("GITHUB_REPOSITORY", "team/board")
    monkeypatch.setenv("GITHUB_TOKEN", "token")
    return known


def enter(board, name, said=(), organization="Acme", **fields):
    """Commit an entry as a vendor who sees no other would have made it."""
    settings = board.root / "benchmark/benchmark.yaml"
    before = settings.read_text()
    write(settings, before + "entries_per_organization: 100\n")
    shutil.rmtree(board.root / "submissions" / name, ignore_errors=True)
    stated = {"network": False, "truth_access": False, "organization": organization}
    board.encrypted(name, dict.fromkeys(HELD, said), **stated | fields)
    write(settings, before)
    return commit(board.root)


def record(board):
    board.run("rescore", "--update").ok()
    if git(board.root, "status", "--porcelain"):
        commit(board.root)
    return arrivals(board)


def arrivals(board):
    return yaml.safe_load((board.root / "benchmark/arrivals.yaml").read_text())["arrivals"]


def backdate(board, days):
    dated = [arrival | {"date": str(TODAY - datetime.timedelta(days))} for arrival in arrivals(board)]
    write(board.root / "benchmark/arrivals.yaml", {"arrivals": dated})
    commit(board.root)


def propose(board, change, *options):
    git(board.root, "checkout", "--quiet", "-B", "proposed")
    change()
    if git(board.root, "status", "--porcelain"):
        commit(board.root)
    git(board.root, "checkout", "--quiet", "main")
    return board.run("check-pr", "proposed", *options)


def test_an_arrival_is_recorded_once_in_the_order_of_the_merges(board, authors):
    authors[enter(board, "z", date="2020-01-01")] = "ada"
    enter(board, "a", organization="Bee")
    board.run("rescore").ok()
    assert not (board.root / "benchmark/arrivals.yaml").exists()
    first = record(board)
    assert [(one["submission"], one["date"], one.get("account")) for one in first] == [
        ("z", str(TODAY), "ada"),
        ("a", str(TODAY), None),
    ]
    board.run("encrypt", "--new-key").ok()
    board.run("retire", *HELD).ok()
    board.run("rescore", "--accept", "Retired").ok()
    assert arrivals(board) == first
    assert [entry["barred"] for entry in board.scores().values()] == [None, None]


def test_encrypting_a_merged_entry_is_no_new_arrival(board):
    board.bundle("plain", dict.fromkeys(HELD, (HIT,)))
    record(board)
    board.run("encrypt").ok()
    assert len(record(board)) == 1


def test_a_shallow_clone_credits_nobody_with_the_entries_in_it(board, authors, tmp_path):
    authors[enter(board, "a")] = "ada"
    git(tmp_path, "clone", "--quiet", "--depth", "1", f"file://{board.root}", "shallow")
    board.root = tmp_path / "shallow"
    assert "account" not in record(board)[0]


@pytest.mark.parametrize("recorded", [False, True])
def test_results_that_are_replaced_after_a_retirement_take_no_rank(board, recorded):
    enter(board, "honest", [FAR], "Bee")
    enter(board, "sleeper")
    board.run("retire", *HELD).ok()
    board.run("rescore", "--accept", "Retired").ok()
    shutil.rmtree(board.root / "submissions/sleeper")
    board.bundle("sleeper", dict.fromkeys(HELD, (HIT,)), organization="Acme")
    if recorded:
        assert [one.get("late") for one in record(board)] == [None, None, True]
    scores = board.scores()
    assert [scores["sleeper"][field] for field in ("found", "barred")] == [6, "entered late"]
    assert scores["honest"]["rank_range"] == [1, 1]


def test_results_that_are_replaced_before_it_keep_their_rank(board):
    enter(board, "again")
    record(board)
    enter(board, "again", [HIT])
    board.run("retire", *HELD).ok()
    assert board.scores()["again"]["rank_range"] == [1, 1]


def test_a_build_never_asks_git(board, monkeypatch):
    for name in ("z1", "z2", "z3", "a4"):
        enter(board, name)
    with monkeypatch.context() as patched:
        patched.setattr(subprocess, "run", None)
        assert board.scores() == {}
        assert "record which came first" in board.run("score").err
    record(board)
    shutil.rmtree(board.root / ".git")
    assert list(board.scores()) == ["z1", "z2", "z3"]


@pytest.mark.parametrize(("days", "admitted"), [(89, False), (90, True)])
def test_the_limit_is_on_the_last_90_days(board, days, admitted):
    for name in "abc":
        enter(board, name)
    record(board)
    backdate(board, days)
    checked = propose(board, lambda: enter(board, "d"))
    assert (checked.code == 0) == admitted
    assert (f"under a new id from {TODAY + datetime.timedelta(1)}" in checked.out) != admitted
    git(board.root, "merge", "--quiet", "proposed")
    record(board)
    assert ("d" in board.scores()) == admitted


def test_an_entry_is_judged_before_its_arrival_is_recorded(board):
    for name in "abcd":
        enter(board, name, [FAR | {"description": f"Remark {name * 2}"}])
    assert len(exported(board, "--pairs", "all", "--submission", "d")) == len(HELD)


def test_replacing_or_deleting_results_frees_no_place(board):
    for said in ([], [FAR], [HIT]):
        enter(board, "a", said)
        record(board)
    enter(board, "a", [HIT, FAR])
    assert board.scores() == {}
    shutil.rmtree(board.root / "submissions/a")
    commit(board.root)
    assert "(a, a, a, b), and the limit is 3" in propose(board, lambda: enter(board, "b")).out


def test_an_organization_belongs_to_its_first_account_and_those_that_are_added(board, authors):
    authors[enter(board, "a")] = "Ada"
    record(board)
    assert (
        "warning: organization" not in propose(board, lambda: enter(board, "b"), "--author", "ada").ok().out
    )
    assert "nothing shows that the author speaks for it" in board.run("check-pr", "proposed").ok().out
    refused = board.run("check-pr", "proposed", "--author", "eve")
    assert refused.code == 1 and "`eve` is not an account of `Acme`" in refused.out
    write(board.root / "benchmark/entries.yaml", {"organizations": {"acme": ["Eve"]}})
    for author in ("eve", "ada"):
        board.run("check-pr", "proposed", "--author", author).ok()


def test_a_stranger_cannot_withdraw_an_entry_or_take_over_a_new_name(board, authors):
    def rewrite(old, new):
        write(description, description.read_text().replace(old, new))

    description = board.root / "submissions/a/submission.yaml"
    authors[enter(board, "a")] = "ada"
    record(board)
    assert propose(board, lambda: rewrite("tool:", "withdrawn: Bad.\ntool:"), "--author", "eve").code == 1
    propose(board, lambda: rewrite("Acme", "Apex"), "--author", "ada").ok()
    git(board.root, "merge", "--quiet", "proposed")
    assert propose(board, lambda: enter(board, "b", organization="Apex"), "--author", "eve").code == 1
    checked = propose(board, lambda: enter(board, "b", organization="Other"), "--author", "ada")
    assert "`ada` has also entered as" in checked.ok().out


@pytest.mark.parametrize("records", [{}, {"entries": {"a": {"run_by": "maintainers"}}}])
def test_an_organization_with_no_known_account_is_closed_to_strangers(board, records):
    write(board.root / "benchmark/entries.yaml", records)
    enter(board, "a")
    record(board)
    path = board.root / "submissions/a/submission.yaml"
    for change in (lambda: write(path, path.read_text() + "withdrawn: Bad.\n"), lambda: enter(board, "b")):
        assert "`eve` is not an account of `Acme`" in propose(board, change, "--author", "eve").out


def test_nobody_renames_an_entry_to_a_reserved_name(board, authors):
    write(board.root / "benchmark/entries.yaml", {"organizations": {"Rival": ["ada"]}})
    authors[enter(board, "a")] = "eve"
    record(board)
    path = board.root / "submissions/a/submission.yaml"
    refused = propose(
        board, lambda: write(path, path.read_text().replace("Acme", "Rival")), "--author", "eve"
    )
    assert refused.code == 1 and "`eve` is not an account of `Rival`" in refused.out


def test_a_deleted_entrys_arrival_serves_no_other_entry(board, authors):
    for name, author in (("a", "ada"), ("parked", "eve")):
        authors[enter(board, name)] = author
    record(board)
    shutil.rmtree(board.root / "submissions/parked")
    commit(board.root)
    refused = propose(board, lambda: enter(board, "parked"), "--author", "ada")
    assert refused.code == 1 and "an entry that was deleted had this id" in refused.out


def test_a_strangers_entries_use_no_place_even_if_they_are_merged(board, authors):
    for name, author in (("a", "ada"), ("junk-1", "eve"), ("junk-2", "eve"), ("b", "ada"), ("c", "ada")):
        authors[enter(board, name)] = author
    record(board)
    assert list(board.scores()) == ["a", "b", "c"]
    propose(board, lambda: shutil.rmtree(board.root / "submissions/junk-1"), "--author", "eve").ok()


@pytest.mark.parametrize(
    "name",
    [
        "\u0410cme",
        "\u0410\u0421\u041c\u0415",
        "Ac\u200bme",
        "Acrne",
        "Acmé",
        "A.C.M.E.",
        "Acme\u3164",
        "\uff21cme",
    ],
)
def test_a_look_alike_name_is_refused_unless_the_maintainers_list_it(board, name):
    enter(board, "a")
    refused = propose(board, lambda: enter(board, "b", organization=name))
    assert refused.code == 1 and "looks like `acme`" in refused.out
    write(board.root / "benchmark/entries.yaml", {"organizations": {name: []}})
    board.run("check-pr", "proposed").ok()


@pytest.mark.parametrize("name", ["Acne", "Acme Labs", "ACME", "\u4e2d\u6587\u516c\u53f8"])
def test_other_names_pass(board, name):
    enter(board, "a")
    propose(board, lambda: enter(board, "b", organization=name)).ok()


def test_only_the_maintainers_name_a_human_baseline(board):
    checked = propose(board, lambda: enter(board, "people", kind="human"))
    assert "only the maintainers name a human baseline" in checked.out
    git(board.root, "merge", "--quiet", "proposed")
    assert board.scores()["people"]["kind"] == "tool"
    write(board.root / "benchmark/entries.yaml", {"entries": {"people": {"run_by": "source"}}})
    assert board.scores()["people"]["kind"] == "human"


@pytest.mark.parametrize(("days", "code"), [(1, 0), (2, 1)])
def test_a_run_cannot_be_in_the_future(bench, days, code):
    bench.case("c1")
    bench.bundle("a", {"c1": []}, date=str(TODAY + datetime.timedelta(days)))
    checked = bench.run("validate")
    assert (checked.code, "date: it is in the future" in checked.out) == (code, bool(code))
    assert list(bench.scores()) == ["a"]


def test_entries_of_earlier_releases_arrive_on_the_day_of_their_first_revision(board):
    enter(board, "a")
    record(board)
    (board.root / "benchmark/arrivals.yaml").unlink()
    path = board.root / "benchmark/revisions/0002.json"
    write(path, json.dumps(json.loads(path.read_text()) | {"date": "2026-05-01"}))
    enter(board, "b")
    board.run("upgrade").ok()
    assert [one["date"] for one in record(board)] == ["2026-05-01", str(TODAY)]
