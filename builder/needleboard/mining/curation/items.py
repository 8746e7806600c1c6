"""What a maintainer decides on: one bug in all the drafts that have it, or one clean draft."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from needleboard.formats.benchmark import Benchmark
from needleboard.formats.problems import Problem, as_private, raise_errors, refusal
from needleboard.formats.truth import SEVERITIES, Bug, ModelLabel, Truth
from needleboard.store.parsing.parse import load_yaml
from needleboard.store.project import Project
from needleboard.store.writing.editing import with_changes
from needleboard.store.writing.transaction import transaction

_CATEGORIES = [
    "logic",
    "boundary",
    "missing-value",
    "error-handling",
    "input-handling",
    "output",
    "state",
    "concurrency",
    "resource-leak",
    "security",
    "compatibility",
    "performance",
]
_LABELLED = ("description", "category", "severity")
_CREDIT = re.compile(r" ?Model-labelled by .*", re.DOTALL)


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
        return _labels(self.bug) if self.bug else []

    @property
    def disagreement(self) -> str | None:
        """The weightiest point on which models differ."""
        points = {"is_bug": "whether it is a bug", "category": "its category", "severity": "its severity"}
        differ = (name for name in points if len({getattr(label, name) for label in self.labels}) > 1)
        return next((points[name] for name in differ), None)


def is_denied(bug: Bug) -> bool:
    """Whether models were asked, and none found a bug."""
    return {label.is_bug for label in _labels(bug)} == {False}


def choices(benchmark: Benchmark, facet: str) -> list[str]:
    usual = (list(benchmark.categories) or _CATEGORIES) if facet == "category" else SEVERITIES
    return benchmark.facets.get(facet) or usual


def items_of(project: Project, names: list[str]) -> list[Item]:
    """Those that need a person most come first."""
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
    """Those that a maintainer has made several bugs of one case, which are then decided one by one."""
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
            _credit_models(bug)
            change.write(path, with_changes(path, truth).text)
            project.truth[name], item.bugs[name] = truth, bug


def add_label(bug: Bug, label: ModelLabel) -> None:
    """The models' words fill the fields that no person has set."""
    assert bug.mined
    bug.mined.message = bug.mined.message or bug.description
    before = _drafted(bug)
    bug.mined.labels = sorted([*bug.mined.labels, label], key=lambda label: label.model)
    for name, value in _drafted(bug).items():
        if getattr(bug, name) in (None, before[name]):
            setattr(bug, name, value)


def take_label(bug: Bug, label: ModelLabel) -> None:
    for name in _LABELLED:
        setattr(bug, name, getattr(label, name))


def _labels(bug: Bug) -> list[ModelLabel]:
    return bug.mined.labels if bug.mined else []


def _drafted(bug: Bug) -> dict[str, str | None]:
    """What most of the models that found a bug say."""
    assert bug.mined
    if not (labels := [label for label in bug.mined.labels if label.is_bug]):
        return {"description": bug.mined.message, "category": None, "severity": None}
    return {
        name: Counter(getattr(label, name) for label in labels).most_common(1)[0][0] for name in _LABELLED
    }


def _credit_models(bug: Bug) -> None:
    """The origin, which the site shows, says which fields are still a model's."""
    same = [
        (one.model, name)
        for one in _labels(bug)
        for name in _LABELLED
        if getattr(one, name) == getattr(bug, name)
    ]
    models, fields = (", ".join(dict.fromkeys(pair[side] for pair in same)) for side in (0, 1))
    credit = f" Model-labelled by {models}: {fields}." if same else ""
    bug.origin = f"{_CREDIT.sub('', bug.origin or '')}{credit}".strip() or None
