"""Two ways of looking for held truth in everything that gets published."""

import gzip
import random
import re
import shutil

import pytest

import needleboard
from needleboard.formats.keys import key_of
from support.bench import FAR, HIT, Bench, key, write
from support.repositories import commit, every_object

HELD = [f"h-{number:02}" for number in range(16)]
OPEN = [f"open-{number}" for number in range(6)]
ENTRIES = ("a", "b", "c")
FRAMES = ("scores", "run_outcomes", "outcomes", "runs", "findings", "breakdowns")
PATCH = "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n"


def secret(number):
    """One held case's bugs, further truth, and which entries succeed on it."""
    if number < 2:
        return [], {}, ()
    marker = f"XYZZY{number}"
    bug = {
        "id": f"{marker}id",
        "description": f"{marker} description",
        "locations": [{"file": f"{marker}.py", "line": 987654}],
        # The last category is too rare to be named.
        "category": "race" if number < 8 else "leak" if number < 14 else "XYZZY-rare",
        "severity": marker,
        "excerpt": {"file": f"{marker}.py", "code": f"{marker} = 1"},
        "fix": PATCH.replace("x", marker),
        "fix_url": f"https://example.org/{marker}",
        "origin": marker,
        "fixed_on": f"2025-{2 if number % 2 else 8:02}-{number:02}",
    }
    truth = {"salt": f"{marker}salt"} | {5: {"disputed": marker}, 6: {"excluded": marker}}.get(number, {})
    return [bug], truth, [entry for step, entry in enumerate(ENTRIES, 1) if number % (step + 1)]


def write_benchmark(folder, arrangement):
    """The public files never depend on `arrangement`, which deals the secrets to the held cases."""
    bench = Bench(folder)
    bench.settings(url="https://example.org/board/", repository="https://github.com/example/board")
    bench.make_key()
    for name in OPEN:
        bench.case(name)
        bench.match(name, HIT, ["b1"])
    for name, number in zip(HELD, arrangement, strict=True):
        bugs, truth, finders = secret(number)
        bench.case(name, bugs, truth, held=True, repo=f"example/{name}")
        for entry in ENTRIES:
            judged = {"judge": "XYZZY-judge", "reason": f"XYZZY{number} reason"}
            bench.match(name, finding_of(entry), [bug["id"] for bug in bugs if entry in finders], **judged)
            bench.match(name, finding_of(entry), [], judge="XYZZY-model", kind="model")
            bench.verdict(name, question="triage", finding=key(finding_of(entry)), answer="false", **judged)
            for check in ("target", "preservation"):
                outcome = {"submission": f"{entry}-fix", "check": check, "answer": entry in finders}
                bench.verdict(name, question="outcome", **outcome, **judged)
        bench.verdict(name, question="reproduction", version="buggy", target=number == 9, preservation=True)
    for entry, cutoff in zip(ENTRIES, ("2024-12-31", "2025-03-31", "2025-12-31"), strict=True):
        # What a run used differs by case, so any sum over a secret subset would show.
        rows = [
            {"case": name, "findings": [finding_of(entry)]}
            | {"cost_usd": 2**place / 1000, "seconds": place, "input_tokens": 2**place}
            for place, name in enumerate(HELD)
        ] + [{"case": name, "cost_usd": 1, "findings": [HIT]} for name in OPEN]
        bench.encrypted(entry, rows, knowledge_cutoff=cutoff)
        fixes = [row | {"patch": "held.diff" if row["case"] in HELD else "p.diff"} for row in rows]
        patches = {"p.diff": PATCH, "held.diff": PATCH.replace("+b", "+XYZZY")}
        bench.encrypted(f"{entry}-fix", fixes, patches, track="repair")
    for name in OPEN:
        bench.verdict(name, question="outcome", work=key_of(PATCH), check="fixed", answer=True)
    return bench


def finding_of(entry):
    return FAR | {"description": f"What {entry} said: XYZZY"}


def files(folder):
    found = {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    return {name: gzip.decompress(data) if name.endswith(".gz") else data for name, data in found.items()}


def test_markers_in_the_held_files_appear_in_no_output(tmp_path):
    bench = write_benchmark(tmp_path, range(len(HELD)))
    commit(bench.root)
    logs = [bench.run("rescore", "--accept", "First release").ok().text]
    path = bench.truth_file(HELD[3])
    write(path, path.read_text().replace("description\n", "reworded\n"))
    logs.append(bench.run("build").text)
    for arguments in (
        ["rescore", "--accept", "A held bug was reworded", "--allow-pending"],
        ["validate", "--held", bench.held],
        *(["score", "--format", kind] for kind in ("table", "json", "csv")),
        ["build", "--check-links"],
    ):
        logs.append(bench.run(*arguments).ok().text)
    logs += [bench.run("score", "--pilot").ok().text, bench.run("upgrade", "--dry-run").ok().text]
    results = needleboard.read(bench.root)
    logs += [getattr(results, name).to_csv() for name in FRAMES]
    commit(bench.root)
    published = files(bench.root) | {"logs": "".join(logs).encode(), "history": every_object(bench.root)}
    # The vendors' own copies, which git ignores.
    published = {
        name: content for name, content in published.items() if not name.startswith(".needleboard/readable")
    }
    assert "submissions/a-fix/held.age" in published
    assert any(b"XYZZY" in content for content in files(bench.held).values())
    assert any(name.startswith("site/") and HELD[0] in name for name in published)
    assert [name for name, content in published.items() if re.search(rb"(?i)xyzzy|\b987654\b", content)] == []


@pytest.mark.parametrize("seed", [1, 2])
def test_dealing_the_held_truth_to_other_cases_changes_no_file(tmp_path, seed):
    sites = []
    for arrangement in (range(len(HELD)), random.Random(seed).sample(range(len(HELD)), len(HELD))):
        shutil.rmtree(tmp_path)
        bench = write_benchmark(tmp_path, arrangement)
        bench.run("rescore", "--accept", "First release").ok()
        bench.run("build").ok()
        # The seals and the revision's digest of them are salted, so they differ anyway.
        salted = re.compile(rb"<code>(v1:[0-9a-f]{24}|[0-9a-f]{64})</code>")
        site = {name: salted.sub(b"", data) for name, data in files(bench.root / "site").items()}
        results = needleboard.read(bench.root)
        sites.append(site | {name: getattr(results, name).to_csv() for name in FRAMES})
    first, second = sites
    assert first.keys() == second.keys() >= {"revisions/1/scores.csv", "downloads/run_outcomes.csv"}
    assert "held,date_fixed,2025 Q3" in first["breakdowns"]
    assert [name for name in first if first[name] != second[name]] == []


def test_the_comparison_notices_a_real_change(tmp_path):
    bench = write_benchmark(tmp_path, range(len(HELD)))
    bench.run("build").ok()
    before = files(bench.root / "site")
    bench.case(HELD[3], [], held=True, repo=f"example/{HELD[3]}")
    bench.run("build").ok()
    changed = [name for name, content in files(bench.root / "site").items() if before.get(name) != content]
    assert "index.html" in changed
    assert [name for name in changed if name.startswith("cases/")] == []
