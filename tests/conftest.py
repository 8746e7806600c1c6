import gc
import os
from collections import Counter
from contextlib import ExitStack, nullcontext
from functools import cache
from pathlib import Path

import pytest
import typer
from hypothesis import settings

from needleboard import cli
from needleboard.site.charts import renderer
from needleboard.system import parallel
from support.bench import Bench

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


def pytest_collection_modifyitems(items):
    """Start with the folders that have slow files, so that no worker is left alone with one at the end."""
    slow = {"faults", "review", "run", "site", "verify", "workflows"}
    items.sort(key=lambda item: item.nodeid.split("/")[1] not in slow)


def pytest_collection_finish():
    """The modules stay until the end, so no later search for garbage needs to visit them."""
    gc.freeze()


def pytest_terminal_summary(terminalreporter):
    """End with each reason for a skip, which names what to install."""
    skipped = terminalreporter.stats.get("skipped", [])
    reasons = Counter(report.longrepr[2].removeprefix("Skipped: ") for report in skipped)
    if reasons:
        terminalreporter.section("skipped tests", yellow=True)
    for reason, count in reasons.most_common():
        terminalreporter.line(f"{count:4}  {reason}")


@pytest.fixture(scope="session", autouse=True)
def _started_once():
    """Commands in this process share a parser and a renderer of charts, which are slow to start."""
    make_app = cli.make_app
    parser = cache(lambda names: typer.main.get_command(make_app(names)))
    with ExitStack() as session, pytest.MonkeyPatch.context() as patch:
        with parallel.forking():
            session.enter_context(renderer.started_in_a_worker())
        patch.setattr(renderer, "started_in_a_worker", nullcontext)
        patch.setattr(cli, "make_app", lambda names: parser(tuple(names)))
        # Forking would be most of their time too. tests/site/test_workers.py checks that it changes nothing.
        patch.setattr(parallel, "_MOST_WORKERS", 1)
        yield


@pytest.fixture(autouse=True)
def _workers_if_marked(request, monkeypatch):
    if request.node.get_closest_marker("workers"):
        monkeypatch.setattr(parallel, "_MOST_WORKERS", 2)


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
