"""Files as people type or save them mean what the clean file means, or get a message with the cause."""

import json
from pathlib import Path

import pytest

from needleboard.formats.problems import DataError
from needleboard.mining.destination import rejected_ids
from needleboard.site.frame.docs_dir import read_docs
from needleboard.site.frame.settings import read_settings
from needleboard.store.loading import load_project
from needleboard.submit.readers.reading import read_output
from support.bench import BUG, HIT, write

DIFF = "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-a\n+b\n"
MKDOCS = "site_name: Shop\ndocs_dir: pages\nplugins: [needleboard]\n"
UTF_16 = "the text is UTF-16; save the file as UTF-8"


@pytest.fixture(autouse=True)
def _one_case(bench):
    bench.case("c1")


def errors(bench, command, *arguments):
    result = bench.run(command, *arguments)
    assert result.code == 1, result.text
    return result.text


def bundle(bench, files, *options):
    for name, content in files.items():
        write(bench.root.parent / "out" / name, content)
    return bench.run("bundle", bench.root.parent / "out", "--tool=T", "--id=t", *options)


@pytest.mark.parametrize(
    ("word", "reason"), [("false", None), ("No", None), ("None", None), ("Flaky", "Flaky")]
)
def test_a_reason_of_false_withdraws_and_excludes_nothing(bench, word, reason):
    write(bench.truth_file("c1"), f"bugs: []\nexcluded: {word}\ndisputed: {word}\n")
    about = bench.bundle("a", {"c1": []}) / "submission.yaml"
    write(about, f"{about.read_text()}withdrawn: {word}\n")
    project = load_project(bench.root)
    truth = project.truth["c1"]
    assert (truth.excluded, truth.disputed, project.bundles["a"].submission.withdrawn) == (reason,) * 3


def test_a_comma_in_braces_does_not_cut_a_description_short(bench):
    write(bench.truth_file("c1"), "bugs:\n- {id: b1, description: Drops a page, if the total is even}\n")
    assert ":2: error: bugs[0].if the total is even: it has no value; put quotes" in errors(bench, "validate")
    write(bench.truth_file("c1"), "bugs:\n- {id: b1, description: 'A, b', excerpt: {file: a, code: ''}}\n")
    assert load_project(bench.root).truth["c1"].bugs[0].description == "A, b"


def test_a_track_is_named_in_any_letter_case(bench):
    place = {"file": "a.py", "line": 1, "track": "Scan"}
    bench.case("c1", [BUG | {"locations": [place]}], lines=[place], commits={"Scan": "abc"})
    closed = {"track": "SCAN", "edition": 1, "entries": [], "cases": ["C1"]}
    write(bench.root / "benchmark/entries.yaml", {"closed": [closed]})
    project = load_project(bench.root)
    case = project.cases["c1"]
    assert len(case.lines_on("scan")) == len(project.truth["c1"].bugs[0].locations_on("scan")) == 1
    assert (case.commits, project.closing("scan", 1).cases) == ({"scan": "abc"}, ["c1"])
    bench.case("c1", lines=[place | {"track": "scna"}])
    assert "lines[0].track: unknown track `scna`; did you mean `scan`?" in errors(bench, "validate")


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("entries.yaml.txt", "entries.yaml"),
        ("Entries.YAML", "entries.yaml"),
        ("arrivals.yml", "arrivals.yaml"),
    ],
)
def test_an_optional_file_under_a_near_name_is_not_passed_over(bench, name, meant):
    for harmless in ("entries.yaml.bak", "entries.md", "entries.txt"):
        write(bench.root / "benchmark" / harmless, "x")
    bench.run("validate").ok()
    write(bench.root / "benchmark" / name, "{}")
    assert f"{name}: error: this file would not be read; name it {meant}" in errors(bench, "score")


