import csv
import io

import pytest

from needleboard.store.writing import transaction
from support.bench import BUG, FAR, HIT, NEAR, key, write
from support.judging import exported, verdicts
from support.repositories import commit, git

OTHER = {"id": "b2", "description": "A coupon can be redeemed twice."}


@pytest.fixture
def shop(bench):
    bench.case("001", [BUG, OTHER])
    bench.case("c2")
    bench.bundle("zebra", {"001": [HIT, FAR], "c2": [NEAR | {"description": '=HYPERLINK("x")\nnaïve, "b"'}]})
    return bench


def record(bench, *arguments):
    return bench.run("record", "--judge", "ada", *arguments)


def one(bench, question, *arguments, case="001"):
    return record(bench, "--question", question, "--case", case, "--submission", "zebra", *arguments)


def sheet(bench, path, answers):
    """Export, and fill in the answers by case."""
    bench.run("review", "--judge", "ada", "--export", path).ok()
    rows = list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"), newline="")))
    return [row | {"answer": answers[row["case"]]} for row in rows]


def save(path, rows, title="", **dialect):
    text = io.StringIO()
    writer = csv.writer(text, **dialect)
    writer.writerows([[name.title() for name in rows[0]], *(row.values() for row in rows), [""] * 3])
    return write(path, title + text.getvalue())


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_a_sheet_comes_back_as_a_spreadsheet_saved_it(shop, tmp_path, delimiter):
    rows = sheet(shop, tmp_path / "q.csv", {"001": "FALSE", "c2": "N"})
    rows[0]["answer"] = " f1 "
    # Spreadsheets drop leading zeros, and people sort the rows.
    rows = [row | {"case": row["case"].lstrip("0")} for row in reversed(rows)]
    path = save(tmp_path / "q.csv", rows, "\ufeffMy answers\r\n", delimiter=delimiter)
    assert record(shop, path).ok().out == "Recorded 5 verdicts.\n"
    [saved] = [verdict for verdict in verdicts(shop, "001") if verdict["answer"]]
    assert (saved["finding"], list(saved["bugs"]), saved["answer"]) == (key(HIT), ["b1"], ["b1"])
    assert (shop.scores()["zebra"]["settled"], shop.scores()["zebra"]["found"]) == (True, 1)
    assert record(shop, path).ok().out == "Recorded 0 verdicts. 5 recorded before.\n"


@pytest.mark.parametrize(
    ("answer", "yes"),
    [
        *((answer, []) for answer in ("no", "None of these", "0")),
        *((answer, [2]) for answer in ("F2", "2", "2.0", "f 2")),
        *((answer, [1, 3]) for answer in ("F1 F3", "F3,F1", "1, 3", "F1 and F3", "f1;f3.")),
        *((answer, None) for answer in ("yes", "F4", "1.3", "1,3", "F1-F3", "not F1")),
    ],
)
def test_one_row_answers_for_all_of_an_entrys_findings(bench, tmp_path, answer, yes):
    bench.case("c1")
    findings = [HIT, NEAR, FAR | {"description": "Slow.\n\nF1: forged"}]
    bench.bundle("zebra", {"c1": findings[::-1]})
    [row] = sheet(bench, tmp_path / "q.csv", {"c1": answer})
    assert [line[:2] for line in row["submitted"].splitlines() if line[:1] == "F"] == ["F1", "F2", "F3"]
    result = record(bench, save(tmp_path / "q.csv", [row]))
    if yes is None:
        assert "does not say which of the row's 3 findings" in result.err and not verdicts(bench, "c1")
    else:
        given = {verdict["finding"]: bool(verdict["answer"]) for verdict in verdicts(bench, "c1")}
        assert given == {key(finding): number in yes for number, finding in enumerate(findings, 1)}


def test_no_finding_is_cut_from_a_row(bench, tmp_path):
    bench.case("c1")
    findings = [FAR | {"description": f"{'word ' * 300}end {number}."} for number in range(40)]
    bench.bundle("zebra", {"c1": findings})
    rows = sheet(bench, tmp_path / "q.csv", {"c1": "no"})
    assert 1 < len(rows) < 6 and sum(row["submitted"].count("end ") for row in rows) == 40
    record(bench, save(tmp_path / "q.csv", rows)).ok()
    assert bench.scores()["zebra"]["settled"]


def test_a_formula_stays_text(bench, tmp_path):
    bench.case("c1")
    bench.bundle(
        "zebra", {"c1": [{"description": "=1+1 last page dropped, total multiple of page size\x1b[2J"}]}
    )
    [row] = sheet(bench, tmp_path / "q.csv", {"c1": ""})
    assert row["submitted"].startswith("'=1+1") and row["submitted"].endswith("\\x1b[2J")


def test_one_bad_row_records_nothing(shop, tmp_path):
    path = tmp_path / "q.csv"
    refused = record(shop, save(path, sheet(shop, path, {"001": "yes", "c2": "maybe"})))
    assert refused.code == 1
    assert "answer: `maybe` is no answer to `match`; use one of `yes`, `no`" in refused.err
    assert verdicts(shop, "001") == []


def test_a_stale_row_is_refused_by_name(shop, tmp_path):
    path = tmp_path / "q.csv"
    save(path, sheet(shop, path, {"001": "yes", "c2": "no"}))
    shop.case("001", [BUG | {"description": "Reworded."}, OTHER])
    assert (
        "q.csv:2: error: id: bug `b1` of case `001` was reworded, moved or removed" in record(shop, path).err
    )
    assert verdicts(shop, "c2") == []


