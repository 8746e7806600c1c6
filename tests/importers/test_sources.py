"""What the sources' formats allow and the public samples do not show."""

import hashlib
import json

import pytest
import yaml

from support.bench import needleboard, write
from support.repositories import commit

DIFF = "diff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n"
PULL = "https://github.com/acme/shop/pull/1"


def write_json(path, value):
    return write(path, json.dumps(value))


def test_sm100_refuses_unknown_addresses_and_unsafe_ids(importer, tmp_path):
    bug = {"id": "c1", "url": PULL, "language": "Go"}
    write_json(tmp_path / "SM-100.json", [bug])
    assert "results.json: error: the file is missing" in importer.refusal("sm100", tmp_path)
    write_json(tmp_path / "results.json", [{"agent": "A", "needle_in_haystack": [PULL + "0"]}])
    assert "is the address of no bug" in importer.refusal("sm100", tmp_path)
    write_json(tmp_path / "results.json", [])
    write_json(tmp_path / "SM-100.json", [bug | {"id": "../c1"}])
    assert "not safe as a file name" in importer.refusal("sm100", tmp_path)


def test_bugbench_run(importer, tmp_path):
    truth = {"buggy_lines": [{"file": "a.rs", "line": n} for n in (4, 5)]}
    for name, more in {"c1": {}, "c2": {}, "c3": {"excluded": True}, "c4": {"kind": "clean"}}.items():
        case = {"id": name, "repo": "acme/shop", "bug_description": "Drops a page", "truth": truth}
        write(tmp_path / f"cases/shop/{name}.yaml", case | {"introducing_pr_number": None} | more)
    run = tmp_path / "run-2026-03-04"
    comments = [{"file": "a.rs", "line": 0, "body": "Nit"}, {"file": "a.rs", "line": 4, "body": "Page lost"}]
    verdicts = [{"comment_index": 0, "verdict": "low-value"}, {"comment_index": 1, "verdict": "TP"}]

    def add(case, context, result, score):
        who = {"case_id": case, "tool": "acme", "context_level": context}
        write(
            run / f"results/{case}--acme--{context}.yaml",
            who | {"comments": comments, "cost_usd": 0} | result,
        )
        graded = {
            "detection_score": 3,
            "review_quality": 2,
            "judge_models": ["m"],
            "comment_scores": verdicts,
        }
        write(run / f"scores/{case}--acme--{context}.yaml", who | graded | score)

    add("c1", "diff-only", {}, {})
    add("c2", "diff-only", {"error": "Timed out"}, {})
    add("c3", "diff-only", {}, {})
    add("c1", "diff+repo", {}, {"judge_failed": True, "detection_score": 0})
    add("c2", "diff+repo", {"potentially_contaminated": True}, {})
    scores = importer.scores("bugbench", tmp_path, "--run", run)
    diff, repo = scores["acme-diff-only"], scores["acme-diff-repo"]
    assert (diff["cases"], diff["bugs"], diff["found"], diff["false"], diff["settled"]) == (3, 2, 1, 1, True)
    assert (diff["cost_usd"], diff["conditions"]) == (None, {"context": "diff-only"})
    assert (repo["confirmed"], repo["settled"]) == (1, False)
    files = importer.files()
    assert b"flags 1 of its runs" in files["benchmark/entries.yaml"]
    assert b"shows_diff: true" in files["benchmark/benchmark.yaml"]
    assert b"2026-03-04" in files["submissions/acme-diff-only/submission.yaml"]
    assert b"line: 4\n    end_line: 5" in files["benchmark/truth/c1.yaml"]


