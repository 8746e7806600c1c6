import json

import pytest

from needleboard.formats.revision import Revision
from needleboard.scoring.state import rules_digest
from needleboard.store.cases import load_valid_cases
from support.bench import FAR, HIT, write
from support.pages import built, text

DIFF = "--- a/shop/paging.py\n+++ b/shop/paging.py\n@@ -1 +1 @@\n-old\n+code\n"
RULES = {"judges": ["auto"]}


@pytest.fixture
def entered(bench):
    bench.settings(scan=RULES | {"limits": {"findings_per_case": 2, "cost_usd": 5}})
    bench.case("c1")
    bench.run("rescore", "--accept", "Launch").ok()
    bench.bundle("early", [{"case": "c1", "findings": [HIT, FAR], "cost_usd": 4}])
    return bench


def is_valid(bench, findings, **fields):
    said = [FAR | {"line": line} for line in range(1, findings + 1)]
    bench.bundle("new", [{"case": "c1", "findings": said, "cost_usd": 0}], **fields)
    return bench.run("validate", "new").code == 0


def test_an_edition_with_entries_takes_looser_limits_and_leaves_tighter_ones_to_the_next(entered):
    entered.settings(scan=RULES | {"limits": {"findings_per_case": 3, "cost_usd": 1, "finding_length": 30}})
    assert entered.scores()["early"]["found"] == 1
    assert "keeps the rules" in entered.run("rescore", "--accept", "Cheaper").ok().out
    assert entered.scores()["early"]["found"] == 1
    assert is_valid(entered, 3) and not is_valid(entered, 4)


def test_an_earlier_edition_keeps_all_its_limits_through_later_changes(entered):
    entered.case("c2", edition=2)
    for most in (1, 9):
        entered.settings(scan=RULES | {"limits": {"findings_per_case": most}})
        assert is_valid(entered, most, edition=2) and not is_valid(entered, most + 1, edition=2)
        assert not is_valid(entered, 3) and is_valid(entered, 2)
        entered.run("rescore", "--accept", "New limits").ok()
    entered.run("build").ok()
    assert (
        "Limits on a run, edition 1</dt>\n<dd>2 findings"
        in (entered.root / "site/submit/index.html").read_text()
    )


def test_a_new_condition_holds_where_the_entries_state_it(entered):
    limits = {"limits": {"findings_per_case": 2, "cost_usd": 5}}
    entered.settings(scan=RULES | limits | {"conditions": {"tests": ["no", "yes"]}})
    assert entered.scores()["early"]["board"] == "scan"
    entered.bundle("early", [{"case": "c1", "cost_usd": 4}], conditions={"tests": "no"})
    entered.run("rescore", "--accept", "A condition").ok()
    assert entered.scores()["early"]["board"] == "scan-tests-no"


def test_a_lower_number_of_entries_keeps_those_on_record(bench):
    bench.case("h1", held=True)
    bench.make_key()
    for name in ("a", "b"):
        bench.encrypted(name, {"h1": []}, organization="Acme")
    bench.run("rescore", "--accept", "Launch").ok()
    bench.encrypted("0", {"h1": []}, organization="Acme")
    bench.settings(entries_per_organization=1)
    assert list(bench.scores()) == ["a", "b"]


def told(bench, edition):
    track = load_valid_cases(bench.root).track("scan", edition)
    return track.prompt, track.condition_prompts


def test_an_edition_with_entries_keeps_the_prompts_that_they_ran_under(bench):
    def ask(prompt, hint):
        rules = {"conditions": {"hint": ["on"]}, "condition_prompts": {"hint": {"on": hint}}}
        bench.settings(scan=RULES | rules | {"prompt": prompt})

    ask("Find bugs.", "Look at paging.")
    bench.case("c1")
    bench.bundle("early", {"c1": [HIT]}, conditions={"hint": "on"})
    bench.run("rescore", "--accept", "Launch").ok()
    for number, prompt in enumerate(["Find logic bugs.", "Find every bug."], 2):
        ask(prompt, "Look closely.")
        assert "the scoring rules changed" in bench.run("build").err
        bench.case("c2", edition=2)
        assert f"Recorded revision {number}" in bench.run("rescore", "--accept", "A prompt").ok().out
        assert told(bench, 1) == ("Find bugs.", {"hint": {"on": "Look at paging."}})
        assert told(bench, 2) == (prompt, {"hint": {"on": "Look closely."}})
    site = built(bench)
    assert "Before scan.prompt: Find bugs. After scan.prompt: Find logic bugs." in text(site, "revisions/2")
    assert "Prompt, edition 1 Find bugs." in text(site, "method")
    assert "scan, edition 1 Find bugs." in text(site, "cases/c1")
    assert "Find bugs." not in text(site, "cases/c2")


