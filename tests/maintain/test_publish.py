"""`publish`, against a stand-in for GitHub."""

import subprocess

import pytest
import yaml

from needleboard.system.git import NEUTRAL
from support.bench import HIT, needleboard, write
from support.hosting import ADMINS_TOKEN, Hosting, reply
from support.programs import require
from support.repositories import commit, every_object, git

KEY = "a-key-for-the-model"


@pytest.fixture
def hosting(tmp_path, monkeypatch):
    require("ssh-keygen")
    with Hosting(tmp_path / "github") as hosting:
        variables = {"GITHUB_API_URL": hosting.url, "GITHUB_TOKEN": ADMINS_TOKEN, "NEEDLEBOARD_MODEL": "m1"}
        variables |= {"NEEDLEBOARD_ENDPOINT": "http://127.0.0.1:9/v1", "NEEDLEBOARD_MODEL_KEY": KEY}
        for name, value in (NEUTRAL | variables).items():
            monkeypatch.setenv(name, value)
        yield hosting


@pytest.fixture
def root(tmp_path):
    needleboard("init", root := tmp_path / "board").ok()
    truth = root / "benchmark/truth/first-case.yaml"
    write(truth, truth.read_text().replace("The", "XYZZY"))
    needleboard("hold", "--root", root, "first-case").ok()
    return root


def publish(root, *options, name="team/board"):
    return needleboard("publish", name, "--root", root, *options)


def public_half(secret, folder):
    (path := write(folder / "key", secret)).chmod(0o600)
    return subprocess.run(["ssh-keygen", "-yf", path], capture_output=True, text=True).stdout.strip()


def assert_set_up(hosting, folder, owner="team"):
    public, held = (hosting.repositories[f"{owner}/{name}"] for name in ("board", "board-held"))
    assert (public.visibility, held.visibility, public.pages) == ("public", "private", "workflow")
    assert b"XYZZY" in every_object(held.folder) and b"XYZZY" not in every_object(public.folder)
    assert public.branches == [{"name": "main", "type": "branch"}]
    assert public.variables["HELD_REPOSITORY"] == f"{owner}/board-held"
    assert public.secrets["NEEDLEBOARD_MODEL_KEY"] == KEY
    for secret, hosted, read_only in (
        ("HELD_KEY", held, True),
        ("HELD_WRITE_KEY", held, False),
        ("REVISION_KEY", public, False),
    ):
        access = {key["key"]: key["read_only"] for key in hosted.keys}
        assert access[public_half(public.secrets[secret], folder)] is read_only
    assert (public.folder / "bypass").read_text().split() == ["RepositoryRole", "DeployKey"]
    assert git(public.folder, "show", "main:.github/CODEOWNERS").endswith("* @ada")
    settings = yaml.safe_load(git(public.folder, "show", "main:benchmark/benchmark.yaml"))
    assert settings["url"] == f"https://{owner}.github.io/board/"


@pytest.mark.parametrize("owner", ["team", "ada"])
def test_one_command_sets_everything_up_and_a_second_changes_nothing(hosting, root, tmp_path, owner):
    name = f"{owner}/board"
    said = publish(root, "--yes", name=name).ok().text
    assert_set_up(hosting, tmp_path, owner)
    assert KEY not in said and "XYZZY" not in said
    # This push starts the first run, which needs all that came before it.
    first_run = hosting.writes.index(f"POST /{name}.git/git-receive-pack")
    assert hosting.writes[first_run + 1 :] == [f"POST /repos/{name}/pages", f"POST /repos/{name}/rulesets"]
    assert git(root, "status", "--short", "--branch") == "## main...origin/main"
    hosting.calls.clear()
    for option in ("--yes", "--check"):
        assert "lacks nothing" in publish(root, option, name=name).ok().out
    assert not hosting.writes


def test_nothing_is_changed_unasked(hosting, root, monkeypatch):
    assert "nothing was changed" in (refused := publish(root)).err and "1. Create the private" in refused.out
    assert (checked := publish(root, "--check")).code == 1 and "allow deploy keys" in checked.out
    assert not hosting.writes and not (root / ".git").exists()
    hosting.calls.clear()
    monkeypatch.delenv("GITHUB_TOKEN")
    assert "as REVISION_KEY" in publish(root, "--dry-run").ok().out and not hosting.calls
    assert "a token with the scopes repo, workflow" in publish(root).err


@pytest.mark.parametrize("visibility", ["public", "internal"])
def test_held_truth_goes_only_to_a_private_repository(hosting, root, visibility):
    hosting.add("team/board-held", visibility)
    refused = publish(root, "--yes")
    assert refused.code == 1 and "it is not private" in refused.err and not hosting.writes
    assert publish(root, "--yes", "--held-repository", "Board").code == 2