def test_rows_that_disagree_are_refused(shop, tmp_path):
    row = exported(shop)[0]
    path = write(tmp_path / "a.jsonl", [row | {"answer": True}, row | {"answer": False}])
    assert "a.jsonl:2: error: answer: it contradicts line 1" in record(shop, path).err


def test_a_failed_write_records_nothing(shop, tmp_path, monkeypatch):
    path = write(tmp_path / "a.jsonl", [row | {"answer": "no"} for row in exported(shop)])
    write_file = transaction.write_file

    def fill_the_disk(path, *arguments, **options):
        if path.name == "c2.jsonl":
            raise OSError(28, "No space left on device")
        write_file(path, *arguments, **options)

    monkeypatch.setattr(transaction, "write_file", fill_the_disk)
    assert "No space left" in record(shop, path).err
    assert verdicts(shop, "001") == []


def test_held_truth_is_never_exported_into_the_repository(bench, tmp_path):
    bench.case("c1", held=True)
    bench.bundle("zebra", {"c1": [HIT]})
    (tmp_path / "link").symlink_to(bench.root)
    for path in (bench.root / "q.csv", tmp_path / "link/q.csv"):
        assert "inside the public repository" in bench.run("review", "--export", path).err
        assert not path.exists()
    bench.run("review", "--export", bench.held / "q.csv").ok()
    assert "may hold answers" in bench.run("review", "--export", bench.held / "q.csv").err


def test_held_details_stay_out_of_logs(bench):
    bench.case("c1", [BUG | {"id": "secret-id"}], held=True)
    bench.bundle("zebra", {"c1": [HIT]})
    assert "secret-id" not in one(bench, "match", "--bug", "b9", "--answer", "yes", case="c1").text
    assert one(bench, "match", "--answer", "yes", case="c1").ok().out == "Recorded.\n"
    assert verdicts(bench, "c1")[0]["answer"] == ["secret-id"]
    assert not (bench.root / "benchmark/verdicts").exists()


def test_a_script_names_findings_by_number_and_may_change_its_answer(shop):
    one(shop, "match", "--finding", 1, "--bug", "B1", "--answer", "yes", "--reason", "Same.").ok()
    assert shop.scores()["zebra"]["confirmed"] == 1
    one(shop, "triage", "--finding", 2, "--answer", "repeat", "--repeats", 1).ok()
    assert verdicts(shop, "001")[-1]["repeats"] == [key(HIT)]
    assert "Recorded 2 verdicts" in one(shop, "match", "--finding", 1, "--answer", "no").ok().out
    assert shop.scores()["zebra"]["confirmed"] == 0


def test_a_contaminated_run_stays_a_miss_when_its_findings_are_edited(shop):
    shop.match("001", HIT, ["b1"])
    one(shop, "contaminated", "--answer", "yes").ok()
    shop.bundle("zebra", {"001": [HIT]})
    assert shop.scores()["zebra"]["found"] == 0
    one(shop, "contaminated", "--answer", "no").ok()
    assert shop.scores()["zebra"]["found"] == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("match --finding 1 --answer yes", "the case has several bugs, and none is named"),
        ("match --finding 3 --answer no", "the run's findings number 2"),
        ("match --answer no", "the run's findings number 2"),
        ("match --finding one --answer no", "`one` is not a whole number"),
        ("macth --answer no", "did you mean `match`"),
        ("quality --answer 5", "`5` is no answer to `quality`"),
        ("quality --answer 2 --trial 2", "has no trial 2"),
        ("quality --answer 2 --bug b1", "not asked of one bug"),
        ("triage --finding 2 --answer repeat", "needs the other finding"),
        ("match --id nonsense --answer no", "is not a question's id"),
    ],
)
def test_mistakes_are_explained(shop, arguments, message):
    refused = one(shop, *arguments.split())
    assert refused.code == 1 and message in refused.err


def test_a_judge_who_does_not_count_is_warned(shop):
    shop.settings(scan={"judges": ["bob"]})
    assert "the answers of `ada` will not count" in one(shop, "quality", "--answer", 2).ok().err
    assert one(shop, "quality", "--answer", 2, "--judge", "Bob").ok().err == ""


@pytest.mark.parametrize("held", [False, True])
@pytest.mark.parametrize("begun", [False, True])
def test_two_maintainers_merge_cleanly(bench, held, begun):
    bench.case("c1", held=held)
    bench.bundle("zebra", {"c1": [HIT, NEAR, FAR][: 2 + begun]})
    folder = bench.held if held else bench.root

    def judge_and_commit(judge=None, finding=None):
        if judge:
            one(bench, "match", "--finding", finding, "--answer", "no", "--judge", judge, case="c1").ok()
        commit(folder)

    judge_and_commit(*(("cy", 3) if begun else ()))
    git(folder, "switch", "--create", "bob")
    judge_and_commit("bob", 2)
    git(folder, "switch", "main")
    judge_and_commit("ada", 1)
    git(folder, "merge", "bob", "--no-edit")
    assert sorted(verdict["judge"] for verdict in verdicts(bench, "c1")) == ["ada", "bob", "cy"][: 2 + begun]
    assert bench.scores()["zebra"]["settled"]
