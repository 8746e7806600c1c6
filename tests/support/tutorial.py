"""Follow docs/tutorial.md as it is written, with a stand-in for GitHub."""

import json
import os
import re
import subprocess
from types import SimpleNamespace

from needleboard.system.git import NEUTRAL
from support.bench import REPOSITORY
from support.hosting import ADMIN, ADMINS_TOKEN, Hosting
from support.judging import Keyboard
from support.programs import require
from support.repositories import every_object, git


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (REPOSITORY / "docs" / page).read_text(), re.DOTALL)


def steps(page):
    """A page's commands as written, except those that install what is installed already."""
    return re.sub(r"(?m)^((uv )?pip install|uv venv|.*\.venv).*\n", "", "".join(blocks(page, "sh")))


def follow(script, folder, programs, **variables):
    """Run a script with the folder `programs` first on PATH. Returns what it printed."""
    env = os.environ | variables | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-ec", script], cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def follow_tutorial(folder, programs):
    """Follow it in an empty folder with the `needleboard` in `programs`, and check what it promises."""
    require("ssh-keygen")
    root = folder / "my-benchmark"
    before, review, after = re.split(r"(?m)^needleboard (review.*)\n", steps("tutorial.md"))
    follow(before, folder, programs)
    command = [programs / "needleboard"]
    with Keyboard(SimpleNamespace(root=root), *review.split(), program=command) as keyboard:
        assert "Those were all" in keyboard.press(*"y" * 10)
        keyboard.press("q")
    with Hosting(folder / "github") as hosting:
        account = {"GITHUB_API_URL": hosting.url, "GITHUB_TOKEN": ADMINS_TOKEN, "OWNER": ADMIN}
        said = follow(after, root, programs, **NEUTRAL, **account)
    assert "Recorded revision 1." in said and f"https://{ADMIN}.github.io/my-benchmark/" in said

    public, held = (hosting.repositories[f"{ADMIN}/{name}"] for name in (root.name, f"{root.name}-held"))
    secret = b"The first value is left out"
    assert secret in every_object(held.folder) and secret not in every_object(public.folder)
    assert b"needleboard/shared_files/mkdocs.yml" in every_object(public.folder)
    # As the workflow does, build from what was pushed and nothing else.
    for hosted in (public, held):
        git(folder, "clone", "--quiet", hosted.folder, folder / hosted.name)
    follow("needleboard build --check-links", folder / public.name, programs)
    [entry] = json.loads((folder / public.name / "site/downloads/scores.json").read_text())["entries"]
    assert (entry["basis"], entry["found"], entry["bugs"], entry["rank_range"]) == ("held", 10, 10, [1, 1])
