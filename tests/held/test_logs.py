import json

from needleboard.formats import limits
from support.bench import HIT, write

HELD = [f"h{number}" for number in range(5)]


def readable(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def prepare(bench):
    bench.make_key()
    bench.case("c1")
    for name in HELD:
        bench.case(name, held=True)


def test_a_log_is_published_as_text_once_its_case_is_open(bench):
    prepare(bench)
    logs = {f"logs/{case}.html": f"<b>PLUGH {case}\x1b" for case in ("c1", *HELD)}
    rows = [{"case": case, "log": f"logs/{case}.html", "input_tokens": 1200} for case in ("c1", *HELD)]
    folder, site = bench.encrypted("agent", rows, logs), bench.root / "site"
    bench.run("build", "--check-links").ok()
    assert b"PLUGH h" not in readable(folder) + readable(site)
    (log,) = (site / "entries/agent/logs").iterdir()
    assert (log.suffix, log.read_text("utf-8-sig")) == (".txt", "<b>PLUGH c1 ")
    page = (site / "cases/c1/index.html").read_text()
    assert log.name in page and "1,200 tokens in" in page

    bench.run("retire", *HELD).ok()
    bench.run("build", "--check-links").ok()
    assert b"PLUGH h3" in readable(site)
    retired = json.loads((folder / "results.jsonl").read_text().splitlines()[-1])["log"]
    write(folder / retired, "Improved")
    assert "not those that the vendor committed to" in bench.run("validate").out


def test_what_is_left_to_judge_does_not_tell_how_many_bugs_a_held_case_has(bench):
    prepare(bench)
    bench.case(
        "h0", [{"id": f"b{number}", "description": f"Bug {number}."} for number in range(3)], held=True
    )
    for case in ("h0", "h1"):
        bench.encrypted(f"on-{case}", dict.fromkeys(HELD, ()) | {case: [HIT]})
    assert [entry["possible"] for entry in bench.scores().values()] == [7, 7]
    assert "0 of 7 confirmed, up to 7 left to judge" in bench.run("score").out


def test_a_log_that_tells_of_held_cases_is_not_left_readable(bench):
    prepare(bench)
    for held_log, text, cause in (
        ("run.txt", "Line 41", "both held and open"),
        (None, "On h3", "names a held case"),
    ):
        rows = [{"case": "c1", "log": "run.txt"}, *({"case": case, "log": held_log} for case in HELD)]
        write(bench.bundle("agent", rows) / "run.txt", text)
        assert cause in bench.run("encrypt", "agent").err


def test_open_logs_cannot_take_an_encrypted_entry_off_the_board(bench, monkeypatch):
    monkeypatch.setattr(limits, "BUNDLE_LOG_BYTES", 10)
    prepare(bench)
    folder = bench.encrypted(
        "agent", [{"case": case, "log": "h.txt"} for case in HELD], {"h.txt": "12345678"}
    )
    write(folder / "results.jsonl", [{"case": "c1", "log": "c.txt"}])
    write(folder / "c.txt", "12345678")
    assert list(bench.scores()) == ["agent"]
