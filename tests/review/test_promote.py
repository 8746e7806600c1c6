import pytest
import yaml

from needleboard.formats.keys import bug_key
from needleboard.formats.truth import Bug
from support.bench import BUG, FAR, key, write
from support.judging import exported, verdicts
from support.shop import FIX, send

NEW = {
    "file": "./shop/cart.py",
    "line": 7,
    "description": "Zebra: the discount is applied twice\nto a basket",
}
ALIKE = {"file": "shop/cart.py", "line": 8, "description": "A basket gets the discount twice"}


def accept(bench, finding=NEW):
    bench.verdict("c1", question="triage", finding=key(finding), answer="new-bug")


def listed(bench):
    return [
        line.split()[0] for line in bench.run("promote").ok().out.splitlines() if line.startswith("triage-")
    ]


@pytest.fixture
def shop(bench):
    bench.case("c1")
    bench.bundle("zebra", {"c1": [NEW]})
    bench.bundle("yak", {"c1": [ALIKE]})
    accept(bench)
    return bench


def test_a_model_that_promotes_is_not_taken_for_a_person(shop):
    shop.verdict("c1", question="triage", finding=key(NEW), answer="new-bug", judge="tiny", kind="model")
    shop.run("promote", *listed(shop), "--judge", "tiny").ok()
    assert [verdicts(shop, "c1")[-1][name] for name in ("question", "kind")] == ["match", "model"]


def test_a_promoted_bug_counts_for_every_entry(shop):
    done = shop.run("promote", *listed(shop), "--set", "severity=low", "--set", "end_line=9").ok()
    assert "Added bug b2" in done.out and "needleboard rescore" in done.out
    bug = yaml.safe_load((shop.root / "benchmark/truth/c1.yaml").read_text())["bugs"][1]
    assert (bug["locations"], bug["severity"]) == (
        [{"file": "shop/cart.py", "line": 7, "end_line": 9}],
        "low",
    )
    assert bug["description"].startswith("[tool]: the discount")
    scores = shop.scores()
    assert [(scores[name]["bugs"], scores[name]["confirmed"]) for name in ("zebra", "yak")] == [
        (2, 1),
        (2, 0),
    ]
    assert [row["bug"] for row in exported(shop)] == ["b2", "b1", "b1"]
    assert listed(shop) == []


@pytest.mark.parametrize(
    "text",
    [
        "# one é\nbugs:\n  # two\n  - id: b1  # three\n\n# four\ndisputed: Maybe.\n",
        "# one\r\nbugs:\r\n- id: b1\r\n  description: |\r\n    Text\r\n    # two\r\n",
        "\ufeff# one\nbugs: []  # two\ndisputed: Maybe.\n",
        "bugs: [{id: b1},]  # one\n",
        '{"bugs": []}  # one\n',
        "---\nbugs:\n    -   id: b1\n... # one\n",
    ],
)
def test_comments_are_kept(shop, text):
    path = write(shop.root / "benchmark/truth/c1.yaml", text)
    assert "rewritten" not in shop.run("promote", *listed(shop), "--set", "id=new").ok().out
    after = path.read_bytes().decode()
    assert after.count("#") == text.count("#") and ("\r\n" in after) == ("\r\n" in text)
    assert yaml.safe_load(after)["bugs"][-1]["id"] == "new"
    assert shop.scores()["zebra"]["confirmed"] == 1


def test_a_layout_that_cannot_be_extended_is_rewritten(shop):
    path = write(
        shop.root / "benchmark/truth/c1.yaml", "bugs: [{id: b1, description: 2027-13-45}]  # no date\n"
    )
    assert "without its comments" in shop.run("promote", *listed(shop)).ok().out
    assert [bug["id"] for bug in yaml.safe_load(path.read_text())["bugs"]] == ["b1", "b2"]


def test_the_same_bug_in_other_words_is_not_added_twice(shop):
    accept(shop, ALIKE)
    first, second = listed(shop)
    shop.run("promote", first).ok()
    assert "may describe a known bug" in shop.run("promote", second).err


@pytest.mark.parametrize(
    ("field", "message"), [("id=B1", "two bugs have the id"), ("severty=low", "did you mean `severity`")]
)
def test_a_bad_field_changes_nothing(shop, field, message):
    before = {path: path.read_bytes() for path in shop.root.glob("benchmark/*/c1.*")}
    assert message in shop.run("promote", *listed(shop), "--set", field).err
    assert {path: path.read_bytes() for path in before} == before


def test_only_an_accepted_finding_is_promoted(shop):
    shop.bundle("gnu", {"c1": [FAR]})
    [row] = exported(shop, "--ask", "triage", "--submission", "gnu")
    assert "accepted as a new bug" in shop.run("promote", row["id"]).err


def test_a_held_bug_stays_held_and_out_of_logs(bench, monkeypatch):
    bench.case("c1", held=True)
    bench.bundle("zebra", {"c1": [NEW]})
    accept(bench)
    assert listed(bench) == []
    with monkeypatch.context() as terminal:
        terminal.setenv("NEEDLEBOARD_SHOW_HELD", "1")
        [name] = listed(bench)
    assert "c1" not in bench.run("promote", name).ok().text
    assert "discount" in (bench.held / "truth/c1.yaml").read_text()
    assert bench.scores()["zebra"]["confirmed"] == 1


@pytest.mark.parametrize("known", [[], [BUG]], ids=["in a control", "beside a fixed bug"])
def test_promoting_changes_no_repair_score(bench, known):
    bench.case("c1", known)
    bench.case("c2")
    bench.bundle("zebra", {"c1": [NEW]})
    send(bench, "eager", c1=FIX, c2=FIX)
    send(bench, "sparing", c2=FIX)
    fixed = {"question": "outcome", "check": "fixed", "answer": True}
    bench.verdict("c1", submission="eager", bug=bug_key(Bug(**BUG), "repair"), **fixed)
    for name in ("eager", "sparing"):
        bench.verdict("c2", submission=name, **fixed)
    accept(bench)
    before = bench.scores()
    bench.run("promote", *listed(bench), "--set", "category=arithmetic").ok()
    after = bench.scores()
    assert (before.pop("zebra")["bugs"] + 1, 1) == (after["zebra"]["bugs"], after.pop("zebra")["confirmed"])
    assert (after, after["eager"]["resolved"]) == (before, 1)
    bench.run("build").ok()
