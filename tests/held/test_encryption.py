"""Entries' results on held cases: encrypted by default, tied to their entry, and opened on retirement."""

import gzip
import hashlib
import hmac
import json
import shutil
import subprocess

import pytest
import yaml

from needleboard.formats import limits
from needleboard.formats.encrypted import rows_digest
from needleboard.store.held import age
from support.bench import FAR, HIT, REPOSITORY, needleboard, write
from support.judging import read_patches
from support.programs import require
from support.repositories import commit, every_object, git
from support.shop import FIX, shop_case

HELD = [f"h{number}" for number in range(6)]
SECRET = HIT | {"suggested_fix": "XYZZY"}


@pytest.fixture
def held(bench):
    bench.settings(scan={"judges": ["auto"]})
    bench.case("open")
    for name in HELD:
        bench.case(name, held=True)
    bench.make_key()
    bench.run("seal").ok()
    return bench


def rows(found):
    return {"open": [HIT]} | {name: [SECRET] * (number < found) for number, name in enumerate(HELD)}


def manifest(folder):
    return json.loads((folder / "held.json").read_text())


def forge(bench, folder, change, **fields):
    """Change an entry's encrypted content as its vendor could, with a manifest that fits it."""
    content = age.decrypt((folder / "held.age").read_bytes(), age.read_keys(bench.held).values())
    forged = change(json.loads(content))
    encrypted = (
        forged if isinstance(forged, bytes) else age.encrypt(json.dumps(forged).encode(), bench.recipients, 1)
    )
    write(folder / "held.age", encrypted)
    write(
        folder / "held.json",
        json.dumps(manifest(folder) | {"sha256": hashlib.sha256(encrypted).hexdigest()} | fields),
    )


def test_bundle_needs_no_key_and_leaves_nothing_for_git(held, tmp_path):
    away = held.held.rename(tmp_path / "away")
    output = write(tmp_path / "output.json", json.dumps(rows(4)))
    held.run("bundle", output, "--tool", "Acme", "--id", "acme", "--track", "scan").ok()
    assert "1 bundle valid, 0 warnings" in held.run("validate").ok().out
    assert held.scores("--open-only")["acme"]["found"] == 1
    commit(held.root)
    assert b"XYZZY" not in every_object(held.root)
    entry = held.scores("--held", away)["acme"]
    assert (entry["found"], entry["open"]["found"], entry["was_public"]) == (4, 1, False)


@pytest.mark.parametrize("in_git", [True, False], ids=["in a repository", "before git init"])
def test_bundle_refuses_output_that_git_would_commit(held, in_git):
    if in_git:
        commit(held.root)
    arguments = (write(held.root / "output.json", json.dumps(rows(4))), "--tool", "Acme", "--track", "scan")
    assert "output.json: error: it holds readable results on held cases" in held.run("bundle", *arguments).err
    write(held.root / ".gitignore", "output.json\n")
    held.run("bundle", *arguments).ok()


def test_a_bundle_is_checked_before_it_is_encrypted(held):
    folder = held.bundle("acme", rows(4) | {"h5": [FAR | {"line": 9, "end_line": 2}]})
    assert "results.jsonl:7: error: findings[0].end_line" in held.run("encrypt", "acme").err
    assert sorted(path.name for path in folder.iterdir()) == ["results.jsonl", "submission.yaml"]


@pytest.mark.parametrize("command", [("run", "--", "true"), ("bundle", "../output.json")])
def test_without_a_recipient_nothing_readable_is_written(bench, monkeypatch, command):
    shop_case(bench, held=True)
    write(bench.root / "../output.json", json.dumps({"c1": [HIT]}))
    monkeypatch.chdir(bench.root)
    result = needleboard(command[0], "--tool", "Acme", "--track", "scan", *command[1:])
    assert "ask its maintainers to run `needleboard encrypt`" in result.err
    assert not (bench.root / "submissions").exists()