def test_swebench_harness(importer, tmp_path):
    ids = [f"acme__shop-{n}" for n in range(1, 7)]
    source = tmp_path / "run"
    patches = [(ids[0], "stale\n"), *((name, DIFF) for name in ids[:4]), (ids[4], None)]
    write(
        source / "preds.jsonl",
        [
            {"instance_id": name, "model_name_or_path": "acme/m-1.5", "model_patch": text}
            for name, text in patches
        ],
    )
    lists = {"resolved_ids": ids[:1], "unresolved_ids": ids[1:2], "error_ids": ids[2:4]}
    write_json(
        source / "acme__m-1.5.r1.json", lists | {"empty_patch_ids": ids[4:5], "incomplete_ids": ids[5:]}
    )
    logs = source / "logs/r1/acme__m-1.5"
    tests = {"FAIL_TO_PASS": {"failure": []}, "PASS_TO_PASS": {"failure": ["t"]}}
    write_json(logs / ids[1] / "report.json", {ids[1]: {"resolved": False, "tests_status": tests}})
    write(logs / ids[2] / "run_instance.log", ">>>>> Patch Apply Failed:\n")
    (entry,) = importer.scores("swebench", source, "--date", "2026-05-06").values()
    assert (entry["tool"], entry["cases"], entry["fixed"], entry["settled"]) == ("acme/m-1.5", 6, 1, False)
    assert "their evaluation is missing or broke: 1." in importer.said
    files = importer.files()
    assert files[f"submissions/acme-m-1-5/patches/{ids[0]}.diff"] == DIFF.encode()
    assert b'"check":"preservation","answer":false' in files[f"benchmark/verdicts/{ids[1]}.jsonl"]
    write_json(source / "acme__m-1.5.r2.json", {"resolved_ids": ids[1:2]})
    assert "the reports disagree" in importer.refusal("swebench", source)


@pytest.mark.parametrize(
    ("report", "log", "output", "settled"),
    [
        ({}, "EvaluationError: Test timed out after 1800 seconds.", "", True),
        ({}, "", "test_a ...\n\nTimeout error: 1800 seconds exceeded.", True),
        ({}, "", "test_a ...\nKilled\n", True),
        ({"failure_reasons": {"a__b-1": "tests_timed_out"}}, "", "", True),
        ({"failure_reasons": {"a__b-1": "out_of_memory"}, "infra_failure_ids": ["a__b-1"]}, "", "", True),
        (
            {"failure_reasons": {"a__b-1": "container_unavailable"}, "infra_failure_ids": ["a__b-1"]},
            "",
            "",
            False,
        ),
        ({}, "Error building image", "Killed 3 mutants", False),
    ],
)
def test_swebench_stopped_tests_are_not_resolved(importer, tmp_path, report, log, output, settled):
    source = tmp_path / "run"
    write_json(source / "p.json", {"a__b-1": {"model_name_or_path": "m", "model_patch": DIFF}})
    write_json(source / "m.r1.json", {"resolved_ids": [], "error_ids": ["a__b-1"]} | report)
    write(source / "logs/r1/m/a__b-1/run_instance.log", log)
    write(source / "logs/r1/m/a__b-1/test_output.txt", output)
    assert importer.scores("swebench", source)["m"]["settled"] is settled
    assert ("timed out or were killed" in importer.said) is settled


def test_swebench_report_without_a_usable_log(importer, tmp_path):
    source = tmp_path / "run"
    write_json(source / "p.json", {"a__b-1": {"model_name_or_path": "m", "model_patch": DIFF}})
    lists = {"resolved_ids": [], "unresolved_ids": ["a__b-1"], "infra_failure_ids": ["a__b-1"]}
    write_json(source / "m.r1.json", lists)
    report = {"resolved": False, "patch_successfully_applied": False}
    write_json(source / "logs/r1/m/a__b-1/report.json", {"a__b-1": report})
    entry = importer.scores("swebench", source)["m"]
    assert (entry["fixed"], entry["settled"]) == (0, True)
    assert "suspects the environment: 1." in importer.said
    assert b"applies" not in importer.files()["benchmark/verdicts/a__b-1.jsonl"]


def test_swebench_predictions_keyed_by_id(importer, tmp_path):
    predictions = write_json(
        tmp_path / "p.json", {"a__b-1": {"model_name_or_path": "m", "model_patch": DIFF}}
    )
    report = write_json(tmp_path / "results.json", {"resolved_ids": ["a__b-1"]})
    assert importer.scores("swebench", predictions)["m"]["settled"] is False
    assert importer.scores("swebench", predictions, report)["m"]["fixed"] == 1


