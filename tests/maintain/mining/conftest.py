import pytest

from support.history import History


@pytest.fixture
def history(tmp_path):
    """A git repository `shop` with one commit, mined into `bench` beside it."""
    return History(tmp_path)
