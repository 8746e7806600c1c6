"""Run a workflow's steps, read from its file, against git repositories that stand in for GitHub's."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from support.bench import Result, write
from support.repositories import commit, git


class GitHub:
    """`upstream` is the public repository and the maintainers' checkout in one."""

    def __init__(self, upstream, held, runner):
        self.upstream, self.held, self.runner = upstream, held, runner
        self.work, self.temp = runner / "work", runner / "temp"
        self.site, self.issues = self.work / "site", write(runner.with_name("issues.txt"), "")
        # All that the workflows ask of `gh`: the open issues' titles, and a new one.
        script = f"""#!/bin/sh
if [ "$2" = list ]; then cat {self.issues}; else echo "$6" >> {self.issues}; fi
"""
        self.programs = write(runner.with_name("programs") / "gh", script).parent
        (self.programs / "gh").chmod(0o755)

    def pull_request(self, fork):
        """Commit the fork's changes, and check them on GitHub's trial merge."""
        context = {"github.event.pull_request.head.sha": commit(fork)}
        self._check_out()
        git(self.work, "pull", "--quiet", "--no-rebase", "--no-ff", "--no-edit", fork)
        return self._run("submission.yml", "check", context)

    def merge(self, fork):
        commit_changes(fork)
        git(self.upstream, "pull", "--quiet", "--no-rebase", "--no-ff", "--no-edit", fork)

    def publish(self):
        """Commit what the maintainers changed, and run the jobs that follow a push."""
        commit_changes(self.held)
        commit_changes(self.upstream)
        git(self.upstream, "config", "receive.denyCurrentBranch", "updateInstead")
        self._check_out()
        context = {"github.token": "none"}
        built = self._run("publish.yml", "build", context)
        outputs = self._job("publish.yml", "build")["outputs"]
        context |= {f"needs.build.outputs.{name}": _filled(value, context) for name, value in outputs.items()}
        wanted = re.findall(r"([\w.]+) == '(\w+)'", self._job("publish.yml", "report")["if"])
        if any(context[name] == value for name, value in wanted):
            assert self._run("publish.yml", "report", context).code == 1
        return built

    def _check_out(self):
        shutil.rmtree(self.runner, ignore_errors=True)
        self.temp.mkdir(parents=True)
        git(self.runner, "clone", "--quiet", self.upstream, self.work)

    def _job(self, workflow, job):
        return yaml.safe_load((self.work / ".github/workflows" / workflow).read_text())["jobs"][job]

    def _run(self, workflow, job, context):
        exported, log = write(self.temp / "env", ""), ""
        environment = os.environ | {
            "PATH": os.pathsep.join(
                map(str, (self.programs, Path(sys.executable).parent, os.environ["PATH"]))
            ),
            "GITHUB_ACTIONS": "true",
            "GITHUB_ENV": str(exported),
            "GITHUB_REPOSITORY": "team/board",
            "GITHUB_STEP_SUMMARY": str(self.temp / "summary.md"),
            "RUNNER_TEMP": str(self.temp),
        }
        for step in self._job(workflow, job)["steps"]:
            if "repository" in step.get("with", {}):
                git(self.work, "clone", "--quiet", self.held, step["with"]["path"])
            if "run" not in step:
                continue
            own = dict(line.split("=", 1) for line in exported.read_text().splitlines())
            own |= {name: _filled(value, context) for name, value in step.get("env", {}).items()}
            done = subprocess.run(
                ["bash", "-ec", step["run"]],
                cwd=self.work,
                env=environment | own,
                capture_output=True,
                text=True,
            )
            log += done.stdout + done.stderr
            context[f"steps.{step.get('id')}.outcome"] = "failure" if done.returncode else "success"
            if done.returncode and not step.get("continue-on-error"):
                return Result(done.returncode, log, "")
        return Result(0, log, "")


def commit_changes(folder):
    if not (folder / ".git").exists() or git(folder, "status", "--porcelain"):
        commit(folder)


def _filled(text, context):
    return re.sub(r"\$\{\{ (.*?) \}\}", lambda expression: context[expression[1]], text)
