"""Reading a case's code from an archive that many cases share."""

import io
import tarfile

from needleboard.store.code.sources import history_in, read_sources, source_files


def pack(path, files):
    with tarfile.open(path, "w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return path


def test_an_archive_is_not_decompressed_again_for_each_case(tmp_path, monkeypatch):
    source = pack(tmp_path / "code.tar.gz", {"a.py": b"one", "empty.py": b"", "b.py": b"two"})
    opened, real = [], tarfile.open
    monkeypatch.setattr(tarfile, "open", lambda path: opened.append(path) or real(path))
    for _ in range(20):
        assert history_in(source) is None
        assert dict(read_sources(source, ["b.py", "empty.py", "absent.py"])) == {
            "b.py": b"two",
            "empty.py": b"",
        }
    assert len(opened) == 2


def test_a_replaced_archive_is_read_again(tmp_path):
    source = pack(tmp_path / "code.tar.gz", {})
    assert (source_files(source), dict(read_sources(source))) == ([], {})
    pack(source, {".git/HEAD": b"ref"})
    assert (history_in(source), dict(read_sources(source))) == (".git", {".git/HEAD": b"ref"})
