"""What a maintainer decides on: one bug in all the drafts that have it, or one clean draft."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from needleboard.formats.problems import Problem, as_private, raise_errors, refusal
from needleboard.formats.truth import Bug, ModelLabel, Truth
from needleboard.mining.labels import credit_models, labels_of
from needleboard.store.parsing.parse import load_yaml
from needleboard.store.project import Project
from needleboard.store.writing.editing import save_changes
from needleboard.store.writing.transaction import transaction


@dataclass
class Item:
    key: str
    # By case. None for a clean one.
    bugs: dict[str, Bug | None] = field(default_factory=dict)

    @property
    def bug(self) -> Bug | None:
        return next(iter(self.bugs.values()))

    @property
    def labels(self) -> list[ModelLabel]:
        return labels_of(self.bug) if self.bug else []

    @property
    def disagreement(self) -> str | None:
        """The weightiest point on which models differ."""
        points = {"is_bug": "whether it is a bug", "category": "its category", "severity": "its severity"}
        differ = (name for name in points if len({getattr(label, name) for label in self.labels}) > 1)
        return next((points[name] for name in differ), None)


def items_of(project: Project, names: list[str]) -> list[Item]:
    """The items of these drafts. Those that need a person most come first."""
    items: dict[str, Item] = {}
    split = _split_fixes(project, project.truth.keys() & names)
    # A review case has a bug at its origin, which is the less telling place.
    for name in sorted(project.truth.keys() & names, key=lambda name: (bool(project.cases[name].diff), name)):
        bugs: list[Bug | None] = [*project.truth[name].counting_bugs]
        for bug in bugs or [None]:
            key = f"{name} {bug.id}" if bug else name
            if bug and bug.mined and bug.mined.fix_commit not in split:
                key = f"{bug.mined.fix_commit} {project.cases[name].held}"
            items.setdefault(key, Item(key)).bugs[name] = bug
    return sorted(items.values(), key=_urgency)


def _split_fixes(project: Project, names: set[str]) -> set[str]:
    """The fixes that a maintainer has split into several bugs of one case. These are decided one by one."""
    bugs = ((name, bug) for name in names for bug in project.truth[name].counting_bugs)
    counts = Counter((name, bug.mined.fix_commit) for name, bug in bugs if bug.mined)
    return {fix for (_, fix), count in counts.items() if count > 1}


def _urgency(item: Item) -> tuple[bool, ...]:
    votes = {label.is_bug for label in item.labels}
    return len(votes) < 2, not item.disagreement, votes != {False}, item.bug is None


def edit(project: Project, item: Item, changing: Callable[[Bug], None]) -> None:
    """Change the bug in each draft, as that is on disk now."""
    with transaction(project.root, "accept") as change:
        for name, known in item.bugs.items():
            path, problems, is_held = project.truth_file(name), list[Problem](), project.cases[name].held
            change.include(project.home(name))
            truth = load_yaml(Truth, path, problems)[0]
            raise_errors(as_private(problems) if is_held else problems)
            assert truth and known
            if not (bug := next((bug for bug in truth.bugs if bug.id == known.id), None)):
                raise refusal(path, "its bug was removed meanwhile", "run the command again", private=is_held)
            changing(bug)
            credit_models(bug)
            save_changes(change, path, truth)
            project.truth[name], item.bugs[name] = truth, bug