def test_run_encrypts_patches_and_writes_the_same_results_once(bench):
    shop_case(bench, held=True)
    bench.make_key()
    patch = write(bench.root / "../fix.diff", FIX)
    command = ("--tool", "Acme", "--id", "acme", "--track", "repair", "--", "cat", patch)
    assert "c1: ok, 0 findings" not in bench.run("run", *command).ok().err
    folder = bench.root / "submissions/acme"
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    assert sorted(before) == ["held.age", "held.json", "results.jsonl", "submission.yaml"]
    bench.run("run", *command).ok()
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before
    bench.run("verify", "--repeats", 1).ok()
    read_patches(bench)
    assert bench.scores()["acme"]["fixed"] == 1


def test_its_size_says_little(held):
    wordy = {name: [FAR | {"description": f"{name} remark {n} " * 20} for n in range(50)] for name in HELD}
    sizes = [
        (held.encrypted(name, of) / "held.age").stat().st_size for name, of in (("a", rows(0)), ("b", wordy))
    ]
    assert abs(sizes[0] - sizes[1]) < 500


def test_the_age_program_reads_our_files_and_we_read_its_keys(held):
    program = require("age")
    key = subprocess.run([f"{program}-keygen"], capture_output=True, text=True, check=True).stdout
    write(held.held / "key.txt", "\ufeff" + key.replace("\n", "\r\n"))
    held.recipients = [key.split("public key: ")[1].split()[0]]
    held.settings(scan={"judges": ["auto"]})
    folder = held.encrypted("acme", rows(2))
    assert held.scores()["acme"]["found"] == 2
    command = [program, "--decrypt", "--identity", write(held.held / "plain.txt", key), folder / "held.age"]
    content = gzip.decompress(subprocess.run(command, capture_output=True, check=True).stdout)
    assert json.loads(content)["results"].count("XYZZY") == 2


def test_a_copied_file_earns_nothing(held):
    original = held.encrypted("acme", rows(4))
    folder = held.bundle("copier", {"open": []})
    for name in ("held.age", "held.json"):
        shutil.copy(original / name, folder)
    assert "it was encrypted for the submission `acme`" in held.run("validate").out
    write(folder / "held.json", (folder / "held.json").read_text().replace('"acme"', '"copier"'))
    held.run("validate").ok()
    assert "it was made for another entry" in held.run("validate", "--held", held.held).out
    assert {name: entry["found"] for name, entry in held.scores().items()} == {"acme": 4}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda _: age.HEADER + b"-> X25519 nonsense\n--- more\n", "does not decrypt"),
        (lambda _: age.encrypt(b"{}", [age.new_key()[0]], 1), "does not decrypt"),
        (lambda part: [part], "does not decrypt"),
        (lambda part: part | {"owner": part["owner"] | {"track": "repair"}}, "made for another"),
        (
            lambda part: part | {"results": part["results"].replace("XYZZY", "Later")},
            "not those that held.json",
        ),
        (lambda part: part | {"results": part["results"] + '{"case":"open"}\n'}, "not those that held.json"),
        (lambda part: part | {"salts": {}}, "not those that held.json"),
        (lambda part: part | {"results": '{"case": "h0", "XYZZY": 1}\n'}, "break the track's rules"),
    ],
)
def test_content_that_cannot_be_used_stops_nobody_else_and_shows_nothing(held, change, cause):
    held.encrypted("acme", rows(4))
    forge(held, held.encrypted("bad", rows(6)), change)
    held.run("validate").ok()
    checked = held.run("validate", "--held", held.held)
    built = held.run("build").ok()
    assert checked.code == 1 and cause in checked.out and cause in built.err
    assert "XYZZY" not in checked.text + built.text
    assert "<b>Not scored:</b> bad." in (held.root / "site/index.html").read_text()
    scores = json.loads(held.run("score", "--format", "json").ok().out)
    assert ([entry["found"] for entry in scores["entries"]], scores["not_scored"]) == ([4], ["bad"])
    assert "Retired 1 case" in held.run("retire", "h0").ok().out


