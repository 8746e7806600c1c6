"""`judge` against llama.cpp. Its model is too small to be right, so only the form of answers is tested."""

import socket
import subprocess
import time
from http.client import HTTPConnection
from types import SimpleNamespace

import pytest

from needleboard.system import chat
from support.bench import FAR, HIT, key, write
from support.judging import PATIENCE, verdicts
from support.models import judge
from support.programs import LLAMA, require
from support.tools import rows

PATIENT = "--timeout", 600, "--concurrency", 1


def is_ready(port):
    connection = HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
    try:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    except ConnectionError:
        return False
    finally:
        connection.close()


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    command = [require("llama-server"), "--model", LLAMA / "model.gguf", "--ctx-size", "2048", "--temp", "0"]
    command += ["--threads", "1", "--parallel", "1", "--host", "127.0.0.1"]
    # This build has no instructions for half-precision numbers, so the default cache takes twice as long.
    command += ["--flash-attn", "on", "--cache-type-k", "q8_0", "--cache-type-v", "q8_0"]
    log = tmp_path_factory.mktemp("llama") / "log"
    with socket.socket() as reserved, log.open("w") as output:
        # Bound but not listening: the server may share the port, and no other test is given it.
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        with subprocess.Popen([*command, "--port", str(port)], stdout=output, stderr=output) as process:
            try:
                deadline = time.monotonic() + PATIENCE
                while not is_ready(port):
                    assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                    time.sleep(0.1)
                yield SimpleNamespace(url=f"http://127.0.0.1:{port}/v1")
            finally:
                process.kill()


def test_every_answer_is_recorded_and_a_prompt_that_is_too_long_spoils_no_other(bench, llama, monkeypatch):
    # Has the check for truncation run on real token counts, without a slow, long prompt.
    monkeypatch.setattr(chat, "_SMALLEST_CONTEXT", 0)
    bench.case("c1")
    bench.bundle("zebra", {"c1": [HIT, FAR | {"description": "1 2 " * 900}]})
    judged = judge(bench, llama, *PATIENT)
    assert judged.code == 1 and "m1 failed on 1 question: the prompt is too long" in judged.out
    assert [verdict["finding"] for verdict in verdicts(bench, "c1")] == [key(HIT)]

    bench.bundle("zebra", {"c1": [HIT, FAR]})
    assert judge(bench, llama, *PATIENT).ok().out == "Saved 1 answer.\nNo question is open.\n"
    assert {verdict["finding"] for verdict in verdicts(bench, "c1")} == {key(HIT), key(FAR)}
    assert bench.scores()["zebra"]["settled"]


def test_a_reply_that_is_cut_off_stores_nothing(bench, llama):
    bench.case("c1")
    bench.bundle("zebra", {"c1": [HIT]})
    judged = judge(bench, llama, *PATIENT, "--max-tokens", 5)
    assert judged.code == 1 and "the reply was cut off" in judged.out and verdicts(bench, "c1") == []


def test_prose_is_split_into_the_tool_s_own_sentences(bench, llama):
    bench.case("c1")
    sentences = ["The count in shop.py is one too high on line 2.", "The file is never closed."]
    named = ("--tool=T", "--track=scan", "--id=finder", "--extract-with=m1", "--endpoint", llama.url)
    bench.run("bundle", write(bench.root.parent / "c1.txt", " ".join(sentences)), *named).ok()
    [row] = rows(bench)
    assert "extracted_with: m1" in (bench.root / "submissions/finder/submission.yaml").read_text()
    assert row["findings"]
    assert all(finding["description"] in (*sentences, " ".join(sentences)) for finding in row["findings"])
