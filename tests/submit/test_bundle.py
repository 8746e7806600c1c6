import json

import pytest
import yaml

from support.bench import FAR, HIT, needleboard, write

DIFF = "--- a/x.py\r\n+++ b/x.py\r\n@@ -1 +1 @@\r\n-a\r\n+b\r\n"


@pytest.fixture
def out(bench, tmp_path):
    bench.case("c1", url="https://github.com/acme/shop/pull/1")
    bench.case("c2")
    return tmp_path / "out"


def bundle(bench, *arguments, track="scan"):
    return bench.run("bundle", "--tool", "Acme", "--track", track, "--id", "a", *arguments)


def rows(bench):
    bench.run("validate", "a").ok()
    return [
        json.loads(line) for line in (bench.root / "submissions/a/results.jsonl").read_text().splitlines()
    ]


def refused(bench, result, message, code=1):
    assert result.code == code
    assert message in " ".join(result.text.replace("│", " ").split())
    assert not list(bench.root.glob("submissions/*"))


def test_case_from_file_or_folder_name_and_trial_from_folder(bench, out):
    write(out / "trial-1/C1.acme.json", [HIT])
    write(out / "trial-2/c2/report.jsonl", [FAR])
    write(out / "notes.txt", "hello")
    assert "notes.txt: warning: its name is not that of a case" in bundle(bench, out).ok().err
    assert rows(bench) == [{"case": "c1", "findings": [HIT]}, {"case": "c2", "trial": 2, "findings": [FAR]}]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps({"c1": [HIT], "c2": []}),
        json.dumps({"results": [{"case_id": "c1", "issues": [HIT]}, {"case_id": "c2", "issues": []}]}),
        [HIT | {"case": "c1"}, {"case": "c2"}],
        f'Case,File,Line,Message\nc1,{HIT["file"]},41,"{HIT["description"]}"\nc2,,,\n',
    ],
)
def test_case_from_a_field(bench, out, content):
    bundle(bench, write(out / "all.txt", content)).ok()
    assert rows(bench) == [{"case": "c1", "findings": [HIT]}, {"case": "c2"}]


def test_case_option_checkout_and_missing(bench, out):
    path = write(out / "x.json", [HIT | {"file": "/ci/c1/shop/paging.py"}])
    refused(bench, bundle(bench, path), "cannot tell which case")
    bundle(bench, path, "--case", "c1", "--checkout", "/ci/{case}", "--missing", "error").ok()
    assert rows(bench) == [{"case": "c1", "findings": [HIT]}, {"case": "c2", "status": "error"}]


def test_cost_on_each_row_is_counted_once(bench, out):
    path = write(out / "x.csv", "case;description;cost\nc1;One;0,25\nc1;Two;0,25\n")
    bundle(bench, path).ok()
    assert rows(bench)[0]["cost_usd"] == 0.25


def test_submission(bench, out):
    bench.settings(scan={"conditions": {"context": ["diff", "repo"]}})
    arguments = (
        "bundle",
        write(out / "c1.json", "[]"),
        "--tool",
        "Acme",
        "--track",
        "Scan",
        "--version",
        "1.10",
    )
    refused(bench, bench.run(*arguments), "needs --condition context=diff|repo", 2)
    arguments += ("--condition", "Context=DIFF")
    refused(bench, bench.run(*arguments, "--date", "01/02/2027"), "is ambiguous", 2)
    bench.run(*arguments, "--date", "2 Jan 2027", "--no-network").ok()
    assert yaml.safe_load((bench.root / "submissions/acme-1-10-scan-diff/submission.yaml").read_text()) == {
        "format": 1,
        "tool": "Acme",
        "organization": "Acme",
        "track": "scan",
        "date": "2027-01-02",
        "conditions": {"context": "diff"},
        "version": "1.10",
        "network": False,
    }


def test_an_empty_file_is_a_failed_run(bench, out):
    bundle(bench, write(out / "c1.json", "\n")).ok()
    assert rows(bench) == [{"case": "c1", "status": "error"}]
    bundle(bench, out, "--empty-is-clean", "--id", "b").ok()
    assert (bench.root / "submissions/b/results.jsonl").read_text() == '{"case":"c1"}\n'


def test_two_runs_on_a_case_are_joined_only_when_asked(bench, out):
    path = write(out / "x.jsonl", [{"case": "c1", "cost": 1, "bugs": [one]} for one in (HIT, FAR)])
    refused(bench, bundle(bench, path), "x.jsonl:2: error: a second run on the same case")
    bundle(bench, path, "--merge").ok()
    assert rows(bench) == [{"case": "c1", "cost_usd": 2, "findings": [HIT, FAR]}]


def test_unknown_case_is_an_error_and_another_tracks_is_skipped(bench, out):
    bench.case("c3", tracks=["repair"])
    refused(bench, bundle(bench, write(out / "x.jsonl", [HIT | {"case": "c-1"}])), "did you mean `c1`?")
    path = write(out / "x.jsonl", [HIT | {"case": "c1"}, HIT | {"case": "c3"}])
    assert "case `c3` is not in this track and edition; skipped" in bundle(bench, path).ok().err