def test_content_past_the_limit_is_not_unpacked(held, monkeypatch):
    forge(
        held, held.encrypted("bad", rows(6)), lambda part: part | {"results": part["results"] + "\n" * 20_000}
    )
    assert held.scores()["bad"]["found"] == 6
    monkeypatch.setattr(limits, "BUNDLE_BYTES", 10_000)
    assert held.scores() == {}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"sha256": "0" * 64}, "it is not the file that held.json describes"),
        ({"digests": {"h0": "0" * 64}}, "no row for held cases `h1`"),
        ({"digests": dict.fromkeys(["open", *HELD], "0" * 64)}, "`open` is not a held case"),
        ({"format": 2}, "format 2 is newer"),
        ({"recipients": []}, "held.json:1: error: recipients:"),
    ],
)
def test_the_manifest_is_checked_without_a_key(held, fields, message):
    folder = held.encrypted("acme", rows(4))
    write(folder / "held.json", json.dumps(manifest(folder) | fields))
    assert message in held.run("validate", "acme").out


def test_an_open_trial_needs_its_held_trial(held):
    folder = held.encrypted("acme", rows(4))
    write(folder / "results.jsonl", [{"case": "open"}, {"case": "open", "trial": 2}])
    assert "its held cases have fewer trials than its open ones" in held.run("validate").out


def test_a_missing_key_is_an_error_and_never_a_low_score(held):
    held.encrypted("acme", rows(4))
    (held.held / "key.txt").unlink()
    for command in ("score", "build"):
        assert "key.txt: error: no key here opens the results of `acme`" in held.run(command).err
    write(held.held / "key.txt", "# A comment\nAGE-SECRET-KEY-1XYZZY\n")
    result = held.run("score")
    assert "key.txt:2: error: this is not an age secret key" in result.err and "XYZZY" not in result.text


def test_a_second_maintainer_is_added_and_a_key_is_replaced(held, tmp_path):
    folder = held.encrypted("acme", rows(4))
    digests, first = manifest(folder)["digests"], shutil.copytree(held.held, tmp_path / "first")
    second, (public, secret) = shutil.copytree(held.held, tmp_path / "second"), age.new_key()
    write(second / "key.txt", secret)
    held.recipients = [*held.recipients, public]
    held.settings(scan={"judges": ["auto"]})
    assert "keys or held cases have changed" in held.run("validate").ok().out
    assert "and updated 1" in held.run("encrypt").ok().out
    assert [held.scores("--held", of)["acme"]["found"] for of in (first, second)] == [4, 4]

    held.run("encrypt", "--new-key").ok()
    assert [held.scores("--held", of)["acme"]["found"] for of in (held.held, second)] == [4, 4]
    assert age.decrypt((folder / "held.age").read_bytes(), age.read_keys(first).values()) is None
    assert manifest(folder)["digests"] == digests
    assert "0 warnings" in held.run("validate", "--held", held.held).ok().out
    assert (held.held / "key.txt").stat().st_mode & 0o077 == 0


def test_a_mistyped_recipient_is_named(held):
    held.recipients = ["age1" + "q" * 58]
    held.settings()
    held.bundle("acme", rows(4))
    assert "recipients: a key has a typing mistake" in held.run("encrypt").err


def test_init_and_hold_make_the_key(bench, tmp_path):
    needleboard("init", tmp_path / "new").ok()
    shop_case(bench)
    write(
        bench.root / "benchmark/benchmark.yaml", "# Ours.\nformat: 1\nname: x\ntracks: {scan: {task: find}}\n"
    )
    bench.run("hold", "c1").ok()
    for root in (tmp_path / "new", bench.root):
        settings = yaml.safe_load((root / "benchmark/benchmark.yaml").read_text())
        assert settings["recipients"] == list(age.read_keys(root / settings["held"])) != []
    assert (bench.root / "benchmark/benchmark.yaml").read_text().startswith("# Ours.")


def test_retired_rows_and_patches_can_be_checked_by_anyone(held):
    other = FIX.replace("shop.py", "XYZZY.py")
    patched = [{"case": name, "patch": "first.diff" if name == "h0" else "other.diff"} for name in HELD]
    folder = held.encrypted("acme", patched, {"first.diff": FIX, "other.diff": other}, track="repair")
    committed, encrypted = manifest(folder)["digests"], (folder / "held.age").read_bytes()
    held.run("retire", "h0").ok()
    shutil.rmtree(held.held)
    [line], [patch] = (folder / "results.jsonl").read_text().splitlines(), folder.rglob("*.diff")
    # As docs/secrecy.md describes it.
    assert (
        hmac.new(manifest(folder)["salts"]["h0"].encode(), line.encode(), "sha256").hexdigest()
        == committed["h0"]
    )
    assert (patch.read_text(), patch.stem) == (FIX, hashlib.sha256(FIX.encode()).hexdigest())
    assert (manifest(folder)["digests"], (folder / "held.age").read_bytes()) == (committed, encrypted)
    held.run("validate").ok()
    write(patch, other)
    assert "not those that the vendor committed to" in held.run("validate").out


