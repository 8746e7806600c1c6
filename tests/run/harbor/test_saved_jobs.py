"""`bundle` on Harbor's files, written here for what a real run does not easily give."""

import io
import json
import tarfile

import pytest
import yaml

from support.bench import HIT, write

ARTIFACTS = "artifacts/logs/artifacts"


@pytest.fixture(autouse=True)
def _one_case(bench):
    write(bench.root / "benchmark/sources/a/a.py", "x\n")
    bench.case("a", source="sources/a")


def trial(bench, name="a__1", answer=(HIT,), **fields):
    folder = bench.root.parent / "job" / name
    result = {
        "task_name": "acme/a",
        "config": {"agent": {"model_name": "acme/m1"}},
        "agent_info": {"name": "scripted", "version": "unknown"},
        "agent_result": {"cost_usd": 0.5},
        "started_at": "2027-01-01T10:00:00Z",
    }
    for path, text in (
        ("config.json", "{}"),
        ("trial.log", ""),
        ("result.json", json.dumps(result | fields)),
    ):
        write(folder / path, text)
    if answer is not None:
        write(folder / ARTIFACTS / "findings.json", json.dumps({"findings": answer}))
    return folder


def bundle(bench, track="scan"):
    return bench.run("bundle", bench.root.parent / "job", "--track", track, "--id", "e")


def rows(bench):
    return list(map(json.loads, (bench.root / "submissions/e/results.jsonl").read_text().splitlines()))


def test_trials_are_numbered_as_they_began_without_the_unfinished(bench):
    trial(bench, "a__1", started_at="2027-01-01T11:00:00Z")
    trial(bench, "a__2", answer=[])
    trial(bench, "a__3", exception_info={"exception_type": "CancelledError"})
    (trial(bench, "a__4") / "result.json").unlink()
    assert bundle(bench).ok().err.count("did not finish") == 2
    assert [len(row.get("findings", [])) for row in rows(bench)] == [0, 1]
    entry = yaml.safe_load((bench.root / "submissions/e/submission.yaml").read_text())
    assert (str(entry["date"]), entry.get("network"), entry.get("version")) == ("2027-01-01", None, None)


def test_no_answer_is_a_failure_with_its_cost(bench):
    trial(bench, answer=None)
    bundle(bench).ok()
    assert rows(bench) == [{"case": "a", "status": "error", "cost_usd": 0.5}]


def test_the_last_message_stands_in_for_the_file(bench):
    said = [{"type": "text", "text": f"Here:\n```json\n{json.dumps({'findings': [HIT]})}\n```"}]
    steps = [{"source": "agent", "message": message} for message in ("Looking.", said, "")]
    write(trial(bench, answer=None) / "agent/trajectory.json", json.dumps({"steps": steps}))
    bundle(bench).ok()
    assert rows(bench)[0]["findings"] == [HIT]


def test_a_link_that_the_agent_left_is_not_followed(bench):
    folder = trial(bench)
    (folder / "agent").mkdir()
    (folder / "agent/trajectory.json").symlink_to(write(bench.root.parent / "private.txt", "mine"))
    bundle(bench).ok()
    assert "log" not in rows(bench)[0]


def test_harbors_own_options_can_open_the_network(bench):
    folder = trial(bench, config={"agent": {"extra_allowed_hosts": ["example.org"]}})
    label = {"track": "scan", "conditions": {}, "code": "", "limits_network": True}
    write(folder / ARTIFACTS / "task.json", json.dumps(label))
    bundle(bench).ok()
    assert "network: true" in (bench.root / "submissions/e/submission.yaml").read_text()


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"config": {}}, "an entry is one agent and model"),
        ({"task_name": "z"}, "unknown case `z`"),
        ({"agent_result": {"cost_usd": -1}}, "result.json: error: agent_result.cost_usd"),
    ],
)
def test_refusals(bench, fields, cause):
    trial(bench)
    trial(bench, "a__2", **fields)
    assert cause in bundle(bench).err and not (bench.root / "submissions/e").exists()


@pytest.mark.parametrize("name", ["code/../outside", "code/.git/config", "elsewhere/a.py", None])
def test_changes_that_cannot_be_repeated_fail_the_run(bench, name):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for member in ("paths", name or "code/b.py"):
            archive.addfile(tarfile.TarInfo(member))
    write(trial(bench, answer=None) / ARTIFACTS / "changes.tar.gz", packed.getvalue()[: None if name else 30])
    bundle(bench, "repair").ok()
    assert rows(bench) == [{"case": "a", "status": "error", "cost_usd": 0.5}]
