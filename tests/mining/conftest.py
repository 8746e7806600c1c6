import pytest

from support.history import History


@pytest.fixture
def history(tmp_path):
    """A git repository `shop` with one commit, mined into `bench` beside it."""
    return History(tmp_path)


@pytest.fixture
def at_a_terminal(monkeypatch):
    """Output may tell of held cases."""
    monkeypatch.setenv("NEEDLEBOARD_SHOW_HELD", "1")
