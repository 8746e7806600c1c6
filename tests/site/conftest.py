import os
from contextlib import ExitStack

import pytest
from filelock import FileLock

from support import showcase
from support.bench import Bench
from support.browser import Reader, chromium, served


def _built(factory, fill):
    """Built by the first of pytest's workers that needs it. No test may change it."""
    own = factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / fill.__name__
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / "repo/site").exists():
            fill(bench := Bench(folder))
            bench.run("build", "--check-links").ok()
    return folder / "repo/site"


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    return _built(tmp_path_factory, showcase.showcase)


@pytest.fixture(scope="session")
def hostile_site(tmp_path_factory):
    return _built(tmp_path_factory, showcase.hostile)


@pytest.fixture(scope="session")
def held_site(tmp_path_factory):
    return _built(tmp_path_factory, showcase.with_held_cases)


# Playwright keeps an event loop running, which other modules must not inherit.
@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def read(browser, tmp_path):
    """Opens a tab on a built site. Any error, dead request or outside request in it fails the test.

    It asks for `tmp_path` so that the tabs close before a site in that folder is removed.
    """
    readers = []
    with ExitStack() as stack:

        def start(folder, **options):
            readers.append(Reader(browser, stack.enter_context(served(folder)), **options))
            stack.callback(readers[-1].context.close)
            return readers[-1]

        yield start
    assert [fault for reader in readers for fault in reader.faults] == []
