"""A benchmark on which every writing command has work to do, and those commands."""

import json

from support.bench import BUG, FAR, HIT, Bench, key, write
from support.history import History
from support.judging import exported
from support.shop import FIX, send, shop_case

SECRET = "XYZZY"
MATCH = ["--question", "match", "--case", "c1", "--submission", "a", "--bug", "b1", "--finding", "1"]
# These print what unittest would, in a fifth of its time.
_REPORT = 'echo "test_a (t.T.test_a) ... $({} && echo ok || echo FAIL)"'
_QUICK_CHECKS = {
    "target": {"command": _REPORT.format("! grep -qF '+ 1' shop.py"), "tests": ["test_a"]},
    "preservation": {"command": _REPORT.format("true"), "tests": ["test_a"]},
}
# Run in the benchmark's repository. Words in braces are filled in by `prepare`.
COMMANDS = {
    "init": ["init", "../new"],
    "import": ["import", "swebench", "../swebench.json", "--into", "../new"],
    "mine": ["mine", "../shop"],
    "mine-new": ["mine", "../shop", "--into", "../new"],
    "mine-hold": ["mine", "../shop", "--hold"],
    "mine-hold-new": ["mine", "../shop", "--hold", "--into", "../new"],
    "accept": ["accept", "--all"],
    "reject": ["accept", "--reject", "draft"],
    "accept-held": ["accept", "held-draft"],
    "reject-held": ["accept", "--reject", "held-draft"],
    "hold": ["hold", "new1", "new2"],
    "hold-private": ["hold", "new1", "new2", "--private-code"],
    "encrypt": ["encrypt"],
    "new-key": ["encrypt", "--new-key"],
    "seal": ["seal"],
    "retire": ["retire", "h1", "h2"],
    "rescore": ["rescore", "--accept", "First release"],
    "settle": ["settle", "--model", "m", "--endpoint", "{endpoint}"],
    "upgrade": ["upgrade"],
    "record": ["record", "../answers.jsonl", "--judge", "bob"],
    "promote": ["promote", "{new_bug}", "--judge", "bob"],
    "judge": ["judge", "--model", "m", "--endpoint", "{endpoint}", "--concurrency", "1"],
    "verify": ["verify", "--case", "c1", "--repeats", "1", "--jobs", "1"],
    "bundle": ["bundle", "../output.json", "--tool", "New", "--track", "scan", "--missing", "error"],
    "run": ["run", "--track", "repair", "--tool", "Idle", "--jobs", "1", "--", "true"],
    "schema": ["schema"],
}


def prepare(folder):
    """Returns the benchmark, and the values of the words in braces."""
    bench = Bench(folder)
    shop_case(bench, checked=_QUICK_CHECKS)
    bench.make_key()
    send(bench, "patcher", c1=FIX)
    scan = {"source": "sources/c1", "tracks": ["scan"]}
    for name in ("h1", "h2"):
        bench.case(name, [BUG | {"origin": SECRET}], held=True, **scan)
    for name in ("new1", "new2"):
        write(bench.root / f"benchmark/sources/{name}/shop/paging.py", f"{name}\n")
        bench.case(name, [BUG | {"origin": SECRET}], **scan | {"source": f"sources/{name}"})
    bench.case("draft", draft=True, **scan)
    bench.case("held-draft", [BUG | {"origin": SECRET}], draft=True, held=True, **scan)
    bench.bundle("a", {"c1": [HIT, FAR], "h1": [HIT], "h2": [HIT]})
    bench.encrypted("encrypted", {"c1": [], "h1": [HIT], "h2": []})
    bench.verdict("c1", question="triage", finding=key(FAR), answer="new-bug")
    bench.match("h1", HIT, ["b1"])
    write(folder / "output.json", json.dumps({"c1": [HIT]}))
    write(folder / "swebench.json", json.dumps({"tool": {"acme__shop-1": {"resolved": True}}}))
    # The finding that is to be promoted must stay unmatched, whichever command comes first.
    answers = [row | {"answer": HIT["description"] in row["submitted"]} for row in exported(bench)]
    write(folder / "answers.jsonl", answers)
    History(folder).bug()
    return bench, {"new_bug": bench.run("promote").ok().out.split()[0]}
