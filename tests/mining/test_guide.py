"""The guide's commands, run as written on a real history."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from support.bench import REPOSITORY
from support.history import FIXED, PAGING
from support.judging import Keyboard
from support.programs import require

GUIDE = (REPOSITORY / "docs/your-own-repository.md").read_text()
# No image can be pulled here, so the tests run in bubblewrap.
STEPS = GUIDE.replace("--run-tests", "--test-command 'python -m pytest -rA {files}'")
COMMANDS = "".join(re.findall(r"```sh\n(.*?)```", STEPS, re.DOTALL)).splitlines()
OLD_TEST = "from shop import paging\n\n\ndef test_first():\n    assert paging.first([1]) == 1\n"
NEW_TEST = OLD_TEST + "\n\ndef test_partial():\n    assert paging.page_count(3, 2) == 2\n"


def accept_at_a_terminal(history):
    with Keyboard(history, "accept") as keyboard:
        while "Nothing is left" not in keyboard.screen:
            keyboard.press("a")
        assert "0 drafts left" in keyboard.press("q")


def judge_at_a_terminal(history, command):
    with Keyboard(history, *shlex.split(command)[1:]) as keyboard:
        assert "cuont" in keyboard.screen
        for _ in range(10):
            # Ruff sees only the undefined name.
            if "Those were all" in keyboard.press("n" if "lost last page" in keyboard.screen else "y"):
                break
        assert "by Ada" in keyboard.press("q")


def test_from_a_history_to_a_site(history, tmp_path):
    require("bwrap")
    history.commit("Add tax", {"shop/tax.py": "RATE = 2\n"})
    history.commit("Add paging", {"shop/paging.py": PAGING, "tests/test_paging.py": OLD_TEST})
    history.commit("Add stock", {"shop/stock.py": "def left(count):\n    return cuont - 1\n"})
    history.commit("Fix the lost last page", {"shop/paging.py": FIXED, "tests/test_paging.py": NEW_TEST})
    history.commit(
        "Fix an undefined name in left", {"shop/stock.py": "def left(count):\n    return count - 1\n"}
    )

    folder = tmp_path
    env = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "TERM": "xterm",
    }
    for command in COMMANDS:
        if command.startswith("cd "):
            folder = history.root = folder / command[3:]
        elif command == "needleboard accept":
            accept_at_a_terminal(history)
        elif command.startswith("needleboard review"):
            judge_at_a_terminal(history, command)
        else:
            done = subprocess.run(command, shell=True, cwd=folder, env=env, capture_output=True, check=False)
            assert done.returncode == 0, done.stderr.decode()

    entries = json.loads(history.run("score", "--format", "json").ok().out)["entries"]
    figures = {one["track"]: (one["cases"], one["bugs"], one["confirmed"], one["settled"]) for one in entries}
    assert figures == {"scan": (3, 2, 1, True)}
    [repair] = history.cases("repair")
    assert '"judge":"verify"' in (folder / f"benchmark/verdicts/{repair['id']}.jsonl").read_text()
    pages = "".join(path.read_text() for path in folder.glob("site/**/*.html"))
    assert "Fix the lost last page" in pages and "Ruff" in pages
