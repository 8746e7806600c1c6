"""The guide's five commands, run as written on a real history."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from support.bench import REPOSITORY, write
from support.history import plant
from support.judging import ModelServer, completion

GUIDE = (REPOSITORY / "docs/your-own-repository.md").read_text()
COMMANDS = "".join(re.findall(r"```sh\n(.*?)```", GUIDE, re.DOTALL)).splitlines()
FINDING = {"file": "shop/tax.py", "line": 9, "description": "Rounds the count of pages down"}
LABEL = {"description": "The last page is lost", "is_bug": "yes", "category": "logic", "severity": "low"}


def behave(call):
    if "questions" in call.data:
        return call.answer(lambda text: "yes" if "Rounds" in text else "no")
    return completion(LABEL)


def test_from_a_clone_to_a_comparison_in_five_commands(history, tmp_path):
    plant(history, ["tax"])
    history.root.mkdir()
    answer = json.dumps({"findings": [FINDING]})
    write(tmp_path / "bin/codex", f"#!/bin/sh\necho '{answer}'\n").chmod(0o755)
    path = os.pathsep.join(map(str, (tmp_path / "bin", Path(sys.executable).parent, os.environ["PATH"])))
    with ModelServer() as model:
        model.behave = behave
        env = os.environ | {"PATH": path, "NEEDLEBOARD_MODEL": "m", "NEEDLEBOARD_ENDPOINT": model.url}
        for command in COMMANDS:
            done = subprocess.run(
                command, shell=True, cwd=history.root, env=env, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stdout + done.stderr

    assert len(COMMANDS) == 5 and "Ruff" in done.stdout and "Codex" in done.stdout
    entries = json.loads(history.run("score", "--format", "json").ok().out)["entries"]
    figures = {one["submission"]: (one["bugs"], one["confirmed"], one["settled"]) for one in entries}
    assert figures == {"codex-scan": (1, 1, True), "ruff-scan": (1, 0, True)}