def test_review_comments_find_their_case_by_address_and_need_one_author(bench, out):
    shared = {"path": "a.py", "line": 2, "html_url": "https://github.com/acme/shop/pull/1#discussion_r5"}
    comments = [shared | {"body": f"By {login}", "user": {"login": login}} for login in ("acme[bot]", "ada")]
    path = write(out / "comments.json", json.dumps(comments))
    refused(bench, bundle(bench, path), "the comments are by `acme[bot]`, `ada`")
    assert "it is by `ada`; skipped" in bundle(bench, path, "--author", "Acme").ok().err
    assert rows(bench) == [
        {"case": "c1", "findings": [{"description": "By acme[bot]", "file": "a.py", "line": 2}]}
    ]


def test_caps(bench, out):
    bench.settings(scan={"limits": {"findings_per_case": 1, "finding_length": 10}})
    path = write(out / "c1.jsonl", [HIT, FAR])
    refused(bench, bundle(bench, path), "2 distinct findings, and the cap is 1")
    assert "the first 1 are kept" in bundle(bench, path, "--trim").ok().err
    assert rows(bench)[0]["findings"] == [HIT | {"description": "Drops the…"}]


def test_findings_elsewhere_in_a_file_with_stretches_do_not_use_up_the_cap(bench, out):
    bench.settings(scan={"limits": {"findings_per_case": 6}})
    stretches = [
        {"file": "big.py", "line": 100, "end_line": 120},
        {"file": "big.py", "line": 300},
        {"file": "big.py", "line": 1, "track": "repair"},
        {"file": "small.py"},
    ]
    bench.case("c3", lines=stretches)

    def at(file, **lines):
        return {"description": "Wrong.", "file": file, **lines}

    elsewhere = [at("big.py", line=line) for line in (1, 94, 126)] + [at("/build/big.py", line=200)]
    near = [at("big.py", line=125), at("big.py", line=50, end_line=95), at("big.py", line=300)]
    kept = [*near, at("big.py"), at("small.py", line=9), at("other.py", line=9)]
    result = bundle(bench, write(out / "c3.json", elsewhere + kept)).ok()
    assert "4 findings outside the lines to look at; left out" in result.err
    assert rows(bench)[0]["findings"] == kept


def test_an_invalid_result_is_explained_at_its_source(bench, out):
    bench.settings(scan={"limits": {"cost_usd": 1}})
    path = write(out / "x.jsonl", [{"case": "c2", "cost": 1, "bugs": []}, {"case": "c1", "bugs": []}])
    refused(bench, bundle(bench, path), "x.jsonl:2: error: cost_usd: this track limits it to 1")


def test_patches(bench, out):
    write(out / "c1.diff", DIFF)
    write(out / "c1.json", [HIT])
    write(out / "more.jsonl", [{"instance_id": "c2", "model_patch": DIFF}])
    bundle(bench, out, track="repair").ok()
    assert [(row["patch"], "findings" in row) for row in rows(bench)] == [
        ("patches/c1.diff", True),
        ("patches/c2.diff", False),
    ]
    assert {path.read_bytes() for path in bench.root.glob("submissions/a/patches/*")} == {DIFF.encode()}


def test_a_patch_path_stays_in_its_folder(bench, out):
    write(out.parent / "private.txt", "private\n")
    path = write(out / "x.jsonl", [{"case": "c1", "patch": "../private.txt"}])
    refused(bench, bundle(bench, path, track="repair"), "neither a diff nor a file in this folder")


def test_never_overwrites(bench, out):
    bundle(bench, write(out / "c1.json", [HIT])).ok()
    again = bundle(bench, write(out / "c1.json", [FAR]))
    assert (again.code, "exists already" in again.err) == (1, True)
    assert rows(bench)[0]["findings"] == [HIT]


def test_nothing_to_read(bench, out):
    refused(bench, bundle(bench, out), "the file is missing")
    out.mkdir()
    refused(bench, bundle(bench, out), "holds no output")


def test_every_sm100_report(shared_samples, tmp_path):
    needleboard("import", "sm100", shared_samples / "sm100", "--into", tmp_path).ok()
    findings = without_line = 0
    for path in sorted(shared_samples.glob("sm100/reports/*/*.jsonl")):
        name = f"new-{path.parent.name}-{path.stem}"
        options = ("--root", tmp_path, "--tool", path.stem, "--track", path.parent.name, "--id", name)
        without_line += needleboard("bundle", path, *options).ok().err.count("kept without a line")
        with (tmp_path / "submissions" / name / "results.jsonl").open() as lines:
            findings += sum(len(json.loads(line).get("findings", [])) for line in lines)
    assert (findings, without_line) == (7638, 63)
    needleboard("validate", "--root", tmp_path).ok()


@pytest.mark.parametrize("case", ["2", "a", "free-trial-3"])
def test_a_case_s_id_never_changes_the_trial_in_its_path(bench, tmp_path, case):
    bench.case(case)
    for trial in (1, 2):
        write(tmp_path / f"out/trial-{trial}/{case}.json", [HIT])
    bundle(bench, tmp_path / "out").ok()
    assert [row.get("trial", 1) for row in rows(bench)] == [1, 2]
