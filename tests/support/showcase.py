"""Benchmarks that between them use every feature of the site."""

from support.bench import BUG, FAR, HIT, NEAR, key, write

CASES = 24
SOURCE = "".join(f"total_{line} = pages({line})  # line {line}\n" for line in range(1, 121))
FIX = "--- a/shop/paging.py\n+++ b/shop/paging.py\n@@ -40,1 +40,1 @@\n-total = 1\n+total = 2\n"
HOSTILE = (
    "</title></script></svg>\"'><img src=x onerror=alert(1)><script>alert(2)</script>"
    '{{ 7*191 }}{% raw %}[a](javascript:alert(3))\x1b[31m]]>&amp; href="/x"'
)
FORMULA = "=HYPERLINK(1)"


def category(number):
    return "concurrency" if number < 12 else "off-by-one" if number < 22 else "security"


def showcase(bench):
    """Alpha finds cases 0 to 21, Beta 0 to 11 and Gamma 11 to 22. Nobody finds case 23."""
    bench.settings(
        scan={"title": "Scan", "baseline": {"value": 0.4, "source": "A study"}},
        repair={"title": "Repair", "conditions": {"hint": ["no", "yes"]}},
        url="https://example.org/team/board/",
        repository="https://example.org/team/repo",
        categories={"concurrency": "Work that overlaps goes wrong."},
        credits=[{"name": "The shop", "license": "MIT"}],
    )
    write(bench.root / "benchmark/sources/shop/shop/paging.py", SOURCE)
    write(bench.root / "benchmark/diffs/change.diff", FIX)
    names = [f"c{number:02}" for number in range(CASES)]
    for number, name in enumerate(names):
        bug = BUG | {"category": category(number), "severity": ("high", "low")[number % 2], "fix": FIX}
        bench.case(
            name,
            [bug],
            truth={"disputed": "It may be intended."} if number == 5 else None,
            title="Zebra crossing" if number == 7 else f"Paging {number}",
            language="python" if number % 4 else "go",
            repo=f"acme/shop{number % 3}",
            source="sources/shop",
            diff="diffs/change.diff",
        )
        bench.match(name, HIT, ["b1"], reason="Same fault, same line.")
        bench.match(name, NEAR, [])
    bench.case("c24", [BUG], truth={"excluded": "It does not build."})
    bench.case("clean", [], source="sources/shop", tracks=["scan"])
    bench.verdict("c00", question="triage", finding=key(FAR), answer="low-value")
    _find_entries(bench, names)
    _fix_entries(bench, names)
    bench.run("rescore", "--accept", "The first boards.").ok()
    bench.case("c23", [BUG | {"category": "security", "description": "A token is logged."}])
    bench.match("c23", NEAR, [])
    bench.run("rescore", "--accept", "Corrected case c23.").ok()


def _find_entries(bench, names):
    def rows(found, other, **fields):
        return [
            {"case": name, "findings": [HIT, FAR] if number in found else other, **fields}
            for number, name in enumerate(names)
        ]

    bench.bundle("alpha", rows(range(22), [], cost_usd=2, seconds=90), tool="Alpha", network=False)
    beta = rows(range(12), [NEAR], cost_usd=0.1, seconds=5, input_tokens=1200, output_tokens=34)
    bench.bundle("beta", beta, tool="Beta", version="2.0", effort="high")
    bench.bundle("gamma", [*rows(range(11, 23), []), {"case": "clean", "findings": [FAR]}], tool="Gamma")
    bench.bundle("person", rows(range(4), []) + rows(range(2), [], trial=2), tool="A reader", kind="human")
    write(bench.root / "benchmark/entries.yaml", {"entries": {"person": {"run_by": "maintainers"}}})
    bench.bundle("delta", {"c00": [HIT | {"description": "Off by one in paging"}]}, tool="Delta")
    bench.bundle("gone", {"c00": [HIT]}, tool="Gone", withdrawn="It ran on the wrong commit.")