def test_a_revision_that_recorded_no_prompt_stays_valid_until_one_does(bench):
    bench.settings(scan=RULES)
    bench.case("c1")
    bench.bundle("early", {"c1": [HIT]})
    bench.run("rescore", "--accept", "Launch").ok()
    path = bench.root / "benchmark/revisions/0001.json"
    revision = Revision.model_validate_json(path.read_text())
    revision.rules.has_prompts_and_dates = False
    revision.rules_digest = rules_digest(revision.rules)
    write(path, revision.model_dump_json(exclude_defaults=True))

    bench.settings(scan=RULES | {"prompt": "Find bugs."})
    assert json.loads(bench.run("score", "--format", "json").out)["revision"] == 1
    assert "Recorded revision 2" in bench.run("rescore", "--accept", "Upgraded").ok().out
    bench.settings(scan=RULES | {"prompt": "Find other bugs."})
    assert told(bench, 1) == ("Find bugs.", {})


@pytest.mark.parametrize("held", [False, True])
@pytest.mark.parametrize("edit", ["prompt: Look at line 41.", "scope: [shop/paging.py]"])
def test_what_one_case_tells_its_tools_changes_only_with_an_erratum(bench, edit, held):
    bench.case("c1", held=held)
    bench.bundle("early", {"c1": []})
    bench.run("rescore", "--accept", "Launch").ok()
    path = bench.root / "benchmark/cases/c1.yaml"
    write(path, path.read_text() + edit)
    assert "changed after revision 1" in bench.run("build").err
    bench.run("rescore", "--accept", "A hint").ok()
    erratum = text(built(bench), "revisions/2")
    assert "Task changed Case c1" in erratum and "Held truth changed" not in erratum


@pytest.mark.parametrize("edited", ["sources/c1/shop/paging.py", "sources/c1/new.py", "c1.diff"])
def test_a_cases_code_changes_only_with_an_erratum(bench, edited):
    folder = bench.root / "benchmark"
    write(folder / "sources/c1/shop/paging.py", "code\n")
    write(folder / "c1.diff", DIFF)
    bench.case("c1", source="sources/c1", diff="c1.diff")
    bench.bundle("early", {"c1": []})
    bench.run("rescore", "--accept", "Launch").ok()
    (folder / "c1.diff").write_bytes(DIFF.replace("\n", "\r\n").encode())
    assert json.loads(bench.run("score", "--format", "json").out)["revision"] == 1

    write(folder / edited, DIFF.replace("+code", "+easier code"))
    assert "changed after revision 1" in bench.run("build").err
    bench.run("rescore", "--accept", "Easier").ok()
    assert "Task changed Case c1" in text(built(bench), "revisions/2")


def test_a_revision_that_recorded_no_tasks_stays_valid_until_one_does(bench):
    bench.case("c1", prompt="Find bugs.")
    bench.bundle("early", {"c1": []})
    bench.run("rescore", "--accept", "Launch").ok()
    path = bench.root / "benchmark/revisions/0001.json"
    revision = Revision.model_validate_json(path.read_text())
    revision.rules.tasks = {}
    revision.rules_digest = rules_digest(revision.rules)
    write(path, revision.model_dump_json(exclude_defaults=True))

    assert json.loads(bench.run("score", "--format", "json").out)["revision"] == 1
    assert "Recorded revision 2" in bench.run("rescore", "--accept", "Upgraded").ok().out
    assert "Nothing has changed" in bench.run("rescore", "--accept", "Again").ok().out
    bench.case("c1", prompt="Find other bugs.")
    assert "changed after revision 2" in bench.run("build").err
