"""Run a repository's real workflow files under `act`, with stand-ins for GitHub and for the actions."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from support.bench import REPOSITORY, write
from support.hosting import WORKFLOWS_TOKEN
from support.programs import require
from support.repositories import git

_STAND_INS = REPOSITORY / "tests/workflows"
_OFFLINE = (
    *("--platform", "ubuntu-24.04=-self-hosted", "--no-skip-checkout", "--action-offline-mode"),
    *("--no-cache-server", "--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1"),
    *("--container-daemon-socket", "-"),
)


class Actions:
    """Each run's log and artifacts are kept under `runs`, and the deployed site in `site`."""

    def __init__(self, hosting, name):
        self.hosting, self.hosted = hosting, hosting.repositories[name]
        self.runs, self.site = hosting.folder / "runs", hosting.folder / "site"
        self.runs.mkdir()

    def publish(self, reason=None):
        """As after a push or, with a reason, from the browser. Returns whether it passed, and its log."""
        event = ("push", {}) if reason is None else ("workflow_dispatch", {"inputs": {"reason": reason}})
        return self._run("publish.yml", *event, "refs/heads/main", self._settings())

    def mine(self):
        """As on its schedule."""
        return self._run("mine.yml", "schedule", {}, "refs/heads/main", self._settings())

    def _settings(self):
        secrets = [f"--secret={name}={value}" for name, value in self.hosted.secrets.items()]
        return secrets + [f"--var={name}={value}" for name, value in self.hosted.variables.items()]

    def check(self, fork):
        """The check of a pull request, on GitHub's trial merge and with no secret."""
        clone = self._clone("trial")
        git(clone, "pull", "--quiet", "--no-rebase", "--no-ff", "--no-edit", fork)
        git(self.hosted.folder, "fetch", "--quiet", clone, "+main:refs/pull/0/merge")
        head = {"sha": git(fork, "rev-parse", "HEAD")}
        pull = {"number": 0, "head": head, "base": {"ref": "main"}, "user": {"login": fork.name}}
        return self._run("submission.yml", "pull_request", {"number": 0, "pull_request": pull}, None, [])

    def _clone(self, purpose):
        clone = self.hosting.folder / f"{purpose}-{len(list(self.runs.iterdir()))}"
        git(self.hosting.folder, "clone", "--quiet", self.hosted.folder, clone)
        return clone

    def _run(self, workflow, event, payload, ref, options):
        clone, home = self._clone("workflow"), self.hosting.folder / "runner"
        (run := self.runs / clone.name).mkdir()
        text = "".join(path.read_text() for path in (clone / ".github").rglob("*.yml"))
        for action in set(re.findall(r"uses: (\S+@\w+)", text)):
            stand_in = _STAND_INS / "actions" / re.split("[/@]", action)[1]
            options.append(f"--local-repository={action}={stand_in}")
        variables = {"GITHUB_API_URL": self.hosting.url, "GITHUB_REPOSITORY": self.hosted.name}
        variables |= {"STAND_IN": self.hosting.folder, "RUN": run} | ({"GITHUB_REF": ref} if ref else {})
        options += [f"--env={name}={value}" for name, value in variables.items()]
        options += ["--eventpath", write(home / "event.json", json.dumps(payload))]
        path = os.pathsep.join(map(str, (_STAND_INS / "programs", Path(sys.executable).parent, os.defpath)))
        command = [require("act"), event, "--workflows", f".github/workflows/{workflow}", *_OFFLINE, *options]
        done = subprocess.run(
            [*command, f"--secret=GITHUB_TOKEN={WORKFLOWS_TOKEN}", "--insecure-secrets"],
            cwd=clone,
            env={"PATH": path, "HOME": home, "ACT_DISABLE_VERSION_CHECK": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        write(run / "log.txt", done.stdout)
        return done.returncode == 0, done.stdout