def _fix_entries(bench, names):
    for entry, hint, fixed in (("alpha-blind", "no", 6), ("alpha-told", "yes", 18)):
        rows = [{"case": name, "patch": "patches/fix.diff"} for name in names]
        rows.append({"case": "c20", "attempt": 2, "patch": "patches/fix.diff"})
        folder = bench.bundle(entry, rows, tool="Alpha", track="repair", conditions={"hint": hint})
        write(folder / "patches/fix.diff", FIX.replace("= 2", "= 3"))
        for number, name in enumerate(names):
            run = {"question": "outcome", "submission": entry, "judge": "verify", "kind": "test"}
            for check, answer in (("target", number < fixed), ("preservation", True), ("reached", True)):
                bench.verdict(name, check=check, answer=answer, **run)
            if number < fixed:
                bench.verdict(name, question="outcome", submission=entry, check="genuine", answer=True)
        bench.verdict("c20", question="outcome", submission=entry, check="fixed", answer=True, attempt=2)
    for version, target in (("buggy", False), ("fixed", True)):
        bench.verdict("c00", question="reproduction", version=version, target=target, preservation=True)


def hostile(bench):
    """Markup, template syntax, terminal escapes and formulas in every field that takes text."""
    text = HOSTILE
    track = {"title": text, "description": text, "prompt": text, "baseline": {"value": 0.5, "source": text}}
    bench.settings(
        scan=track | {"conditions": {"mode": [text]}},
        name=text,
        description=text,
        url="https://example.org/a'b{c}/",
        repository="https://example.org/x'y",
        categories={text: text},
        facets={"kind": []},
        credits=[{"name": text, "license": text, "note": text}],
    )
    finding = {"file": "a.py", "line": 1, "description": text, "suggested_fix": text}
    write(bench.root / "benchmark/change.diff", f"+{text}\n")

    def cases(description):
        for number, label in enumerate((text, FORMULA)):
            bug = {"id": "b1", "description": description, "locations": [{"file": text, "line": 1}]}
            bug |= {"category": label, "severity": label, "kind": label, "fix": text, "origin": text}
            bug["excerpt"] = {"file": f"{text}.js", "code": text}
            about = dict.fromkeys(("title", "repo", "commit", "prompt"), text)
            bench.case(f"c{number}", [bug], {"disputed": text}, language=label, diff="change.diff", **about)
            for judge in (text, FORMULA):
                bench.match(f"c{number}", finding, ["b1"], judge=judge, reason=text)

    cases(f"{text} before")
    for number, (name, tool) in enumerate((("one", text), ("two", FORMULA), ("three", f"<i>{text}")), 1):
        rows = [
            {"case": case, "findings": [finding, {"file": text, "description": "x"}][:number]}
            | {"cost_usd": number, "seconds": number}
            for case in ("c0", "c1")[: 3 - number]
        ]
        about = dict.fromkeys(("version", "model", "notes"), text) | ({"withdrawn": text} if not rows else {})
        rows = rows or [{"case": "c0"}]
        bench.bundle(name, rows, tool=tool, organization=tool, conditions={"mode": text}, **about)
    folder = bench.bundle("patcher", [{"case": "c0", "patch": "p.diff"}], tool=text, track="repair")
    write(folder / "p.diff", FIX.replace("total = 2", text))
    record = {"note": text, "source_rates": {text: 0.5}}
    write(bench.root / "benchmark/entries.yaml", {"entries": {"one": record}})
    bench.run("rescore", "--accept", text).ok()
    cases(text)
    bench.run("rescore", "--accept", text).ok()


def with_held_cases(bench, held=12):
    """Alpha finds every bug. Beta finds only the open ones."""
    names = [f"open{number}" for number in range(3)] + [f"held{number}" for number in range(held)]
    for number, name in enumerate(names):
        bench.case(name, [BUG | {"category": ("races", "leaks")[number % 2]}], held=name.startswith("held"))
        bench.match(name, HIT, ["b1"])
    bench.bundle("alpha", dict.fromkeys(names, (HIT,)), tool="Alpha")
    bench.bundle("beta", {name: [HIT] if name.startswith("open") else [] for name in names}, tool="Beta")
    bench.run("seal").ok()
