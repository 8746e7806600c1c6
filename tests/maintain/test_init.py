"""`init`, alone and in either order with `mine`."""

import subprocess

import pytest
import yaml

from support.bench import REPOSITORY, needleboard
from support.history import History


def settings(root):
    return yaml.safe_load((root / "benchmark/benchmark.yaml").read_text())


def git(folder, *arguments):
    subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True)


@pytest.mark.parametrize("layout", [[], ["--hold"]])
@pytest.mark.parametrize("order", [("init", "mine"), ("mine", "init")])
def test_init_and_mine_compose(tmp_path, order, layout):
    history = History(tmp_path)
    history.bug()
    steps = {
        "init": lambda: needleboard("init", history.root, "--repository", "Acme/bench"),
        "mine": lambda: history.mine(*layout),
    }
    steps[order[0]]().ok()
    first_key = (history.held / "key.txt").read_bytes()
    steps[order[1]]().ok()
    history.run("accept", "--all", "--unvouched").ok()
    history.run("validate").ok()
    made = settings(history.root)
    assert (made["held"], [*made["tracks"]], len(made["recipients"])) == (
        "../bench-held",
        ["scan", "review"],
        1,
    )
    assert [track["limits"] for track in made["tracks"].values()] == [{"findings_per_case": 10}] * 2
    assert (made["repository"], made["url"]) == (
        "https://github.com/Acme/bench",
        "https://acme.github.io/bench/",
    )
    assert (history.held / "key.txt").read_bytes() == first_key
    assert not any("first-case" in name for name in history.files())


def test_an_edited_example_stays(tmp_path):
    history = History(tmp_path)
    history.bug()
    needleboard("init", history.root).ok()
    path = history.root / "benchmark/truth/first-case.yaml"
    path.write_text(f"# Ours now.\n{path.read_text()}")
    history.mine().ok()
    assert path.exists()


@pytest.mark.parametrize(
    "remote", ["git@github.com:acme/bench.git", "https://ada:secret@github.com/acme/bench", "../github.com/x"]
)
def test_the_addresses_come_from_the_clones_remote(tmp_path, remote):
    git(tmp_path, "init", "bench")
    git(tmp_path / "bench", "remote", "add", "origin", remote)
    out = needleboard("init", tmp_path / "bench", "--url", "https://bugs.example.com/").ok().out
    made = settings(tmp_path / "bench")
    assert made["url"] == "https://bugs.example.com/"
    assert made.get("repository") == ("https://github.com/acme/bench" if "acme" in remote else None)
    assert ("--repository" in out) == ("acme" not in remote)


def test_the_held_folder_never_lies_in_an_enclosing_repository(tmp_path):
    git(tmp_path, "init", "outer")
    root = tmp_path / "outer/bench"
    assert "It has no held folder" in needleboard("init", root).ok().out
    assert "would lie in the git repository" in needleboard("init", root, "--held", root.parent / "held").err
    assert not list(tmp_path.rglob("key.txt"))
    needleboard("init", root, "--held", tmp_path / "held").ok()
    assert settings(root)["held"] == "../../held" and (tmp_path / "held/key.txt").exists()


@pytest.mark.parametrize("command", ["init", "mine"])
def test_the_workflows_install_pinned_dependencies(tmp_path, command):
    history = History(tmp_path)
    history.bug()
    (history.mine() if command == "mine" else needleboard("init", history.root)).ok()
    constraint, requirement = (history.root / "requirements.txt").read_text().splitlines()
    assert constraint == "--constraint constraints.txt"
    assert history.files()["constraints.txt"] == (REPOSITORY / "constraints.txt").read_bytes()
    assert requirement.endswith(".whl") and (history.root / requirement).is_file()
