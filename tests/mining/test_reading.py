"""The shortcuts in reading a history give what the plain way gives."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from needleboard.formats.problems import DataError
from needleboard.mining.history.changes import changes_of
from needleboard.mining.history.repository import open_repository
from support.history import FIXED, PAGING


def test_each_file_has_its_own_part_of_a_commits_diff(history):
    quoting = "diff --git a/x b/x\n"
    history.commit("Add", {"a": "a\n", "b.bin": b"\0", "c.py": PAGING, "d": "d\n", "e": quoting, "z": "z"})
    (history.path / "a").unlink()
    (history.path / "a").symlink_to("z")
    (history.path / "d").chmod(0o755)
    files = {"b.bin": b"\0\0", "c.py": None, "m.py": FIXED, "e": quoting * 2, "empty": "", "z": "y"}
    sha = history.commit("Change", files)
    with open_repository(history.path) as repository:
        changes = changes_of(repository, repository.log(sha)[sha])
        assert [change.path for change in changes] == ["a", "b.bin", "d", "e", "empty", "m.py", "z"]
        for change in changes:
            own = ("diff-tree", "-p", "-M", "--abbrev=12", f"{sha}^", sha, "--", change.old_path, change.path)
            assert change.patch == repository.git(*own)


def test_threads_get_their_own_answers(history):
    contents = {f"{number}.txt": b"%d\n" % number * 20_000 for number in range(20)} | {"empty": b""}
    sha = history.commit("Add", contents)
    with open_repository(history.path) as repository, ThreadPoolExecutor(4) as pool:
        blobs = {path: blob for path, _, blob in repository.entries(sha)}
        assert list(pool.map(repository.blob, map(blobs.get, contents))) == list(contents.values())


def test_a_missing_object_is_reported(history):
    _, fix = history.bug()
    blob = history.git("rev-parse", "HEAD:shop/paging.py")
    (history.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    with open_repository(history.path) as repository:
        commit = repository.log(fix)[fix]
        # The second question finds git dead.
        for ask, about in ((repository.patch, commit), (repository.patch, commit), (repository.blob, blob)):
            with pytest.raises(DataError, match=f"{blob}.*mine a full clone"):
                ask(about)
