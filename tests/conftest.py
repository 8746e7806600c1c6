import os
from pathlib import Path

import pytest
from hypothesis import settings

from support.bench import Bench

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    """No test may reach the user's own held folder, model or GitHub."""
    for name in [*os.environ]:
        if name.startswith(("NEEDLEBOARD_", "GITHUB_", "GH_")) and name != "NEEDLEBOARD_ENGINE":
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def shared_data():
    """Other benchmarks' public data, kept beside the repository or fetched from its sources."""
    root = Path(__file__).parents[1]
    for folder in (root.parent / "shared/data", root / ".venv/data"):
        if folder.is_dir():
            return folder
    pytest.skip("no public benchmark data: run `.ci/fetch-data`")


@pytest.fixture(scope="session")
def shared_samples(shared_data):
    """Tools' output that was collected for these tests, and that no source publishes in this form."""
    if not (shared_data / "tool-output").is_dir():
        pytest.skip("no samples of tools' output: they are only in ../shared/data, and cannot be fetched")
    return shared_data


@pytest.fixture
def bench(tmp_path):
    """An empty benchmark with a find track `scan` and a fix track `repair`."""
    return Bench(tmp_path)
