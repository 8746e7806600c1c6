import copy
import json
import shutil

import pytest

from needleboard.formats import limits
from needleboard.maintain.arrivals import add_arrivals, read_in_order, save_arrivals
from needleboard.store.cases import load_valid_cases
from needleboard.store.writing.transaction import transaction
from support.bench import FAR, HIT, write
from support.repositories import commit, git

HELD = {f"h{number}": [] for number in range(5)}


class Fork:
    def __init__(self, upstream, folder, monkeypatch):
        self.upstream, self.summary = upstream, folder / "summary.md"
        self.bench = copy.copy(upstream)
        self.bench.root = folder / "fork"
        git(folder, "clone", "--quiet", upstream.root, "fork")
        monkeypatch.setenv("GITHUB_ACTIONS", "true")
        monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(self.summary))

    def check(self):
        head = commit(self.bench.root)
        git(self.upstream.root, "fetch", "--quiet", self.bench.root)
        return self.upstream.run("check-pr", head)


@pytest.fixture
def fork(bench, tmp_path, monkeypatch):
    bench.case("c1")
    for name in HELD:
        bench.case(name, held=True)
    bench.make_key()
    bench.encrypted(
        "old", {"c1": [FAR | {"description": f"Remark {n}"} for n in range(6)]} | HELD, organization="Rival"
    )
    commit(bench.root)
    shutil.rmtree(bench.held)
    return Fork(bench, tmp_path, monkeypatch)


def test_the_base_branch_sets_the_rules(fork):
    fork.bench.case("mine")
    fork.bench.bundle("new", {"mine": [], "c1": []} | HELD)
    result = fork.check()
    assert result.code == 1
    assert "::error file=submissions/new/results.jsonl,line=1::case: unknown case `mine`" in result.out
    assert "::error file=benchmark/truth/mine.yaml::a submission also changes this file" in result.out


def test_other_changes_alone_are_not_a_submission(fork):
    write(fork.bench.root / "README.md", "Hello")
    assert fork.check().ok().out == "No bundle is changed.\n"


def test_another_organizations_bundle_is_flagged(fork):
    path = fork.bench.root / "submissions/old/submission.yaml"
    write(path, path.read_text() + "withdrawn: We give up.\n")
    assert (
        "::warning file=submissions/old/submission.yaml::it changes an entry of `Rival`"
        in fork.check().ok().out
    )
    fork.bench.encrypted("new", {"c1": []} | HELD)
    assert "::error file=submissions/old/submission.yaml::this is another organization's" in fork.check().out


def test_results_that_were_not_scored_are_deleted_but_not_replaced(bench, tmp_path, monkeypatch):
    def send(bench, findings):
        shutil.rmtree(bench.root / "submissions/probe", ignore_errors=True)
        return bench.encrypted("probe", HELD | {"h0": findings})

    for name in HELD:
        bench.case(name, held=True)
    bench.make_key()
    manifest = send(bench, []) / "held.json"
    write(manifest, json.dumps(json.loads(manifest.read_text()) | {"trials": 2}))
    assert "Recorded revision 1" in bench.run("rescore", "--accept", "First").ok().out
    commit(bench.root)
    fork = Fork(bench, tmp_path, monkeypatch)
    send(fork.bench, [FAR])
    assert "it replaces a published run" in fork.check().out
    shutil.rmtree(fork.bench.root / "submissions/probe")
    assert "it deletes a bundle that is not scored" in fork.check().ok().out


def test_an_entry_is_neither_deleted_nor_rerun(fork):
    shutil.rmtree(fork.bench.root / "submissions/old")
    fork.bench.encrypted("old", {"c1": []} | HELD | {"h0": [HIT]}, organization="Rival")
    assert "submit it as a new entry" in fork.check().out
    shutil.rmtree(fork.bench.root / "submissions/old")
    assert "entries stay listed" in fork.check().out


def test_an_edit_cannot_leave_the_held_rows_no_room(fork, monkeypatch):
    monkeypatch.setattr(limits, "DATA_FILE_BYTES", 2 * limits.MIB)
    path = fork.bench.root / "submissions/old/results.jsonl"
    write(path, path.read_text().replace("{", "{" + " " * limits.MIB, 1))
    result = fork.check()
    assert result.code == 1 and "its open rows pass an encrypted entry's limit of 1 MiB" in result.out


def test_a_copy_is_pointed_out(fork):
    folder = fork.bench.encrypted("new", {"c1": []} | HELD, date="2020-01-01")
    shutil.copy(folder.with_name("old") / "results.jsonl", folder)
    assert "most of them in `old`" in fork.check().ok().out


