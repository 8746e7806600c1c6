"""Run the commands of one job, read from its workflow's file. It is quicker than `act`, for long stories."""

import json
import os
import re
import shutil

import yaml

from support.bench import Result
from support.quick_commands import run_script
from support.repositories import commit, git


class GitHub:
    """`upstream` is the public repository and the maintainers' checkout in one."""

    def __init__(self, upstream, held, runner):
        self.upstream, self.held, self.runner = upstream, held, runner
        self.work, self.temp = runner / "work", runner / "temp"
        self.site = self.work / "site"
        # All that the runs have left to the maintainers.
        self.to_do = []

    def pull_request(self, fork, author="vendor"):
        """Commit the fork's changes, and check them on GitHub's trial merge."""
        context = {"github.event.pull_request.head.sha": commit(fork)}
        context["github.event.pull_request.user.login"] = author
        self._check_out()
        git(self.work, "pull", "--quiet", "--no-rebase", "--no-ff", "--no-edit", fork)
        return self._run("submission.yml", "check", context)

    def merge(self, fork):
        commit_changes(fork)
        git(self.upstream, "pull", "--quiet", "--no-rebase", "--no-ff", "--no-edit", fork)

    def publish(self):
        """Commit what the maintainers changed, and run the job that settles and builds."""
        for folder in (self.held, self.upstream):
            commit_changes(folder)
            git(folder, "config", "receive.denyCurrentBranch", "updateInstead")
        self._check_out()
        git(self.temp, "clone", "--quiet", self.held, "held")
        built = self._run("publish.yml", "settle", {}, NEEDLEBOARD_HELD=str(self.temp / "held"))
        self.to_do += json.loads((self.temp / "report.json").read_text())["to_do"]
        return built

    def _check_out(self):
        shutil.rmtree(self.runner, ignore_errors=True)
        self.temp.mkdir(parents=True)
        git(self.runner, "clone", "--quiet", self.upstream, self.work)

    def _run(self, workflow, job, context, **variables):
        log = ""
        environment = os.environ | variables
        environment |= {
            "GITHUB_ACTIONS": "true",
            "GITHUB_REPOSITORY": "team/board",
            "GITHUB_STEP_SUMMARY": str(self.temp / "summary.md"),
            "RUNNER_TEMP": str(self.temp),
        }
        jobs = yaml.safe_load((self.work / ".github/workflows" / workflow).read_text())["jobs"]
        for step in (step for step in jobs[job]["steps"] if "run" in step):
            own = {name: _filled(value, context) for name, value in step.get("env", {}).items()}
            done = run_script(step["run"], self.work, environment | own)
            log += done.text
            if done.code and not step.get("continue-on-error"):
                return Result(done.code, log, "")
        return Result(0, log, "")


def commit_changes(folder):
    if not (folder / ".git").exists() or git(folder, "status", "--porcelain"):
        commit(folder)


def _filled(text, context):
    return re.sub(r"\$\{\{ (.*?) \}\}", lambda expression: context.get(expression[1], ""), text)
