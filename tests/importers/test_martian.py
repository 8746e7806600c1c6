"""Martian's layouts and scoring profiles, on small files in its shapes."""

import json

import pytest

from needleboard.system.git import git
from support.bench import needleboard, write

PULL = "https://github.com/acme/shop/pull/1"
CATEGORIES = {"Drops a page": "bug", "Leaks a file": "data", "Sorts twice": "perf", "Odd name": "style"}


def write_json(path, value):
    return write(path, json.dumps(value))


def martian(folder, evaluations, candidates=None):
    comments = [{"comment": "Drops a page"}, {"comment": "Leaks a file"}]
    write_json(folder / "offline/golden_comments/shop.json", [{"url": PULL, "comments": comments}])
    write_json(folder / "offline/results/j/evaluations.json", {PULL: evaluations})
    write_json(folder / "offline/results/j/candidates.json", {PULL: candidates or {}})
    return "martian", folder, "--judge", "j"


def test_same_text_with_different_answers(importer, tmp_path):
    hits = [{"golden_comment": bug, "matched_candidate": "Same"} for bug in ("Drops a page", "Leaks a file")]
    evaluations = {
        "alpha": {"true_positives": hits},
        "beta": {"true_positives": [], "false_positives": [{"candidate": "Same"}]},
        "gamma": {"true_positives": [], "false_positives": [{"candidate": "Again"}]},
    }
    scores = importer.scores(
        *martian(tmp_path, evaluations, {"alpha": [{"text": "Same"}, {"text": "Again"}]})
    )
    figures = {name: (entry["found"], entry["false"], entry["settled"]) for name, entry in scores.items()}
    assert figures == {"alpha": (2, 0, True), "beta": (0, 1, True), "gamma": (0, 1, True)}
    assert "had another verdict: 2." in importer.said


def test_failed_judgement_is_pending(importer, tmp_path):
    pair = {"candidate": "Odd", "golden": "Drops a page"}
    source = martian(tmp_path, {"alpha": {"true_positives": [], "false_positives": [pair], "errors": [pair]}})
    assert importer.scores(*source)["alpha"]["settled"] is False


def current(folder, evaluations, candidates=None):
    """The layout with categories."""
    source = martian(folder, evaluations, candidates)
    comments = [{"comment": text, "category": category} for text, category in CATEGORIES.items()]
    write_json(folder / "offline/golden_comments/shop.json", [{"url": PULL, "comments": comments}])
    return source


def evaluation(matches, false=(), asked=CATEGORIES):
    return {
        "true_positives": [
            {"golden_comment": bug, "matched_candidate": text} for bug, text in matches.items()
        ],
        "false_positives": [{"candidate": text} for text in false],
        "false_negatives": [{"golden_comment": bug} for bug in asked if bug not in matches],
    }


def verdicts(importer):
    return [json.loads(line) for line in importer.files()["benchmark/verdicts/shop-1.jsonl"].splitlines()]


@pytest.mark.parametrize(
    ("options", "bugs", "found", "metric", "rate"),
    [
        ("", 3, 2, "f_beta", 10 / 16),
        ("--profile strict --beta 0.5", 2, 1, "f_beta", 1.25 / 3.5),
        ("--profile all --beta 1", 4, 3, "f1", 6 / 9),
    ],
)
def test_profiles(importer, tmp_path, options, bugs, found, metric, rate):
    run = evaluation({"Drops a page": "Page", "Sorts twice": "Sort", "Odd name": "Name"}, ["Wrong", "Worse"])
    candidates = {"alpha": [{"text": "Name again"}]}
    entry = importer.scores(*current(tmp_path, {"alpha": run}, candidates), *options.split())["alpha"]
    assert (entry["bugs"], entry["found"], entry["false"], entry["settled"]) == (bugs, found, 2, True)
    assert entry[metric] == pytest.approx(rate, abs=1e-4)
    settings = importer.files()["benchmark/benchmark.yaml"].decode()
    assert f"rank_by: {metric}" in settings
    assert "shows_diff: true" in settings
    assert "0 warnings" in needleboard("validate", "--root", importer.root).ok().out