def test_truth_that_lies_in_the_public_folder_is_not_pushed(hosting, root):
    [held] = (root.with_name("board-held") / "truth").glob("*.yaml")
    write(root / "benchmark/truth" / held.name, held.read_text())
    assert "this file is in the public tree" in publish(root, "--yes").err and not hosting.writes


def test_a_merged_bundle_that_is_invalid_stops_no_repair_of_the_set_up(hosting, root):
    publish(root, "--yes").ok()
    write(root / "submissions/bad/submission.yaml", "{")
    commit(root)
    del hosting.repositories["team/board"].secrets["HELD_KEY"]
    publish(root, "--yes").ok()
    assert "HELD_KEY" in hosting.repositories["team/board"].secrets


@pytest.mark.parametrize("track", ["scan", "misspelt"])
def test_held_results_that_were_never_encrypted_are_not_pushed(hosting, root, track):
    [case] = (root / "benchmark/cases").iterdir()
    entry = {"format": 1, "tool": "Own", "organization": "Own", "track": track, "date": "2026-01-02"}
    write(root / "submissions/own/submission.yaml", entry)
    write(root / "submissions/own/results.jsonl", [{"case": case.stem, "findings": [HIT]}])
    assert "submissions/own" in publish(root, "--yes").err and not hosting.writes


def test_it_pushes_no_stray_file_and_no_later_draft(hosting, root, monkeypatch):
    write(root / ".env", KEY)
    publish(root, "--yes").ok()
    write(root / "benchmark/truth/later.md", "XYZZY")
    write(root / ".github/CODEOWNERS", "* @bob\n")
    publish(root, "--yes").ok()
    pushed = every_object(hosting.repositories["team/board"].folder)
    assert b"@bob" in pushed and KEY.encode() not in pushed and b"XYZZY" not in pushed
    git(root, "switch", "--quiet", "--create", "draft")
    assert "Switch to the branch main" in publish(root, "--yes").out


def test_what_only_a_person_can_mend_comes_first(hosting, root):
    write(root / "requirements.txt", "needleboard @ file:///needleboard\n")
    assert "with `needleboard upgrade`" in publish(root, "--yes").out and not hosting.writes
    needleboard("upgrade", "--root", root).ok()
    publish(root, "--yes").ok()
    wheel = (root / "requirements.txt").read_text().split()[-1]
    assert git(root, "ls-tree", "--name-only", "origin/main", wheel).strip().endswith(".whl")


def test_a_token_that_cannot_allow_deploy_keys_is_told_what_it_lacks(hosting, root):
    hosting.scopes = "repo, workflow"
    assert "it forbids deploy keys; give the token the scope admin:org" in publish(root, "--yes").err


def test_it_goes_on_after_a_failure_of_any_write(hosting, root, tmp_path):
    failed = set()

    def fail_once(call):
        attempt = call, len(set(hosting.writes)), len(hosting.repositories)
        if call in hosting.writes and "upload-pack" not in call and attempt not in failed:
            failed.add(attempt)
            return 500, reply("BasicError", message="Sorry")
        return None

    hosting.before = fail_once
    tries = next(number for number in range(40) if publish(root, "--yes").code == 0)
    assert tries > 12
    assert_set_up(hosting, tmp_path)


def test_a_set_up_that_was_made_by_hand_is_checked_and_mended(hosting, root, tmp_path, monkeypatch):
    publish(root, "--yes").ok()
    public = hosting.repositories["team/board"]
    public.set_ruleset({"bypass_actors": []}, 0)
    public.pages = "legacy"
    del public.secrets["HELD_WRITE_KEY"]
    monkeypatch.setenv("NEEDLEBOARD_MODEL", "m2")
    missing = publish(root, "--check").out.splitlines()[2:]
    assert [line.split()[1] for line in missing] == ["Give", "Set", "Under", "Require"]
    publish(root, "--yes").ok()
    assert_set_up(hosting, tmp_path)
    assert (public.variables["NEEDLEBOARD_MODEL"], len(public.rulesets), public.dispatches) == ("m2", 1, 1)

    write(root / ".github/CODEOWNERS", "* @OWNER/maintainers\n")
    needleboard("upgrade", "--root", root).ok()
    assert "Name yourself" in publish(root, "--check").out
    public.branches.append({"name": "*", "type": "branch"})
    assert "Let no branch or tag but main" in publish(root, "--yes").out


def test_a_corrected_repository_takes_the_sites_address_with_it(tmp_path):
    def url_after(*options):
        needleboard("init", tmp_path / "board", *options).ok()
        return yaml.safe_load((tmp_path / "board/benchmark/benchmark.yaml").read_text())["url"]

    assert url_after("--repository", "taem/board") == "https://taem.github.io/board/"
    assert url_after("--repository", "team/board") == "https://team.github.io/board/"
    assert url_after("--url", "https://example.org/") == url_after("--repository", "team/other")
