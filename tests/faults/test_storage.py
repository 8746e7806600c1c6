import pytest

from needleboard.formats.problems import DataError
from needleboard.store.atomic import new_folder
from support.bench import write


@pytest.mark.parametrize("standing_in_it", [False, True])
def test_a_folder_filled_in_the_meantime_is_not_overwritten(tmp_path, monkeypatch, standing_in_it):
    target = tmp_path / "bundle"
    if standing_in_it:
        target.mkdir()
        monkeypatch.chdir(target)
    with pytest.raises(DataError, match="already exists"), new_folder(target) as folder:
        write(folder / "results.jsonl", "second")
        write(target / "results.jsonl", "first")
    assert [path.read_text() for path in tmp_path.rglob("*.jsonl")] == ["first"]


def test_the_current_folder_is_filled_in_place(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = tmp_path.stat().st_ino
    with new_folder(tmp_path) as folder:
        write(folder / "file", "text")
    assert (tmp_path.stat().st_ino, (tmp_path / "file").read_text()) == (before, "text")