def test_a_git_address_needs_no_option(importer, tmp_path):
    source = tmp_path / "source"
    martian(source, {"alpha": {"true_positives": []}})
    dashboard = {"default_model": "j", "tool_display_names": {"alpha": "Alpha Review"}}
    write_json(source / "offline/analysis/benchmark_dashboard.json", dashboard)
    (source / "LICENSE").symlink_to(write(tmp_path / "diary.txt", "A private note."))
    for arguments in (["init"], ["add", "."], ["commit", "--message=Results"]):
        git(source, *arguments)
    assert importer.scores("martian", source.as_uri())["alpha"]["tool"] == "Alpha Review"
    assert f"Reading commit {git(source, 'rev-parse', 'HEAD')[:7].decode()}" in importer.said
    assert not [name for name, content in importer.files().items() if b"A private note" in content]
    wrong_judge = importer.refusal("martian", source.as_uri(), "--judge", "zed")
    assert wrong_judge.startswith(f"{source.as_uri()}/offline/results: error")
    assert "check the address" in importer.refusal("martian", (tmp_path / "absent").as_uri())


def test_wrong_options(importer, tmp_path):
    source = martian(tmp_path, {"alpha": {"true_positives": []}})
    assert "there is no judge `zed`; use one of `j`" in importer.refusal(*source[:-1], "zed")
    assert "leave out --profile" in importer.refusal(*source, "--profile", "strict")
    for beta in ("0", "nan", "two"):
        assert "0.01 to 100" in importer.run(*source, "--beta", beta).err


def test_hidden_tools(importer, tmp_path):
    source = current(tmp_path, {"alpha": evaluation({}), "old": evaluation({})})
    write_json(
        tmp_path / "offline/analysis/benchmark_dashboard.json", {"models": {"j": {"tools": ["alpha"]}}}
    )
    assert list(importer.scores(*source)) == ["alpha"]
    assert "(--hidden-tools keeps them): 1." in importer.said
    assert importer.scores(*source, "--hidden-tools").keys() == {"alpha", "old"}


def test_no_verdict_on_a_bug_that_the_judge_never_saw(importer, tmp_path):
    earlier = evaluation({"Drops a page": "Page", "Leak": "File"}, ["Wrong"], ["Drops a page", "Leak"])
    source = current(tmp_path, {"old": earlier})
    write_json(tmp_path / "offline/results/k/evaluations.json", {PULL: {"old": earlier}})
    entry = importer.scores(*source)["old"]
    assert (entry["confirmed"], entry["settled"]) == (1, False)
    assert "judged against other golden comments" in importer.said
    given = verdicts(importer)
    assert [list(verdict["bugs"]) for verdict in given if verdict["question"] == "match"] == [["b1"]] * 3
    assert [verdict["answer"] for verdict in given if verdict["question"] == "outcome"] == [True]


def test_a_repeat_is_tied_to_the_match_in_its_group(importer, tmp_path):
    run = evaluation({"Drops a page": "Page", "Leaks a file": "File"})
    candidates = {"alpha": [{"text": text} for text in ("", "Page", "File", "File again", "Either")]}
    source = current(tmp_path, {"alpha": run}, candidates)
    write_json(tmp_path / "offline/results/j/dedup_groups.json", {PULL: {"alpha": [[0], [1, 2, 9], [3]]}})
    entry = importer.scores(*source)["alpha"]
    assert (entry["found"], entry["false"], entry["settled"]) == (2, 0, True)
    given = verdicts(importer)
    page, file = (verdict["finding"] for verdict in given[:2])
    assert [verdict["repeats"] for verdict in given if "repeats" in verdict] == [[file], [page, file]]


def test_licence_above_the_offline_folder(importer, tmp_path):
    martian(tmp_path, {"alpha": {"true_positives": []}})
    write(tmp_path / "LICENSE", "Terms")
    for source in (tmp_path, tmp_path / "offline"):
        importer.run("martian", source, "--judge", "j").ok()
        assert importer.files()["benchmark/SOURCE-LICENSE.txt"] == b"Terms"
    importer.run("martian", (tmp_path / "offline").rename(tmp_path / "copy"), "--judge", "j").ok()
    assert "benchmark/SOURCE-LICENSE.txt" not in importer.files()


def test_another_judge_s_failure_on_every_bug_is_no_answer(importer, tmp_path):
    failed = {"alpha": {"true_positives": [], "errors": [{"candidate": "Odd"}]}}
    source = martian(tmp_path, {"alpha": {"true_positives": []}})
    write_json(tmp_path / "offline/results/k/evaluations.json", {PULL: failed})
    importer.run(*source).ok()
    assert [verdict["answer"] for verdict in verdicts(importer)] == [None, None]
