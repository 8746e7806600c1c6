"""`mine` with no argument, on the repositories of benchmark/repositories.yaml."""

import os
import shutil
import signal

import pytest
import yaml

from needleboard.cli import main, mine_listed
from support.bench import Result, write
from support.history import History, plant


class Listing:
    """Two histories, `shop` by address and `depot` by path, for the benchmark `bench`."""

    def __init__(self, folder, capfd):
        self.capfd = capfd
        self.shop, self.depot = History(folder), History(folder / "other")
        self.root, self.held = self.shop.root, self.shop.held
        self.fixes = plant(self.shop, ["tax", "cost"]) + plant(self.depot, ["stock", "order"])
        self.entries = [self.shop.path.as_uri(), {"clone": "../other/shop", "name": "depot"}]
        self.save()

    def save(self, **shared):
        text = yaml.safe_dump(shared | {"repositories": self.entries})
        write(self.root / "benchmark/repositories.yaml", text)

    def mine(self, *arguments):
        """Workers print to the process's own descriptors."""
        with pytest.raises(SystemExit) as stop:
            main(["mine", "--root", str(self.root), *map(str, arguments)])
        return Result(stop.value.code, *self.capfd.readouterr())

    def repositories(self):
        return sorted(case["repo"] for case in self.shop.cases("scan") + self.shop.held_cases())


@pytest.fixture
def listing(tmp_path, capfd):
    return Listing(tmp_path, capfd)


def test_it_clones_mines_and_later_updates_each(listing):
    out = listing.mine().ok().out
    assert listing.repositories() == ["depot", "depot", "shop", "shop"]
    assert "(2 of 2, after" in out and "scan has 4 cases with bugs" in out
    clones = {case["clone"] for case in listing.shop.cases("scan")}
    assert clones == {listing.shop.path.as_uri(), "../other/shop"}
    listing.shop.bug()
    assert "depot: nothing new to draft." in listing.mine().ok().out
    assert listing.repositories().count("shop") == 3
    listing.shop.run("validate").ok()


def test_its_own_options_beat_the_commands_and_those_the_shared_ones(listing):
    listing.depot.bug()
    listing.entries[1]["limit"] = 3
    listing.save(limit=1)
    listing.mine().ok()
    assert listing.repositories() == ["depot"] * 3 + ["shop"]
    listing.mine("--limit", "2").ok()
    assert listing.repositories() == ["depot"] * 3 + ["shop"] * 2


def test_one_that_fails_stops_no_other(listing, tmp_path, monkeypatch):
    gone = [(tmp_path / "gone.git").as_uri(), "../absent"]
    listing.entries[:0] = [*gone, *({"clone": "../shop", "name": name} for name in ("killed", "crashes"))]
    listing.save()
    mine = mine_listed.mine_repository

    def unlucky(repository, source, *rest):
        if source.name == "killed":
            os.kill(os.getpid(), signal.SIGKILL)
        if source.name == "crashes":
            raise KeyError(listing.fixes[0])
        return mine(repository, source, *rest)

    monkeypatch.setattr(mine_listed, "mine_repository", unlucky)
    done = listing.mine("--hold")
    assert done.code == 1 and set(listing.repositories()) == {"depot", "shop"}
    assert "killed was stopped by the system" in done.out and "crashes: an unexpected KeyError" in done.out
    assert "gone: error: git failed" in done.err and "absent: error: there is no such folder" in done.err
    assert not any(fix[:7] in done.out + done.err for fix in listing.fixes)


def test_one_history_under_two_names_is_held_once(listing):
    listing.entries[1]["clone"] = "../shop"
    listing.save()
    listing.mine("--hold")
    assert len(listing.shop.snapshots()) == 1
    assert "would give its held cases away" in listing.mine("--hold").ok().out


def test_shards_export_drafts_that_the_next_run_adds(listing):
    listing.mine("--shard", "3/3", "--hold").ok()
    before, waiting = listing.shop.files(), listing.held / "drafts"
    for shard in ("1/2", "2/2"):
        listing.mine("--hold", "--shard", shard, "--export", waiting).ok()
    assert listing.shop.files() == before
    assert [path.read_bytes()[:14] for path in waiting.iterdir()] == [b"age-encryption"] * 2
    shutil.rmtree(listing.shop.path), shutil.rmtree(listing.depot.path)
    listing.mine("--hold").ok()
    bugs = [bug for case in listing.shop.held_cases() for bug in case["bugs"]]
    assert sorted(bug["mined"]["fix_commit"] for bug in bugs) == sorted(listing.fixes)
    assert not [*waiting.iterdir()]
    listing.shop.run("validate", "--held", listing.held).ok()


def test_waiting_drafts_give_way_to_a_snapshot_made_since(listing):
    listing.mine("--shard", "3/3", "--hold").ok()
    listing.mine("--hold", "--export", listing.held / "drafts").ok()
    listing.shop.mine("--hold").ok()
    assert "shop: its waiting drafts are dropped" in listing.mine("--hold").ok().out
    assert len(listing.shop.snapshots()) == 2


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ("https://ada:secret@example.invalid/a", "leave the user name and password out"),
        ("../elsewhere/Shop.git/", "an earlier repository has the name `Shop` too"),
        ({"clone": "a", "limt": 3}, "did you mean `limit`?"),
        ({"clone": "a", "match": "("}, "not a regular expression"),
        ({"clone": "a", "scope_files": 1}, "would point at its bug"),
    ],
)
def test_a_wrong_list_is_refused_at_its_line(listing, entry, said):
    listing.entries.append(entry)
    listing.save()
    done = listing.mine()
    assert done.code == 1 and said in done.err and "secret" not in done.err
    assert any(f"repositories.yaml:{line}:" in done.err for line in (5, 6))
    assert not (listing.root / "benchmark/benchmark.yaml").exists()
