"""The workflow's last step, run against local repositories."""

import os
import subprocess

import yaml

from support.bench import REPOSITORY, write
from support.repositories import git


def test_shards_save_their_verdicts_and_print_no_held_name(tmp_path):
    workflow = yaml.safe_load((REPOSITORY / ".github/workflows/verify.yml").read_text())
    script = workflow["jobs"]["verify"]["steps"][-1]["run"]
    for program in ("gh", "sleep"):
        write(tmp_path / "bin" / program, "#!/bin/sh\n").chmod(0o755)
    git(tmp_path, "init", "--initial-branch=main", "seed")
    git(tmp_path / "seed", "commit", "--allow-empty", "-m", "Start")
    for name in ("public", "held"):
        git(tmp_path, "clone", "--bare", "seed", name)
        for shard in "123":
            git(tmp_path, "clone", "--depth=1", (tmp_path / name).as_uri(), f"{shard}/{name}")
    # The third shard has nothing to save.
    for shard in "12":
        write(tmp_path / shard / f"public/benchmark/verdicts/open-{shard}.jsonl", "{}\n")
        write(tmp_path / shard / f"held/verdicts/secret-{shard}.jsonl", "{}\n")
    for shard in "123":
        folder = tmp_path / shard
        env = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "HOME": folder, "RUNNER_TEMP": folder}
        done = subprocess.run(
            ["bash", "-e", "-c", script],
            cwd=folder / "public",
            env=env | {"GITHUB_RUN_ID": "7"},
            capture_output=True,
            check=True,
        )
        assert b"secret" not in done.stdout + done.stderr

    def files(name, branch):
        return git(tmp_path / name, "ls-tree", "-r", "--name-only", branch).split()

    assert files("held", "main") == ["verdicts/secret-1.jsonl", "verdicts/secret-2.jsonl"]
    assert files("public", "verify/7") == [f"benchmark/verdicts/open-{shard}.jsonl" for shard in "12"]
