"""The shortcuts in reading a history give what the plain way gives."""

import inspect
import json.decoder
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest

from needleboard.formats.problems import DataError
from needleboard.mining.history import passages
from needleboard.mining.history.changes import changes_of
from needleboard.mining.history.lexing import LexedText
from needleboard.mining.history.repository import open_repository
from support.history import FIXED, PAGING

# Each has a blank line where its lexer cannot start afresh.
SOURCES = [
    ("python", 'def a():\n    """One.\n\ndef b():\n    two\n    """\n\nx = """\n\n# text\n\n"""\n\ny = 1\n'),
    ("python", "a = '\"\"\"' # '''\n\nb = '''\\'''\n\n'''\n\nc = 'd\\\n\\\n'\n\ne = 1\n"),
    ("python", inspect.getsource(json.decoder)),
    ("python", inspect.getsource(textwrap)),
    ("javascript", "a = `${b.map(c =>\n\n  d)} e\n\nf`\n\n/* g\n\n// h\n*/\n\ni = /'/\n"),
    ("rust", '/* a\n\n/* b */\n\nc */\n\nlet d = r#"\n\ne"#;\n\nfn f() {}\n'),
    ("go", "var a = `\n\nfunc b() {}\n`\n\nfunc c() {}\n"),
    ("c", "#if 0\n\nint a;\n#endif\n\nint b() {\n\n  return 1; /* c\n\n d */\n}\n"),
    ("java", 'class A {\n\n  String b = """\n\n  int c;\n  """;\n\n  int d;\n}\n'),
    ("ruby", 'a = <<~B\n\n  def c\nB\n\nd = "#{\n\ne}"\n\n=begin\n\nf\n=end\n\ng = 1\n'),
    ("php", "<?php\n\n$a = 'b'; // c\n\n$d = 1;\n"),
]


def lexed(language, text):
    return [*map(LexedText(language, text).line, range(1, text.count("\n") + 1))]


@pytest.mark.parametrize(("language", "text"), SOURCES, ids=[language for language, _ in SOURCES])
def test_versions_lexed_by_passage_have_the_tokens_of_a_whole_file(language, text, monkeypatch):
    lines = text.splitlines(keepends=True)
    changed = range(0, len(lines), len(lines) // 12 + 1)
    versions = [text, *("".join([*lines[:n], "new\n", *lines[n:]]) for n in changed), text]
    by_passage = [lexed(language, version) for version in versions]
    monkeypatch.setattr(passages, "_RESTARTABLE", ())
    assert by_passage == [lexed(language, version) for version in versions]
    assert any(line.tokens for line in by_passage[0])


def test_versions_share_their_unchanged_passages():
    before, after = (lexed("python", text) for text in (PAGING, FIXED))
    assert before[4].tokens == ("pages", "=", "total", "/", "/", "size") != after[4].tokens
    assert before[9] is after[9]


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