def test_sweeper(importer, tmp_path):
    run = tmp_path / "run"
    write_json(run / "cases.json", [{"id": "s1", "repo": "HIDDEN", "workflows": "HIDDEN"}])
    write_json(run / "config.json", {"prediction": {"harness": "acme", "model": "m"}})

    def add(case, phase, *answers):
        write_json(run / f"evaluations/{case}/result.json", {"status": "completed"})
        write_json(run / f"predictions/{case}/result.json", {"status": "completed", "finished": 1.8e9})
        if phase.startswith("prediction"):
            write(run / f"predictions/{case}/artifacts/{phase}.patch", DIFF)
        none = {"pass": 0, "fail": 0, "uncertain": 0, "workflows": [{"purpose": "HIDDEN"}]}
        cells = {name: none | {one: 1} for name, one in zip(("target", "preservation"), answers, strict=True)}
        write_json(run / f"evaluations/{case}/artifacts/logs/{phase}-result.json", cells)

    add("s1", "prediction-scoped", "pass", "pass")
    add("s2", "prediction-scoped", "pass", "fail")
    add("s1", "prediction-specified", "pass", "uncertain")
    add("s1", "baseline", "fail", "pass")
    add("s3", "baseline", "pass", "pass")
    scores = importer.scores("sweeper", run)
    scoped, specified = scores["acme-with-m-scoped"], scores["acme-with-m-specified"]
    assert (scoped["conditions"], specified["conditions"]) == (
        {"bug_described": "no"},
        {"bug_described": "yes"},
    )
    assert (scoped["cases"], scoped["fixed"], scoped["settled"]) == (2, 1, True)
    assert (specified["fixed"], specified["settled"]) == (0, False)
    files = importer.files()
    assert b"2027-01-15" in files["submissions/acme-with-m-scoped/submission.yaml"]
    assert not any(b"HIDDEN" in content for content in files.values())


def sweeper_run(folder, model, template, minutes=None):
    """A run whose `config.json` was overwritten by a later `evaluate`."""
    later = {"harness": "other", "model": "later", "effort": "high", "time_budget": 5}
    write_json(folder / "config.json", {"prediction": later})
    artifacts = folder / "predictions/s1/artifacts"
    write(artifacts / "prediction-scoped.patch", DIFF)
    write_json(artifacts / "logs-scoped/harness.meta.json", {"harness": "acme", "model": model})
    templates = {
        f"prompts/task-templates-{name}.md": f"{name}: {{{{TASK_DESCRIPTION}}}}\n"
        for name in ("browser", "non-browser")
    }
    paragraph = "\nStop (at the latest) after {{WORK_MINUTES}} minutes.\n"
    text = templates[f"prompts/task-templates-{template}.md"]
    text += paragraph.replace("{{WORK_MINUTES}}", minutes) if minutes else ""
    provenance = {
        "prompt_templates": templates | {"prompts/time-budget.md": paragraph},
        "prediction_prompt_template_sha256": hashlib.sha256(text.encode()).hexdigest(),
        "prediction_prompts": {"s1": text.replace("{{TASK_DESCRIPTION}}", "HIDDEN")},
    }
    write_json(folder / "provenance.json", provenance)
    return folder


def test_sweeper_trusts_what_was_written_with_the_patches(importer, tmp_path):
    runs = (
        sweeper_run(tmp_path / "a", "m", "browser", "30.0"),
        sweeper_run(tmp_path / "b", "n", "non-browser"),
    )
    assert {name: entry["conditions"] for name, entry in importer.scores("sweeper", *runs).items()} == {
        "acme-with-m-scoped": {"bug_described": "no", "time_budget": "30", "prompts": "browser"},
        "acme-with-n-scoped": {"bug_described": "no", "time_budget": "unlimited", "prompts": "non-browser"},
    }
    files = importer.files()
    assert not any(b"HIDDEN" in content for content in files.values())
    assert b"effort" not in files["submissions/acme-with-m-scoped/submission.yaml"]
    assert "may have overwritten" not in importer.said
    write_json(runs[0] / "provenance.json", {})
    assert "may have overwritten: 1." in importer.run("sweeper", *runs).ok().out


def test_sweeper_refuses_two_agents_in_one_run(importer, tmp_path):
    run = sweeper_run(tmp_path / "run", "m", "browser")
    write_json(
        run / "predictions/s2/artifacts/logs-scoped/harness.meta.json", {"harness": "acme", "model": "n"}
    )
    assert "both `acme with m` and `acme with n`" in importer.refusal("sweeper", run)


def case_of(importer, name):
    return yaml.safe_load(importer.files()[f"benchmark/cases/{name}.yaml"])