@pytest.mark.parametrize("name", ["c1.diff", "c1.log"])
def test_a_patch_or_log_from_powershell_is_not_bundled(bench, name):
    result = bundle(bench, {"c1.json": "[]", name: DIFF.encode("utf-16")}, "--track=repair")
    assert (result.code, f"{name}: error: {UTF_16}" in result.err) == (1, True), result.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (DIFF.encode("utf-16"), UTF_16),
        (
            "".join(f"\x1b[1m{line}\x1b[m\n" for line in DIFF.splitlines()),
            "it is not a diff that git can read",
        ),
        (DIFF.replace("\n", "\r"), "it is not a diff that git can read"),
        (DIFF.replace("\n", "\r\n").encode("utf-8-sig"), None),
        (DIFF.replace("+b", "+é").encode("latin-1"), None),
        ("diff --git a/a b/b\nsimilarity index 100%\nrename from a\nrename to b\n", None),
    ],
)
def test_patches_and_diffs_that_git_cannot_read_are_named(bench, content, message):
    write(bench.root / "benchmark/c1.diff", content)
    bench.case("c1", diff="c1.diff")
    write(bench.bundle("a", [{"case": "c1", "patch": "p.diff"}], track="repair") / "p.diff", content)
    problems = json.loads(bench.run("validate", "--format", "json").out)["problems"]
    assert sorted(Path(one["file"]).name for one in problems) == (
        ["c1.diff", "results.jsonl"] if message else []
    )
    assert all(message.partition(";")[0] in one["cause"] for one in problems)


def test_a_line_that_powershell_appended_is_not_lost(bench):
    write(bench.root / "benchmark/rejected.txt", b"shop-1\n" + "shop-2\r\n".encode("utf-16-le"))
    with pytest.raises(DataError, match=r"rejected\.txt:2: error: it holds a NUL, as UTF-16 does"):
        rejected_ids(load_project(bench.root))


def test_a_time_in_another_form_is_shown_with_the_right_one(bench):
    bench.match("c1", HIT, ["b1"], at="2027-01-02 10:00")
    assert r"at: `2027-01-02 10:00` is not in the expected form; match `^\d{4}-" in errors(bench, "validate")


@pytest.mark.parametrize("count", ["12.345", "12,345", "12\xa0345", "12345", "12345.0"])
def test_tokens_keep_their_thousands(count):
    assert read_output(f"case;description;input_tokens\nc1;Slow;{count}", Path("a.csv")).input_tokens == 12345


@pytest.mark.parametrize(("level", "status"), [("ERROR", "error"), ("fatal", "error"), ("Warning", "ok")])
def test_a_failure_in_sarif_is_not_a_clean_run(level, status):
    run = {"results": [], "invocations": [{"toolExecutionNotifications": [{"level": level}]}]}
    assert read_output(json.dumps({"version": "2.1.0", "runs": [run]}), Path("a.sarif")).status == status


@pytest.mark.parametrize(
    "line",
    ["patch: capture('x', '(')", "case: length(missing)", f"patch: {'(' * 5000}", f"patch: {'a|' * 5000}a"],
    ids=["pattern", "case", "brackets", "pipes"],
)
def test_a_faulty_description_of_a_format_gives_a_message(bench, tmp_path, line):
    form = write(tmp_path / "acme.yaml", f"marker: acme\nanswer: '[0].acme'\n{line}\n")
    result = bundle(bench, {"c1.json": '{"acme": "[]"}'}, "--track=scan", "--format", form)
    assert result.code == 1
    assert "is not JMESPath" in result.err or "not laid out as the format's description says" in result.err


@pytest.mark.parametrize(
    ("settings", "page", "message"),
    [
        ("nav: [a.md]\nnav: []", "", "mkdocs.yml:5: error: nav: repeated key, first given on line 4"),
        ("nav: " + "[" * 5000, "", "mkdocs.yml:4: error: nested deeper than the limit of 32"),
        ("", "---\ntitle: Rules: part 2\n---\n", "a.md:2: error: not valid YAML"),
    ],
    ids=["repeated", "deep", "front matter"],
)
def test_the_site_s_yaml_is_checked_like_any_other(bench, settings, page, message):
    write(bench.root / "mkdocs.yml", MKDOCS + settings)
    write(bench.root / "pages/a.md", page)
    with pytest.raises(DataError, match=message):
        read_docs(read_settings(bench.root))


def test_a_first_line_with_a_colon_stays_on_the_page(bench):
    write(bench.root / "mkdocs.yml", MKDOCS)
    write(bench.root / "pages/a.md", "Update: two cases were corrected.\n")
    write(bench.root / "pages/b.md", "Title: Rules\n\nNone.\n")
    assert [(page.title, page.html) for page in read_docs(read_settings(bench.root)).pages] == [
        ("A", "<p>Update: two cases were corrected.</p>"),
        ("Rules", "<p>None.</p>"),
    ]
