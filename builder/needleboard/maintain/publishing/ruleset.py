"""The rules of the main branch. Whoever can change it can read the held truth, through a workflow."""

from typing import Any

from needleboard.system.github import GitHub, Record

from .steps import BRANCH, SetUp, Step

_ADMINS = 5
# Administrators may bypass the rules, since a lone maintainer cannot approve their own pull request.
_BYPASS: list[Record] = [
    {"actor_type": "RepositoryRole", "actor_id": _ADMINS, "bypass_mode": "always"},
    {"actor_type": "DeployKey", "actor_id": None, "bypass_mode": "always"},
]
_REVIEW = {
    "require_code_owner_review": True,
    "required_approving_review_count": 1,
    "dismiss_stale_reviews_on_push": True,
    "require_last_push_approval": False,
    "required_review_thread_resolution": False,
}
_RULESET: Any = {
    "name": "Needleboard",
    "target": "branch",
    "enforcement": "active",
    "conditions": {"ref_name": {"include": [f"refs/heads/{BRANCH}"], "exclude": []}},
    "bypass_actors": _BYPASS,
    "rules": [
        {"type": "deletion"},
        {"type": "non_fast_forward"},
        {"type": "pull_request", "parameters": _REVIEW},
    ],
}


class Ruleset:
    def __init__(self, github: GitHub, wanted: SetUp) -> None:
        self._github, self._at = github, (wanted.owner, wanted.name)

    def step(self) -> Step:
        title = f"Require review on {BRANCH} with a ruleset, which admins and deploy keys may bypass"
        return Step(
            title, lambda: (found := self._existing()) and not any(map(_lacking, found)), self._require
        )

    def _existing(self) -> list[Record]:
        """The repository's own rulesets that ask for a pull request."""
        repos = self._github.rest.repos
        exists = self._github.find(repos.get, *self._at)
        ids = {
            rule["ruleset_id"]
            for rule in (self._github.all(repos.get_branch_rules, *self._at, BRANCH) if exists else ())
            if rule["type"] == "pull_request" and rule["ruleset_source_type"] == "Repository"
        }
        return [dict(repos.get_repo_ruleset(*self._at, number).json()) for number in sorted(ids)]

    def _require(self) -> None:
        repos = self._github.rest.repos
        if not (existing := self._existing()):
            repos.create_repo_ruleset(*self._at, data=_RULESET)
        for ruleset in existing:
            if lacking := _lacking(ruleset):
                actors: Any = [*ruleset.get("bypass_actors", ()), *lacking]
                repos.update_repo_ruleset(*self._at, ruleset["id"], bypass_actors=actors)


def _lacking(ruleset: Record) -> list[Record]:
    listed = {(actor["actor_type"], actor.get("actor_id")) for actor in ruleset.get("bypass_actors", ())}
    return [actor for actor in _BYPASS if (actor["actor_type"], actor["actor_id"]) not in listed]