def test_swebench_takes_the_issue_and_the_commit(importer, tmp_path):
    write_json(tmp_path / "in/m.run.json", {"resolved_ids": ["acme__shop-1", "acme__shop-2"]})
    task = {"repo": "acme/shop", "base_commit": "0a1b2c3", "problem_statement": "Lost page\r\nIt floors."}
    task["created_at"] = "2022-03-03T15:14:54Z"
    rows = [task | {"instance_id": f"acme__shop-{number}", "patch": "the fix"} for number in (1, 3)]
    write(tmp_path / "in/tasks.jsonl", rows)
    said = importer.run("swebench", tmp_path / "in").ok().out
    assert "not in the files: 1." in said and "no result names them: 1." in said
    assert case_of(importer, "acme__shop-1") == {
        "repo": "acme/shop",
        "language": "Not stated",
        "title": "Lost page",
        "prompt": "Resolve this issue.\n\nLost page\nIt floors.",
        "clone": "https://github.com/acme/shop.git",
        "commit": "0a1b2c3",
    }
    assert "prompt" not in case_of(importer, "acme__shop-2")
    assert b"fixed_on: '2022-03-03'" in importer.files()["benchmark/truth/acme__shop-1.yaml"]


@pytest.fixture
def history(tmp_path, monkeypatch):
    """A repository's commits, which git takes from here in place of GitHub."""
    folder = tmp_path / "mirror/acme/shop.git"
    commits = []
    for text in ("start", "bug", "bug, and more", "fixed"):
        write(folder / "a.py", f"{text}\n")
        commits.append(commit(folder))
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.file://{tmp_path}/mirror/.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "https://github.com/")
    return commits


def given_to_a_tool(importer, *options):
    """The code, and the lines that the diff changes."""
    seen = importer.root.parent / "seen.txt"
    script = f'{{ cat a.py; grep "^[-+][a-z]" "$NEEDLEBOARD_DIFF"; }} >{seen}; echo []'
    needleboard("run", "--root", importer.root, "--tool", "new", *options, "--", "sh", "-c", script).ok()
    return seen.read_text().splitlines()


@pytest.mark.parametrize("fix", ["commit", "pull"])
def test_a_new_tool_runs_on_sm100(importer, tmp_path, history, fix):
    url = f"https://github.com/acme/shop/{fix}/{history[3] if fix == 'commit' else 7}"
    write_json(
        tmp_path / "in/SM-100.json", [{"id": "a", "url": url, "language": "Go", "introduced_by": history[1]}]
    )
    write_json(tmp_path / "in/results.json", [])
    if fix == "pull":
        assert "before-fix.json can give: 1." in importer.run("sm100", tmp_path / "in").out
        write_json(tmp_path / "in/before-fix.json", {"a": history[2]})
    importer.run("sm100", tmp_path / "in").ok()
    assert given_to_a_tool(importer, "--track", "review") == ["bug", "-start", "+bug"]
    assert given_to_a_tool(importer, "--track", "scan") == ["bug, and more"]


def test_a_new_tool_runs_on_bugbench(importer, tmp_path, history):
    case = {
        "id": "a",
        "repo": "acme/shop",
        "base_commit": history[0],
        "truth": {"introducing_commit": history[1]},
    }
    write(tmp_path / "in/a.yaml", case)
    importer.run("bugbench", tmp_path / "in").ok()
    assert given_to_a_tool(importer, "--condition", "context=diff+repo") == ["bug", "-start", "+bug"]


@pytest.mark.parametrize("model", ["acme/m", "m__lite__default"])
def test_swebench_logs_are_found_under_any_model_s_name(importer, tmp_path, model):
    source = tmp_path / "run"
    write_json(source / "p.json", {"a__b-1": {"model_name_or_path": model, "model_patch": DIFF}})
    write(
        source / "logs/r1" / model.replace("/", "__") / "a__b-1/run_instance.log", ">>>>> Patch Apply Failed"
    )
    (entry,) = importer.scores("swebench", source).values()
    assert (entry["fixed"], entry["settled"]) == (0, True)


@pytest.mark.parametrize(
    ("path", "report"),
    [
        ("{}.r1.json", lambda task: {"resolved_ids": [task]}),
        ("logs/r1/{}/task/report.json", lambda task: {task: {"resolved": True}}),
    ],
)
def test_swebench_credits_no_model_with_another_s_report(importer, tmp_path, path, report):
    source, prediction = tmp_path / "run", {"model_name_or_path": "m", "model_patch": DIFF}
    write_json(source / "p.json", {"a__b-1": prediction, "a__b-2": prediction})
    write_json(source / path.format("m"), report("a__b-1"))
    write_json(source / path.format("gold"), report("a__b-2"))
    said = importer.refusal("swebench", source)
    assert f"{path.format('gold')}: error: cannot tell whether this report is about `m`" in said