@pytest.mark.parametrize("link", ["submissions/new/extra", "submissions/linked"])
def test_links_are_refused(fork, link):
    fork.bench.encrypted("new", {"c1": []} | HELD)
    (fork.bench.root / link).symlink_to("../benchmark/truth")
    result = fork.check()
    assert result.code == 1
    assert f"::error file={link}::symbolic links are not allowed" in result.out


def test_a_patch_cannot_leave_its_bundle(fork):
    fork.bench.bundle("new", [{"case": "c1", "patch": "../old/results.jsonl"}], track="repair")
    assert "patch: the path leaves its folder" in fork.check().out


def test_submitted_text_is_neither_a_command_nor_markup(fork):
    nasty = "x\n::add-mask::a%0A ##[error]<b>|[l](https://a.example)"
    fork.bench.encrypted("new", {"c1": []} | HELD, tool=nasty)
    fork.check().ok()
    fork.bench.bundle("new", [{"case": f"{number}{nasty}"} for number in range(12)])
    write(fork.bench.root / f"a,line=9::{nasty.partition('(')[0]}", "")
    lines = fork.check().out.splitlines()
    commands = [line for line in lines if line.lstrip().startswith("::")]
    assert all(
        line.startswith(("::error file=", "::warning file=")) and "%0A" not in line for line in commands
    )
    assert sum(line.startswith("::error") for line in commands) == 10
    assert commands[0].startswith("::error file=a%2Cline=9%3A%3Ax")
    assert not any("##[" in line for line in lines)
    summary = fork.summary.read_text()
    assert "add-mask" in summary
    assert not any(markup in summary for markup in ("<b>", "[l]", ">|"))


def test_changed_declarations_are_spelled_out_and_the_board_is_fixed(fork):
    path = fork.bench.root / "submissions/old/submission.yaml"
    write(path, path.read_text() + "network: false\n")
    assert "in changing network from nothing to `False`" in fork.check().ok().out
    write(path, path.read_text().replace("scan", "repair"))
    assert "track: a published run cannot move to another board" in fork.check().out


def test_readable_held_rows_are_refused_in_any_commit(fork):
    fork.bench.bundle("new", {"c1": []} | HELD)
    assert "its rows on held cases are not encrypted; run `needleboard encrypt new`" in fork.check().out
    exposing = git(fork.bench.root, "rev-parse", "--short=10", "HEAD")
    fork.bench.run("encrypt", "new").ok()
    result = fork.check()
    assert result.code == 1
    assert (
        f"in commit {exposing}, it has readable results on held cases; anyone can now copy them" in result.out
    )
    git(fork.bench.root, "reset", "--soft", "origin/main")
    fork.check().ok()


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("submissions/new/results.jsonl", '{"Case": " H1", "findings": []}\r\n'),
        ("submissions/new/results.jsonl.bak.jsonl", '{"case": "h1"}\n'),
        ("submissions/new/results.jsonl.bak", '{"case": "h1"}\n'),
        ("submissions/new/patches/h1.diff", "a patch"),
        ("submissions/new/patches/h1.diff.orig", "a patch"),
        ("submissions/new/logs/h2/stdout.txt", "a log"),
        ("output/all.json", '{"h1": [{"description": "A bug"}]}'),
        ("output/all.csv", "case,description\nh3,A bug\n"),
    ],
)
def test_held_results_that_a_later_commit_deletes_are_still_refused(fork, path, content):
    write(fork.bench.root / path, content)
    commit(fork.bench.root)
    git(fork.bench.root, "rm", "--quiet", path)
    fork.bench.encrypted("new", {"c1": []} | HELD)
    assert f"::error file={path}::in commit" in fork.check().out


def test_a_merge_can_expose_rows_too_but_the_base_branchs_files_do_not(fork):
    fork.bench.encrypted("new", {"c1": []} | HELD)
    commit(fork.bench.root)
    fork.upstream.bundle("stored", {"c1": []} | HELD)
    commit(fork.upstream.root)
    git(fork.bench.root, "pull", "--quiet", "--no-rebase", "--no-commit")
    fork.check().ok()
    write(fork.upstream.root / "README.md", "More")
    commit(fork.upstream.root)
    git(fork.bench.root, "pull", "--quiet", "--no-rebase", "--no-commit")
    write(fork.bench.root / "submissions/new/first.jsonl", [{"case": "h1"}])
    assert "first.jsonl::in commit" in fork.check().out