def test_an_entry_merged_just_after_a_retirement_is_brought_up_to_date(held, tmp_path):
    on_its_way = held.encrypted("acme", rows(4)).rename(tmp_path / "acme")
    held.run("retire", "h0").ok()
    on_its_way.rename(held.root / "submissions/acme")
    assert held.scores()["acme"]["open"]["found"] == 2
    held.run("encrypt").ok()
    assert held.scores("--open-only")["acme"]["found"] == held.scores()["acme"]["open"]["found"] == 2


def test_stored_readable_rows_keep_their_scores_and_their_mark_through_the_upgrade(tmp_path, bench):
    bench.root = root = shutil.copytree(REPOSITORY / "tests/fixtures/format-1", tmp_path / "frozen") / "repo"
    assert "run `needleboard encrypt finder`" in needleboard("validate", "--root", root).out
    needleboard("upgrade", "--root", root).ok()
    read_patches(bench)
    assert [entry["was_public"] for entry in bench.scores().values()] == [True, False]
    assert '"h0"' not in (root / "submissions/finder/results.jsonl").read_text()
    assert "Nothing has changed since revision 1" in needleboard("rescore", "--root", root).ok().out
    needleboard("build", "--root", root).ok()
    assert "was public</span>" in (root / "site/index.html").read_text()


def test_a_bundle_written_by_hand_is_marked_only_if_it_was_committed(held):
    held.bundle("pushed", rows(1))
    commit(held.root)
    held.bundle("careful", rows(2))
    held.run("encrypt").ok()
    assert {name: entry["was_public"] for name, entry in held.scores().items()} == {
        "careful": False,
        "pushed": True,
    }
    assert "XYZZY" in (held.root / ".needleboard/readable/careful/results.jsonl").read_text()
    assert ".needleboard" not in git(held.root, "status", "--short", "--untracked-files=all")


def test_a_salt_does_not_stand_in_for_rows_on_a_held_case(held):
    folder = held.encrypted("acme", rows(4))
    no_rows = {"salts": dict.fromkeys(HELD, "s"), "digests": dict.fromkeys(HELD, rows_digest("s", []))}
    write(folder / "held.json", json.dumps(manifest(folder) | no_rows))
    result = held.run("validate")
    assert result.code == 1 and "`h0` is still held, and only a retired one may have a salt" in result.out


def test_rows_that_could_not_be_retired_are_not_scored(held, monkeypatch):
    folder = held.encrypted("wide", rows(0))
    lines = {name: f'{{"case": "{name}"{" " * 250_000}}}' for name in HELD}
    wide = {"results": "\n".join(lines.values()), "salts": dict.fromkeys(HELD, "s")}
    digests = {name: rows_digest("s", [line]) for name, line in lines.items()}
    forge(held, folder, lambda part: part | wide, digests=digests)
    assert list(held.scores()) == ["wide"]
    monkeypatch.setattr(limits, "DATA_FILE_BYTES", 2 * limits.MIB)
    out = held.run("validate", "--held", held.held).out
    assert "held rows pass an encrypted entry's limit of 1 MiB" in out and "under a new id" in out
    held.run("retire", *HELD).ok()
    assert (folder / "results.jsonl").stat().st_size < limits.DATA_FILE_BYTES


def test_staged_rows_are_not_encrypted_behind_gits_back(held):
    commit(held.root)
    folder = held.bundle("acme", rows(4))
    git(held.root, "add", "--all")
    assert "results.jsonl: error: it is staged in git" in held.run("encrypt", "acme").err
    assert not (folder / "held.age").exists()
    git(held.root, "reset", "--", "submissions/acme")
    held.run("encrypt", "acme").ok()
    git(held.root, "add", "--all")
    held.run("encrypt", "acme").ok()


