"""The published JSON Schemas, generated from the models."""

import json
from typing import Any

from pydantic import TypeAdapter

from .arrivals import Arrivals
from .benchmark import Benchmark
from .bundle import Row, Submission
from .case import Case
from .encrypted import Manifest
from .entries import Entries
from .fields import FORMAT
from .repositories import Repositories
from .revision import Revision
from .seals import Seals
from .truth import Truth
from .verdict import Verdict

FOLDER = f"schema/v{FORMAT}"
MODELS: dict[str, Any] = {
    "submission": Submission,
    "result": Row,
    "manifest": Manifest,
    "benchmark": Benchmark,
    "repositories": Repositories,
    "case": Case,
    "truth": Truth,
    "verdict": Verdict,
    "entries": Entries,
    "arrivals": Arrivals,
    "seals": Seals,
    "revision": Revision,
}
# Each schema's path, which is the same in the repository and on the site.
SCHEMA_PATHS = {name: f"{FOLDER}/{name}.schema.json" for name in MODELS}


def schema(name: str) -> dict[str, Any]:
    generated = TypeAdapter(MODELS[name]).json_schema()
    _close_mappings(generated)
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **generated}


def schema_files() -> dict[str, str]:
    """Each schema's text, by its path."""
    return {path: json.dumps(schema(name), indent=2) + "\n" for name, path in SCHEMA_PATHS.items()}


def _close_mappings(node: object) -> None:
    """Refuse keys that miss a mapping's key pattern, as the models do."""
    if isinstance(node, dict):
        if "patternProperties" in node:
            node["additionalProperties"] = False
        _close_mappings(list(node.values()))
    elif isinstance(node, list):
        for child in node:
            _close_mappings(child)