def test_a_stored_entry_with_readable_rows_can_still_be_withdrawn(fork):
    folder = fork.upstream.bundle("stored", {"c1": []} | HELD)
    commit(fork.upstream.root)
    git(fork.bench.root, "pull", "--quiet")
    path = fork.bench.root / "submissions/stored/submission.yaml"
    write(path, (folder / path.name).read_text() + "withdrawn: Too early.\n")
    fork.check().ok()


def test_another_entrys_encrypted_file_is_refused(fork):
    folder = shutil.copytree(fork.bench.root / "submissions/old", fork.bench.root / "submissions/new")
    write(folder / "submission.yaml", (folder / "submission.yaml").read_text().replace("Rival", "Copier"))
    out = fork.check().out
    assert "it was encrypted for the submission `old`" in out and "for the organization `Rival`" in out
    write(
        folder / "held.json",
        (folder / "held.json").read_text().replace("Rival", "Copier").replace('"old"', '"new"'),
    )
    assert "held.age::it is a copy of the file of `old`" in fork.check().out


def test_an_entry_for_a_key_that_has_been_replaced_is_refused(fork):
    fork.bench.encrypted("new", {"c1": []} | HELD)
    fork.upstream.make_key()
    commit(fork.upstream.root)
    assert "keys or held cases have changed since it was encrypted; pull the base branch" in fork.check().out


@pytest.mark.parametrize("name", [".gitattributes", "patches/.gitignore", "patches", "notes.txt"])
def test_a_bundle_has_only_its_own_files(fork, name):
    write(fork.bench.encrypted("new", {"c1": []} | HELD) / name, "*.diff\n")
    assert f"::error file=submissions/new/{name}::the file is no part of the bundle" in fork.check().out


@pytest.mark.parametrize("name", [".gitattributes", "patches", "patches/a.diff/b", "./fixes/first.patch"])
def test_a_row_cannot_bring_in_such_a_file_as_its_patch(fork, name):
    rows = [{"case": "c1", "patch": name}, *({"case": case} for case in HELD)]
    fork.bench.encrypted("new", rows, {name: "held.age text eol=crlf\n"}, track="repair")
    result = fork.check()
    assert (
        ("a patch or log cannot have this name" in result.out) == bool(result.code) == ("fixes" not in name)
    )


def test_a_stored_entry_is_encrypted_by_a_maintainer(fork):
    fork.upstream.bundle("stored", {"c1": []} | HELD)
    commit(fork.upstream.root)
    git(fork.bench.root, "pull", "--quiet")
    assert "only a maintainer can commit this" in fork.bench.run("encrypt", "stored").ok().out
    assert "ask a maintainer to run `needleboard encrypt stored`" in fork.check().out


def test_a_fork_from_before_a_retirement_can_withdraw(bench, tmp_path, monkeypatch):
    for name in HELD:
        bench.case(name, held=True)
    bench.make_key()
    bench.run("seal").ok()
    stored = bench.encrypted("old", HELD) / "submission.yaml"
    write(stored.with_name("notes.txt"), "Merged long ago.")
    commit(bench.root)
    fork = Fork(bench, tmp_path, monkeypatch)
    bench.run("retire", *HELD).ok()
    commit(bench.root)
    write(fork.bench.root / "submissions/old/submission.yaml", stored.read_text() + "withdrawn: Too early.\n")
    fork.check().ok()
    write(stored, "network: true\n" + stored.read_text())
    commit(bench.root)
    write(fork.bench.root / "submissions/old/submission.yaml", stored.read_text() + "withdrawn: Too late.\n")
    assert "has changed this file too; pull the base branch first" in fork.check().out


def edit(fork, file, old, new):
    path = fork.bench.root / "submissions/old" / file
    write(path, path.read_text().replace(old, new))


def test_a_new_detail_does_not_hide_rewritten_results(fork):
    edit(fork, "submission.yaml", "format: 1", "format: 1\nurl: https://rival.example")
    edit(fork, "results.jsonl", '"case":"c1"', '"case":"c1","cost_usd":2')
    assert "in changing cost_usd on 1 case (c1); url from nothing to" in fork.check().ok().out
    edit(fork, "results.jsonl", "Remark 3", "Copied from the truth")
    assert "in changing its results (findings) on 1 case (c1); cost_usd on" in fork.check().ok().out


def test_an_organization_may_change_its_name_but_not_take_over_results(fork):
    project = load_valid_cases(fork.upstream.root)
    add_arrivals(project, read_in_order(project)[1])
    with transaction(project.root, "settle") as change:
        save_arrivals(change, project)
    edit(fork, "submission.yaml", "Rival", "NewCo")
    assert "organization from `Rival` to `NewCo`" in fork.check().ok().out
    edit(fork, "results.jsonl", "Remark 3", "Other words")
    assert "this is another organization's bundle" in fork.check().out


