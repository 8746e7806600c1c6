import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from pydantic import TypeAdapter, ValidationError

from needleboard.formats.schemas import FOLDER, MODELS, schema, schema_files
from support.bench import BUG, HIT, REPOSITORY, needleboard

KEY = "v1:" + "0" * 24
SUBMISSION = {"format": 1, "tool": "T", "organization": "O", "track": "scan", "date": "2027-01-02"}
BENCHMARK = {"format": 1, "name": "B", "tracks": {"scan": {"task": "find"}}}
CASE = {"repo": "a/b", "language": "go"}
JUDGE = {"judge": "ada", "kind": "person"}
MATCH = JUDGE | {"question": "match", "finding": KEY, "bugs": {"b1": KEY}, "answer": ["b1"]}
VALID = [
    ("submission", SUBMISSION),
    (
        "submission",
        SUBMISSION | {"version": 2, "conditions": {"tests": True}, "url": "https://example.org/a"},
    ),
    ("result", {"case": "c1"}),
    (
        "result",
        {"case": "c1", "cost_usd": 0, "trial": 2.0, "findings": [HIT, {"description": "x", "line": None}]},
    ),
    ("result", {"case": "c1", "status": "timeout", "patch": "patches/a..b.diff"}),
    ("benchmark", BENCHMARK | {"facets": {"difficulty": ["easy", 2]}}),
    ("case", CASE | {"held": True, "scope": ["src/a.go"], "edition": 2}),
    ("truth", {"bugs": []}),
    ("truth", {"bugs": [BUG, {"id": "b2", "difficulty": "hard", "fixed_on": "2026-02-01"}]}),
    ("verdict", MATCH),
    ("verdict", JUDGE | {"question": "outcome", "work": KEY, "check": "target", "answer": None}),
    ("entries", {"entries": {"a": {"run_by": "maintainers"}}}),
    ("seals", {"seals": {"a": {"round": 1, "digest": "0" * 64}}}),
]
INVALID = [
    ("submission", SUBMISSION | {"format": 2}),
    ("submission", SUBMISSION | {"score": 1}),
    ("submission", SUBMISSION | {"tool": " "}),
    ("submission", SUBMISSION | {"date": "2027-02-30"}),
    ("submission", SUBMISSION | {"url": "javascript:alert(1)"}),
    ("submission", SUBMISSION | {"conditions": {"../x": "a"}}),
    ("result", {}),
    ("result", {"case": "c1", "cost_usd": -1}),
    ("result", {"case": "c1", "cost_usd": "0.4"}),
    ("result", {"case": "c1", "trial": True}),
    ("result", {"case": "c1", "findings": None}),
    ("result", {"case": "c1", "findings": [{"file": "a"}]}),
    ("result", {"case": "c1", "findings": [HIT | {"line": 0}]}),
    ("result", {"case": "c1", "findings": [HIT | {"line": 1.5}]}),
    ("result", {"case": "c1", "patch": "../other/p.diff"}),
    ("result", {"case": "c1", "patch": "/etc/hostname"}),
    ("benchmark", BENCHMARK | {"tracks": {}}),
    ("benchmark", BENCHMARK | {"tracks": {"con": {"task": "find"}}}),
    ("case", CASE | {"source": "..\\truth"}),
    ("truth", {}),
    ("truth", {"bugs": [{"description": "no id"}]}),
    ("truth", {"bugs": [BUG | {"difficulty": ["a"]}]}),
    ("verdict", MATCH | {"finding": "abc"}),
    ("verdict", MATCH | {"question": "other"}),
]


def verdicts(name, data):
    """Whether jsonschema, and then the model, accepts the data."""
    published = json.loads((REPOSITORY / FOLDER / f"{name}.schema.json").read_text())
    by_schema = Draft202012Validator(published, format_checker=Draft202012Validator.FORMAT_CHECKER).is_valid(
        data
    )
    try:
        TypeAdapter(MODELS[name]).validate_python(data)
    except ValidationError:
        return by_schema, False
    return by_schema, True


def test_the_published_schemas_have_not_drifted(tmp_path):
    needleboard("schema", "--root", tmp_path).ok()
    written, committed = (
        {p.name: p.read_text() for p in (at / FOLDER).iterdir()} for at in (tmp_path, REPOSITORY)
    )
    assert written == committed, "run `needleboard schema`"
    assert len(written) == len(schema_files())


@pytest.mark.parametrize("name", MODELS)
def test_every_field_is_described(name):
    generated = schema(name)
    Draft202012Validator.check_schema(generated)
    models = [generated, *generated.get("$defs", {}).values()]
    fields = [(key, field) for model in models for key, field in model.get("properties", {}).items()]
    assert fields
    assert [key for key, field in fields if not field.get("description")] == []


@pytest.mark.parametrize(("name", "data"), VALID)
def test_both_accept(name, data):
    assert verdicts(name, data) == (True, True)


@pytest.mark.parametrize(("name", "data"), INVALID)
def test_both_refuse(name, data):
    assert verdicts(name, data) == (False, False)


VALUES = st.sampled_from([None, True, -1, 0, 1, 2.0, 2.5, 10**13, "", " ", "ok", "1", "../x", [], {}, [HIT]])


@given(
    st.dictionaries(
        st.sampled_from(["case", "trial", "status", "seconds", "patch", "findings", "x"]), VALUES, max_size=2
    )
)
def test_they_agree_on_any_row(changes):
    by_schema, by_model = verdicts("result", {"case": "c1"} | changes)
    assert by_schema == by_model
