"""What a board says of its bugs' ages, and of what each entry's model can have seen."""

from datetime import date

import pytest

from needleboard.formats.revision import HeldRevision
from needleboard.public.view import publication
from needleboard.scoring.state import case_states, held_digest, rules_digest, with_dates
from needleboard.store.loading import load_project
from needleboard.store.revisions import load_revisions
from support.bench import BUG, HIT, write
from support.pages import built, text

# Twelve old bugs, two in a quarter of their own, and ten new ones.
DAYS = ["2025-02-10"] * 12 + ["2025-12-31"] * 2 + ["2026-04-01"] * 10
CASES = [f"c{number:02}" for number in range(len(DAYS))]


def fill(bench, *, held=False, days=DAYS):
    """`recaller` finds only the old bugs, and the other entries find only the newer ones."""
    bench.settings(scan={"judges": ["auto"]})
    for name, day in zip(CASES, days, strict=True):
        bench.case(name, [BUG | {"fixed_on": day}], held=held)
    old, newer = ({name: [HIT] * (name in part) for name in CASES} for part in (CASES[:12], CASES[12:]))
    bench.bundle("recaller", old, knowledge_cutoff="2026-03-31")
    bench.bundle("early", newer, knowledge_cutoff="2025-06-30")
    bench.bundle("silent", newer)
    if held:
        bench.run("rescore", "--accept", "First").ok()


def headline(bench):
    return publication(bench.root).view().boards[0].headline


def test_scores_are_broken_down_by_the_quarter_of_the_fix(bench):
    fill(bench)
    cells = headline(bench).breakdowns["date_fixed"]
    assert {cell.label: cell.successes["recaller"] for cell in cells} == {
        "2025 Q1": 12,
        "2025 Q4": 0,
        "2026 Q2": 0,
    }


def test_entries_are_compared_on_the_bugs_that_are_newer_than_their_models(bench):
    fill(bench)
    first, second = headline(bench).unseen
    assert (first.label, first.targets, first.successes) == ("From 2025 Q4", 12, {"early": 12})
    assert (second.label, second.successes) == ("From 2026 Q2", {"early": 10, "recaller": 0})
    assert second.rank_ranges == {"early": (1, 1), "recaller": (2, 2)}
    assert "early 100% 72–100 ★ 100%" in text(built(bench), "boards/scan/by/date_fixed").split("Only the")[1]


def test_a_few_held_cases_cannot_be_had_by_subtracting_one_period_from_another(bench):
    fill(bench, held=True)
    bench.case("c24", [BUG | {"fixed_on": "2026-07-01"}], held=True)
    for name in ("recaller", "early", "silent"):
        with (bench.root / f"submissions/{name}/results.jsonl").open("a") as rows:
            rows.write('{"case": "c24"}\n')
    bench.run("rescore", "--accept", "One more").ok()
    standing = headline(bench)
    assert [(cell.label, cell.targets) for cell in standing.breakdowns["date_fixed"]] == [
        ("2025 Q1", 12),
        ("all others", 13),
    ]
    assert standing.unseen == []


@pytest.mark.parametrize("held", [False, True])
def test_the_board_gives_its_age_and_marks_a_model_that_can_have_seen_most_fixes(bench, held):
    fill(bench, held=held)
    view = publication(bench.root).view()
    assert view.boards[0].mostly_fixed_by == date(2025, 12, 1)
    assert [name for name, entry in view.entries.items() if entry.may_know_fixes] == ["recaller"]
    home = text(built(bench))
    assert "had fixed most of these bugs by December 2025" in home
    assert "may know the fixes Its model was trained" in home


def test_a_board_whose_bugs_are_mostly_undated_gives_no_age(bench):
    bench.case("dated", [BUG | {"fixed_on": "2020-01-01"}])
    bench.case("undated")
    bench.bundle("a", {"dated": [], "undated": []}, knowledge_cutoff="2026-01-31")
    view = publication(bench.root).view()
    assert (view.boards[0].mostly_fixed_by, view.entries["a"].may_know_fixes) == (None, False)


def test_too_few_held_cases_give_no_age(bench):
    bench.case("held", [BUG | {"fixed_on": "2020-01-01"}], held=True)
    bench.bundle("a", {"held": []}, knowledge_cutoff="2026-01-31")
    view = publication(bench.root).view()
    assert (view.boards[0].mostly_fixed_by, view.entries["a"].may_know_fixes) == (None, False)


def test_a_board_whose_totals_are_withheld_gives_no_age(bench):
    """Beside the other board's age, it would tell that the one further case has an old bug."""
    bench.settings(tracks={"review": {"task": "find"}, "scan": {"task": "find"}})
    for month in range(1, 7):
        bench.case(f"h{month}", [BUG | {"fixed_on": f"2025-0{month}-01"}], held=True)
    bench.case("h0", [BUG | {"fixed_on": "2020-01-01"}], held=True, tracks=["scan"])
    bench.bundle("a", {f"h{number}": [] for number in range(7)}, knowledge_cutoff="2025-03-31")
    view = publication(bench.root).view()
    assert [board.mostly_fixed_by for board in view.boards] == [date(2025, 4, 1), None]
    assert not view.entries["a"].may_know_fixes


def forget_dates(bench):
    """Make the first revision as an earlier release wrote it."""
    project, path = load_project(bench.root), bench.root / "benchmark/revisions/0001.json"
    revision, cases = load_revisions(project)[0], with_dates(case_states(project, held=True), {})
    revision.rules.has_prompts_and_dates = False
    revision.rules_digest, revision.held_digest = rules_digest(revision.rules), held_digest(project, cases)
    write(path, revision.model_dump_json())
    write(bench.held / "revisions/0001.json", HeldRevision(format=1, cases=cases).model_dump_json())


@pytest.mark.parametrize("first_has_dates", [True, False])
def test_correcting_one_held_date_needs_a_revision_and_shows_in_no_breakdown(bench, first_has_dates):
    fill(bench, held=True, days=["2025-02-10"] * 12 + ["2026-04-01"] * 12)
    if not first_has_dates:
        forget_dates(bench)
        assert publication(bench.root).view().cited == 1
        assert "date_fixed" not in headline(bench).breakdowns
        bench.run("rescore", "--accept", "Upgraded").ok()
        assert publication(bench.root).view().revisions[-1].kind == "update"
    assert headline(bench).breakdowns["date_fixed"] and headline(bench).unseen

    path = bench.truth_file("c00")
    write(path, path.read_text().replace("2025-02-10", "2026-04-01"))
    assert "the held truth changed" in bench.run("build").err
    bench.run("rescore", "--accept", "A date was wrong").ok()
    assert "date_fixed" not in headline(bench).breakdowns and not headline(bench).unseen


def test_a_revision_keeps_the_mark_of_a_model_that_may_know_the_fixes(bench):
    fill(bench)
    bench.run("rescore", "--accept", "First").ok()
    bench.bundle("recaller", {name: [] for name in CASES})
    assert "recaller may know the fixes" in text(built(bench), "revisions/1")