def test_a_new_entry_cannot_pass_for_a_renamed_one(fork):
    path = fork.bench.encrypted("new", {"c1": []} | HELD, organization="Maker") / "submission.yaml"
    commit(fork.bench.root)
    write(path, path.read_text().replace("Maker", "Thief"))
    assert "it was encrypted for the organization `Maker`" in fork.check().out


def test_one_tool_may_enter_every_condition(bench):
    bench.settings(scan={"conditions": {"mode": list("abcd")}})
    bench.case("h1", held=True)
    for mode in "abcd":
        bench.bundle(mode, {"h1": []}, organization="Acme", conditions={"mode": mode})
    bench.run("validate").ok()


def test_what_is_seldom_meant_is_pointed_out(fork):
    fork.upstream.case("c2", edition=2)
    commit(fork.upstream.root)
    fork.bench.encrypted("new", [{"case": case, "status": "error"} for case in ("c1", *HELD)])
    warnings = (
        "no finding or patch on any open case",
        "network: it is not",
        "truth_access: it is not",
        "edition: it is not",
    )
    said = fork.check().ok().out
    assert [warning for warning in warnings if warning not in said] == []
    shutil.rmtree(fork.bench.root / "submissions/new")
    fork.bench.encrypted("new", {"c1": [HIT]} | HELD, network=False, truth_access=False, edition=1)
    assert "::warning" not in fork.check().ok().out


def test_no_file_may_change_how_other_entries_are_checked_out(fork):
    write(fork.bench.root / "submissions/.gitattributes", "old/results.jsonl -text\n")
    assert fork.check().code == 1


def test_a_vendor_cannot_have_been_told_the_held_bugs(fork):
    fork.upstream.settings(repair={"conditions": {"bug_described": ["no", "yes"]}})
    commit(fork.upstream.root)
    git(fork.bench.root, "pull", "--quiet")
    fork.bench.encrypted("told", {"c1": []} | HELD, track="repair", conditions={"bug_described": "yes"})
    assert "which a vendor cannot have" in fork.check().ok().out


def test_the_preview_is_the_one_that_the_vendor_saw(bench, tmp_path, monkeypatch):
    """Both are the matcher's guess, which a verdict on another entry does not change."""
    bench.case("c1")
    bench.bundle("rival", {"c1": [rejected := HIT | {"description": HIT["description"] + "!"}]})
    bench.match("c1", rejected, [])
    commit(bench.root)
    fork = Fork(bench, tmp_path, monkeypatch)
    fork.bench.bundle("new", {"c1": [HIT]})
    assert "≈100.0%" in fork.bench.run("score", "--open-only").ok().out
    fork.check().ok()
    assert "Recall ≈100.0%" in fork.summary.read_text() and "rival" not in fork.summary.read_text()


def test_the_most_that_an_entry_can_cost_is_told_before_the_merge(fork):
    rows = [{"case": case, "trial": trial} for case in HELD for trial in (1, 2)]
    fork.bench.encrypted("new", [*rows, {"case": "c1", "findings": [HIT, FAR]}])
    fork.bench.encrypted("new-fix", rows, track="repair", organization="new")
    fork.check().ok()
    summary = fork.summary.read_text()
    assert "502 findings to judge, of 500,019 tokens beside the code: 502 questions" in summary
    assert "10 patches to test, and 10 more for each further attempt" in summary
    assert "its held results are read after the merge" in summary


def test_on_its_own_branch_it_is_checked_against_the_base(fork):
    root = fork.bench.root
    git(root, "checkout", "--quiet", "-b", "mine")
    fork.bench.case("mine")
    fork.bench.bundle("new", {"mine": []})
    commit(root)
    for branch in (["mine"], []):
        checked = fork.bench.run("check-pr", *branch)
        assert checked.code == 1 and "unknown case `mine`" in checked.out
    git(root, "checkout", "--quiet", "-B", "main")
    assert "the base branch `main` has this commit already" in fork.bench.run("check-pr").err
    assert "unknown case `mine`" in fork.bench.run("check-pr", "--base", "origin/main").out
    assert not git(root, "status", "--porcelain")


@pytest.mark.parametrize("broken", ["truth/c1.yaml", "verdicts/c1.jsonl"])
def test_an_error_of_the_maintainers_costs_the_vendor_only_the_preview(fork, broken):
    fork.bench.encrypted("new", {"c1": []} | HELD)
    write(fork.upstream.root / "benchmark" / broken, "{]")
    commit(fork.upstream.root)
    assert "so there is no preview" in fork.check().ok().out
