"""Building and serving: the same bytes each time, and the last good site whatever happens."""

import os
import resource
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest

from support.bench import HIT, needleboard_process, write
from support.quick_commands import at_once, forked
from support.sites import copy_of, files, mkdocs_build, mkdocs_yml


def start(bench, *arguments, program="needleboard"):
    command = [sys.executable, "-m", program, *arguments]
    return subprocess.Popen(
        command,
        cwd=bench.root,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        # A shell's background job inherits an ignored interrupt, and a server would then never stop.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def wait_until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def good(bench):
    """The files of a site that has been built once."""
    bench.case("c1")
    bench.bundle("alpha", {"c1": [HIT]})
    assert "pages" in bench.run("build").ok().out
    return files(bench.root / "site")


def test_two_builds_are_the_same_bytes(site, tmp_path):
    environment = os.environ | {"PYTHONHASHSEED": "7", "TZ": "Asia/Tokyo"}
    needleboard_process("build", "--out", tmp_path / "a", cwd=site.parent, env=environment).ok()
    assert files(tmp_path / "a") == files(site)


def test_mkdocs_builds_the_same_site(site, tmp_path):
    done = mkdocs_build(copy_of(site, tmp_path / "copy").root, "--site-dir", tmp_path / "a")
    assert done.returncode == 0, done.stderr
    assert files(tmp_path / "a") == files(site)


@pytest.mark.workers
def test_bad_data_leaves_the_last_site(bench, good):
    bench.case("c9", tracks=["no-such-track"])
    assert bench.run("build").code == 1
    done = mkdocs_build(bench.root)
    assert done.returncode == 1
    assert "unknown track" in done.stderr
    assert files(bench.root / "site") == good


def test_a_rebuild_drops_pages_that_are_gone(bench, good):
    (bench.root / "submissions/alpha").rename(bench.root / "submissions/beta")
    bench.run("build").ok()
    assert [path.name for path in (bench.root / "site/entries").iterdir()] == ["beta"]


def test_it_never_empties_a_folder_that_it_did_not_make(bench, good, tmp_path):
    notes = write(tmp_path / "mine/notes.txt", "keep")
    added = write(bench.root / "site/CNAME", "keep")
    for out, cause in (
        (notes.parent, "holds `notes.txt`, which no build made"),
        (notes, "is a file"),
        (bench.root, "which no build made"),
        (added.parent, "holds `CNAME`"),
        (bench.root / "submissions/new", "which the site is made from"),
    ):
        result = bench.run("build", "--out", out)
        assert (result.code, cause in result.err) == (1, True), result.text
    assert notes.read_text() == added.read_text() == "keep"


def test_a_killed_build_leaves_the_last_site_and_is_cleared_up(bench, good):
    write(bench.root / "templates/submit.html", "{% for a in range(10**10) %}{% endfor %}")
    with start(bench, "build") as process:
        wait_until(lambda: list(bench.root.glob(".site.*.partial/site/index.html")))
        process.kill()
    assert files(bench.root / "site") == good
    (bench.root / "templates/submit.html").unlink()
    bench.run("build").ok()
    assert not list(bench.root.glob(".site.*"))


@pytest.mark.workers
def test_a_write_that_fails_leaves_the_last_site(bench, good):
    def small_files_only():
        sys.dont_write_bytecode = True
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    with forked("build", cwd=bench.root, first=small_files_only) as running:
        result = running.result()
    assert (result.code, "the free space" in result.err) == (1, True), result.text
    assert files(bench.root / "site") == good
    assert not list(bench.root.glob(".site.*"))


def test_builds_at_once_all_succeed(bench, good):
    assert at_once(bench.root, [["build"]] * 3) == [0] * 3
    assert files(bench.root / "site") == good


def test_a_site_too_large_for_pages_says_so(bench, good, monkeypatch):
    assert bench.run("build").ok().err == ""
    monkeypatch.setattr("needleboard.site.build.GITHUB_PAGES_BYTES", 1000)
    assert "GitHub Pages takes at most 1 GB" in bench.run("build").ok().err


def test_templates_and_assets_can_be_replaced_or_extended(bench, good):
    write(bench.root / "templates/assets/custom.css", "body { --accent: teal }")
    write(
        bench.root / "templates/submit.html",
        '\ufeff{% extends "default/submit.html" %}\r\n'
        '{% block content %}<a href="/cases/c1/">Ask {{ benchmark.name }}</a>{{ super() }}{% endblock %}',
    )
    bench.run("build", "--check-links").ok()
    page = (bench.root / "site/submit/index.html").read_text()
    assert '<a href="../cases/c1/">Ask Example</a>' in page
    assert "Open a pull request" in page
    assert "teal" in (bench.root / "site/assets/custom.css").read_text()


@pytest.mark.parametrize(
    ("name", "template", "message"),
    [
        ("submit.html", "\n{% if %}", "templates/submit.html:2: error: Expected an expression"),
        ("submit.html", "\n\n{{ benchmark.nme }}", "templates/submit.html:3: error: "),
        ("submit.html", "{{ 1 / 0 }}", "templates/submit.html:1: error: division by zero"),
        ("submit.html", '{% include "nowhere.html" %}', "nowhere.html"),
        ("submit.html", b"caf\xe9", "templates/submit.html: error: it is not UTF-8"),
        ("material.html", "{% block %}", "templates/material.html:1: error: "),
        ("submit.html", '<a href="/cases/c2/">', "links to `cases/c2/index.html`, which is not in the site"),
        ("submit.html", '<a href="/cases/c1/#beta">', "links to `cases/c1/index.html#beta`"),
        ("submit.html", '<img src="../../a.png">', "links to `../a.png`"),
    ],
)
@pytest.mark.workers
def test_a_broken_template_is_named_and_leaves_the_last_site(bench, good, name, template, message):
    write(bench.root / "templates" / name, template)
    result = bench.run("build", "--check-links")
    assert (result.code, message in result.err) == (1, True), result.text
    assert files(bench.root / "site") == good


GATE = """
import os, markdown

class Gate(markdown.preprocessors.Preprocessor):
    def run(self, lines):
        if os.path.exists("gate"):
            open("gate").read()
        return lines

class Extension(markdown.Extension):
    def extendMarkdown(self, md):
        md.preprocessors.register(Gate(), "gate", 1)

makeExtension = Extension
"""


@contextmanager
def serving(bench, program):
    with socket.create_server(("127.0.0.1", 0)) as unused:
        address = f"127.0.0.1:{unused.getsockname()[1]}"
    options = ["--port", "0"] if program == "needleboard" else ["--dev-addr", address]
    with start(bench, "serve", *options, program=program) as server:
        try:
            yield server
        finally:
            server.send_signal(signal.SIGINT)
    assert server.returncode == 0


def line_with(server, words):
    return next(line for line in server.stdout if words in line)


def get(address):
    with build_opener(ProxyHandler({})).open(address) as response:
        return response.read().decode()


@pytest.mark.parametrize("program", ["needleboard", "mkdocs"])
def test_serve_rebuilds_on_change_and_keeps_the_last_good_site(bench, program):
    mkdocs_yml(bench.root)
    bench.settings(url="https://example.org/team/board")
    bench.case("c1", title="First title")
    with serving(bench, program) as server:
        url = line_with(server, "Serving on").split()[-1]
        assert url.startswith("http://127.0.0.1:")
        assert url.endswith("/team/board/")
        assert "First title" in get(url + "cases/c1/")
        with pytest.raises(HTTPError) as missing:
            get(url + "a/b/c/")
        assert b'href="/team/board/assets/site.css"' in missing.value.read()

        # The folder of submissions did not exist when the server started.
        bench.bundle("alpha", {"c1": [HIT]})
        wait_until(lambda: "alpha" in get(url + "cases/c1/"))
        bench.case("c1", title="Second title", tracks=["no-such-track"])
        line_with(server, "unknown track")
        line_with(server, "Still serving the last good site.")
        page = get(url + "cases/c1/")
        assert "First title" in page and "The build failed" in page and "unknown track" in page
        bench.case("c1", title="Second title")
        wait_until(lambda: "Second title" in get(url + "cases/c1/"))
        assert "serve-banner" not in get(url + "cases/c1/")


def test_serve_shows_an_unrecorded_edit_as_a_draft_and_no_held_error(bench, monkeypatch):
    monkeypatch.setenv("NEEDLEBOARD_SHOW_HELD", "1")
    bench.case("c1")
    bench.case("h1", held=True)
    bench.run("seal").ok()
    bench.run("rescore", "--accept", "First release").ok()
    recorded = bench.truth_file("c1").read_text()
    write(bench.truth_file("c1"), recorded.replace("description: ", "description: Reworded "))
    assert "changed after revision 1" in bench.run("build").err
    with serving(bench, "needleboard") as server:
        url = line_with(server, "Serving on").split()[-1] + "cases/c1/"
        assert "Reworded" in get(url) and "This is a draft" in get(url)
        write(bench.truth_file("c1"), recorded)
        wait_until(lambda: "This is a draft" not in get(url))
        write(bench.truth_file("h1"), "secret: answer")
        line_with(server, "secret")
        assert (
            "A held file has a problem" in get(url) and "secret" not in get(url).partition("serve-banner")[2]
        )


@pytest.mark.parametrize("program", ["needleboard", "mkdocs"])
def test_serve_sees_an_edit_made_during_its_first_build(bench, program):
    bench.case("c1")
    # Reading the page waits on this pipe, which holds the first build until the edit is made.
    os.mkfifo(gate := bench.root / "gate")
    write(bench.root / "gate.py", GATE)
    mkdocs_yml(bench.root, markdown_extensions=["gate"])
    page = write(bench.root / "pages/news.md", "First news")
    with serving(bench, program) as server:
        with gate.open("w"):
            write(page, "Second news")
            gate.unlink()
        url = line_with(server, "Serving on").split()[-1]
        wait_until(lambda: "Second news" in get(f"{url}news/"))
        mkdocs_yml(bench.root, site_name="Renamed")
        wait_until(lambda: "Renamed" in get(url))


def test_a_limit_on_address_space_that_stops_the_charts_is_named(bench):
    bench.case("c1")
    for name, cost in (("alpha", 1), ("beta", 2)):
        bench.bundle(name, [{"case": "c1", "findings": [HIT], "cost_usd": cost}])
    bench.match("c1", HIT, ["b1"])
    limit = (6_000_000 * 1024,) * 2
    done = needleboard_process(
        "build", cwd=bench.root, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, limit)
    )
    assert done.code == 1 and "ulimit -v: error: it allows 5.7 GiB of address space" in done.err
    assert "Traceback" not in done.err and not (bench.root / "site").exists()