@pytest.mark.parametrize(
    ("name", "content"),
    [("logs/h1.out.txt", "A bug"), ("results.jsonl.bak", [{"case": "h1"}]), (".log", "Found one in H1.")],
)
def test_another_file_that_names_a_held_case_stops_encrypt(held, name, content):
    folder = held.bundle("acme", rows(4))
    write(folder / "notes.txt", "About the case `open`.")
    path = write(folder / name, content)
    assert f"{name}: error: it names a held case" in held.run("encrypt").err
    path.unlink()
    held.run("encrypt").ok()


def test_encrypt_leaves_no_empty_folder_and_keeps_open_patches(held):
    patches = {"patches/all/held.diff": FIX, "mixed/held.diff": FIX, "mixed/open.diff": FIX}
    named = {"open": "mixed/open.diff", "h0": "mixed/held.diff"}
    patched = [{"case": name, "patch": named.get(name, "patches/all/held.diff")} for name in ("open", *HELD)]
    folder = held.encrypted("acme", patched, patches, track="repair")
    assert not (folder / "patches").exists()
    assert list((folder / "mixed").iterdir()) == [folder / "mixed/open.diff"]
    (held.root / "submissions/of-another-branch/patches").mkdir(parents=True)
    assert list(held.scores()) == ["acme"]


def test_an_id_wins_over_a_folder_of_that_name(held, tmp_path, monkeypatch):
    shutil.copytree(held.bundle("acme", rows(4)), tmp_path / "acme")
    monkeypatch.chdir(tmp_path)
    assert "Encrypted 1 bundle" in held.run("encrypt", "acme").ok().out


@pytest.mark.parametrize(
    "output",
    [
        [HIT | {"line": "XYZZY"}],
        {"status": "XYZZY", "findings": []},
        [HIT | {"description": "XYZZY " * 10_000}],
        [HIT | {"line": 9, "end_line": 2}],
    ],
)
@pytest.mark.parametrize("case", ["open", "h1"])
def test_bundle_keeps_problems_on_held_cases_from_a_log(held, tmp_path, monkeypatch, case, output):
    path = write(tmp_path / f"{case}.json", json.dumps(output))
    command = ("bundle", path, "--tool", "Acme", "--track", "scan", "--missing", "error")
    assert (path.name in held.run(*command).err) == (case == "open")
    monkeypatch.setenv("NEEDLEBOARD_SHOW_HELD", "1")
    assert path.name in held.run(*command, "--id", "again").err


@pytest.mark.parametrize("retired", [[], ["h0"], HELD])
def test_maintainers_add_a_condition_and_correct_a_name(held, retired):
    folder = held.encrypted("acme", rows(4))
    if retired:
        held.run("retire", *retired).ok()
    found, digests = held.scores()["acme"]["found"], manifest(folder)["digests"]
    held.settings(scan={"judges": ["auto"], "conditions": {"hints": ["none", "some"]}})
    path = folder / "submission.yaml"
    write(path, yaml.safe_load(path.read_text()) | {"organization": "Ltd", "conditions": {"hints": "none"}})
    # A retirement records the arrival, which vouches for the old name.
    assert held.run("encrypt").err.count("run `needleboard encrypt acme --reown`") == (1 if retired else 2)
    assert "updated 1" in held.run("encrypt", "acme", "--reown").ok().out
    held.run("validate", "--held", held.held).ok()
    assert (held.scores()["acme"]["found"], manifest(folder)["digests"]) == (found, digests)


def test_reowning_needs_the_key_and_never_takes_another_entrys_file(held):
    folder = held.encrypted("acme", rows(4))
    copied = shutil.copytree(folder, folder.with_name("copier"))
    assert "encrypted for the submission `acme`" in held.run("encrypt", "copier", "--reown").err
    path = copied / "held.json"
    write(path, path.read_text().replace('"acme"', '"copier"'))
    assert "made for another entry" in held.run("encrypt", "copier", "--reown").err
    assert list(held.scores()) == ["acme"]
    path = folder / "submission.yaml"
    write(path, yaml.safe_load(path.read_text()) | {"organization": "Ltd"})
    (held.held / "key.txt").unlink()
    assert "no key here opens" in held.run("encrypt", "acme", "--reown").err
