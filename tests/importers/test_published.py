"""Imports of the public data reproduce its published figures."""

import json
import os
import re

import pytest

from support.bench import needleboard, needleboard_process, write

OPUS = "anthropic_claude-opus-4-5-20251101"
KINDS = ("martian", "sm100", "bugbench", "swebench", "sweeper")


def test_martian(importer, shared_data):
    if (extract := shared_data / "martian/published.json").exists():
        published = json.loads(extract.read_text())
    else:
        dashboard = json.loads((shared_data / "martian/analysis/benchmark_dashboard.json").read_text())
        published = {judge: model["overall_metrics"] for judge, model in dashboard["models"].items()}
    assert len(published) == 2
    for judge, table in published.items():
        scores = importer.scores("martian", shared_data / "martian", "--judge", judge)
        assert scores.keys() == table.keys()
        for tool, figures in table.items():
            entry = scores[tool]
            assert (entry["found"], entry["false"], entry["settled"]) == (figures["tp"], figures["fp"], True)
            for rate in ("precision", "recall", "f1"):
                assert round(100 * entry[rate], 1) == figures[rate]
    cases = [text for name, text in importer.files().items() if name.startswith("benchmark/cases")]
    assert len({text.splitlines()[0] for text in cases}) == 5


def test_sm100(importer, shared_data):
    scores = importer.scores("sm100", shared_data / "sm100")
    for agent, found in {"bismuth": (10, 17), "openai-codex": (5, 27), "devin": (4, 22)}.items():
        scan, review = scores[f"{agent}-scan"], scores[f"{agent}-review"]
        assert (scan["found"], review["found"], scan["cases"], review["cases"]) == (*found, 100, 80)
        assert (scan["precision"], scan["answered"], scan["settled"]) == (None, None, True)
    assert scores["llama-4-maverick-basic-agent-scan"]["found"] == 0
    assert "o3-basic-agent-review" not in scores
    assert all(entry["settled"] for entry in scores.values())
    files = importer.files()
    assert b"True-positive rate: 0.46" in files["benchmark/entries.yaml"]
    assert re.findall(rb"shows_diff: (\w+)", files["benchmark/benchmark.yaml"]) == [b"false", b"true"]


def test_swebench(importer, shared_data):
    scores = importer.scores("swebench", shared_data / "swebench")
    assert all(entry["settled"] for entry in scores.values())
    assert {
        name: (entry["fixed"], round(entry["cost_usd"], 2), round(entry["cost_per_success"], 4))
        for name, entry in scores.items()
    } == {
        "sonnet-4-5": (353, 279.17, 0.7908),
        "gpt-5": (325, 140.19, 0.4314),
        "sonnet-4": (324, 185.73, 0.5732),
        "gpt-5-mini": (299, 17.74, 0.0593),
    }


def test_bugbench(importer, shared_data):
    assert "Imported 67 cases, 67 bugs" in importer.run("bugbench", shared_data / "bugbench").ok().out


@pytest.mark.parametrize("kind", KINDS[:4])
def test_same_bytes_on_every_run_and_no_warnings(importer, shared_data, kind):
    arguments = ("import", kind, shared_data / kind, *(("--judge", OPUS) if kind == "martian" else ()))
    written = []
    for seed in "12":
        importer.root = importer.folder / seed
        needleboard_process(
            *arguments, "--into", importer.root, env=os.environ | {"PYTHONHASHSEED": seed}
        ).ok()
        written.append(importer.files())
    assert written[0] == written[1]
    assert " 0 warnings" in needleboard("validate", "--root", importer.root).ok().out


@pytest.mark.parametrize("kind", KINDS)
def test_wrong_sources(importer, tmp_path, kind):
    write(tmp_path / "other/a.json", "[1]")
    write(tmp_path / "other/a.yaml", "- 1")
    for source in ("absent", "other", "other/a.json"):
        assert f"{tmp_path}/{source.split('/')[0]}" in importer.refusal(kind, tmp_path / source)


def test_never_overwrites(tmp_path):
    source = write(tmp_path / "source.json", json.dumps({"m": {"a__b-1": {"resolved": True}}}))
    mine = write(tmp_path / "into/mine.txt", "mine")
    result = needleboard("import", "swebench", source, "--into", mine.parent)
    assert (result.code, list(mine.parent.iterdir())) == (1, [mine])
    assert "already exists" in result.err
