"""What models' labels say of a mined bug, and which of the bug's fields they fill."""

import re
from collections import Counter
from collections.abc import Sequence

from needleboard.formats.benchmark import Benchmark
from needleboard.formats.truth import SEVERITIES, Bug, ModelLabel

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
# The fields of a bug, each with the field of a label that fills it.
_FILLED = {"description": "description", "category": "category", "severity": "severity", "issue": "report"}
_CREDIT = re.compile(r" ?Model-labelled by .*", re.DOTALL)


def choices(benchmark: Benchmark, facet: str) -> list[str]:
    usual = (list(benchmark.categories) or _CATEGORIES) if facet == "category" else SEVERITIES
    return benchmark.facets.get(facet) or usual


def labels_of(bug: Bug) -> list[ModelLabel]:
    return bug.mined.labels if bug.mined else []


def deny(labels: Sequence[ModelLabel]) -> bool:
    """Whether models were asked, and none found a bug."""
    return {label.is_bug for label in labels} == {False}


def affirm(labels: Sequence[ModelLabel]) -> bool:
    """Whether most of the models found a bug."""
    return 2 * sum(label.is_bug for label in labels) > len(labels)


def add_label(bug: Bug, label: ModelLabel) -> None:
    """The models' words fill the fields that no person has set."""
    assert bug.mined
    bug.mined.message = bug.mined.message or bug.description
    before = drafted_fields(bug)
    bug.mined.labels = sorted([*bug.mined.labels, label], key=lambda label: label.model)
    for name, value in drafted_fields(bug).items():
        if getattr(bug, name) in (None, before[name]):
            setattr(bug, name, value)
    credit_models(bug)


def take_label(bug: Bug, label: ModelLabel) -> None:
    bug.description, bug.category, bug.severity = label.description, label.category, label.severity


def drafted_fields(bug: Bug) -> dict[str, str | None]:
    """A mined bug's fields until a person edits them: what most of the models that found a bug say."""
    assert bug.mined
    if not (labels := [label for label in bug.mined.labels if label.is_bug]):
        return dict.fromkeys(_FILLED) | {"description": bug.mined.message}
    return {
        name: Counter(getattr(label, source) for label in labels).most_common(1)[0][0]
        for name, source in _FILLED.items()
    }


def credit_models(bug: Bug) -> None:
    """End the bug's `origin`, which the site shows, with the fields that are still a model's."""
    same = [
        (label.model, name)
        for label in labels_of(bug)
        for name, source in _FILLED.items()
        if getattr(bug, name) and getattr(bug, name) == getattr(label, source)
    ]
    models = ", ".join(dict.fromkeys(model for model, _ in same))
    fields = ", ".join(dict.fromkeys(name for _, name in same))
    credit = f" Model-labelled by {models}: {fields}." if same else ""
    bug.origin = f"{_CREDIT.sub('', bug.origin or '')}{credit}".strip() or None
