"""Push what `settle` writes. If somebody pushed first, verdicts are merged and a revision is made again."""

import os
from pathlib import Path

from needleboard.formats.problems import refusal
from needleboard.store.parsing.files import shipped
from needleboard.store.project import Project
from needleboard.system.clone import Clone

# A workflow's own push must not start another run, with another cap to spend.
NO_NEW_RUN = "[skip ci]"
_ARRIVALS = "arrivals.yaml"


class Repositories:
    """The held repository is always pushed first, since the public one cannot be built without it."""

    def __init__(self, project: Project) -> None:
        self._clones = [Clone(project.folder)]
        # An uncommitted case may be one that is still to be held.
        _refuse_uncommitted(self._clones[0], project.root, "../submissions")
        if held := project.held_folder:
            self._clones.insert(0, Clone(held, private=True))
            _refuse_uncommitted(self._clones[0], held)

    def push_verdicts(self) -> bool:
        """Returns whether somebody else had pushed meanwhile. Even an empty push tests the keys."""
        has_pulled = False
        for clone in self._clones:
            clone.commit(_message("Record arrivals and verdicts"), "verdicts", _ARRIVALS)
            has_pulled |= clone.push_after_others(shipped(".gitattributes"))
        return has_pulled

    def push_revision(self) -> bool:
        """False if somebody else pushed first. What is not pushed is taken back, so that no site cites it."""
        unpushed = [clone for clone in self._clones if clone.commit(_message("Record the boards"), ".")]
        try:
            while unpushed and unpushed[0].push():
                del unpushed[0]
        finally:
            for clone in unpushed:
                clone.take_back_commit()
        return not unpushed


def _refuse_uncommitted(clone: Clone, repository: Path, *further_paths: str) -> None:
    if clone.has_changes(".", ":!verdicts", f":!{_ARRIVALS}", *further_paths):
        remedy = "commit them yourself, since --push commits only what `settle` writes"
        raise refusal(repository, "it has uncommitted changes", remedy)


def _message(subject: str) -> str:
    return f"{subject} {NO_NEW_RUN}" if os.environ.get("GITHUB_ACTIONS") else subject
