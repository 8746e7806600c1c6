"""A terminal to type into, and a stand-in for a model endpoint."""

import fcntl
import json
import os
import pty
import re
import select
import struct
import subprocess
import sys
import termios
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.bench import write

PATIENCE = 60


def verdicts(bench, case):
    path = bench.home(case) / f"verdicts/{case}.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def exported(bench, *arguments):
    """The open questions, as `review --export` writes them."""
    path = bench.root.parent / "questions.jsonl"
    path.unlink(missing_ok=True)
    bench.run("review", "--judge", "ada", "--export", path, *arguments).ok()
    return [json.loads(line) for line in path.read_text().splitlines()]


def read_patches(bench):
    """Answer that each patch which has passed its checks is genuine."""
    rows = [row | {"answer": "yes"} for row in exported(bench, "--ask", "genuine")]
    bench.run("record", "--judge", "ada", write(bench.root.parent / "read.jsonl", rows)).ok()


class Keyboard:
    """A command in a pseudo-terminal. `screen` is the text drawn since the last key."""

    def __init__(
        self, bench, *arguments, columns=80, lines=24, program=(sys.executable, "-m", "needleboard")
    ):
        self.master, self.slave = pty.openpty()
        fcntl.ioctl(self.slave, termios.TIOCSWINSZ, struct.pack("HHHH", lines, columns, 0, 0))
        env = {k: v for k, v in os.environ.items() if k not in ("CI", "COLUMNS", "LINES")} | {"TERM": "xterm"}
        command = [*program, *arguments, "--root", bench.root]
        self.process = subprocess.Popen(
            command, stdin=self.slave, stdout=self.slave, stderr=self.slave, env=env
        )
        self.raw = self.screen = ""
        self._read_until(self._wants_a_key)

    def press(self, *keys):
        for key in keys:
            os.write(self.master, key.encode())
            self._read_until(lambda: self.screen.endswith("Reason: ") or self._wants_a_key())
        return self.screen

    def _wants_a_key(self):
        drawn = re.search(r"q  (quit|back)\s*$", self.screen)
        return drawn and not termios.tcgetattr(self.slave)[3] & termios.ICANON

    def _read_until(self, ready):
        data, self.screen, deadline = b"", "", time.monotonic() + PATIENCE
        while True:
            ended = self.process.poll() is not None
            if select.select([self.master], [], [], 0.02)[0]:
                data += os.read(self.master, 1 << 16)
                self.screen = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]|\r", "", data.decode(errors="replace"))
            elif ended or ready():
                break
            assert time.monotonic() < deadline, self.screen
        self.raw += data.decode()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.master)
        os.close(self.slave)


def completion(content, finish_reason="stop", **fields):
    message = {"role": "assistant", "content": content if isinstance(content, str) else json.dumps(content)}
    return 200, {}, {"choices": [{"index": 0, "finish_reason": finish_reason, "message": message}], **fields}


class Call:
    def __init__(self, number, path, headers, body):
        self.number, self.path, self.headers, self.body = number, path, headers, body
        self.model = body["model"]
        self.data = json.loads(body["messages"][1]["content"])
        self.schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
        self.tokens = sum(
            len(re.findall(r"\w+|[^\w\s]+", message["content"])) for message in body["messages"]
        )

    def reply(self, decide, guess_lists=(), **fields):
        """What a model writes. `decide` is the answer, or gives it from the submitted text."""
        answers = {}
        for question in self.data["questions"]:
            text = "\n".join(self.data["submitted"][label] for label in question["submitted"])
            answer = decide(text) if callable(decide) else decide
            answers[question["id"]] = {"reason": "Because.", "answer": answer, **fields}
        return {"guess_lists": list(guess_lists), "answers": answers}

    def answer(self, decide, *, tokens_read=None, **fields):
        reply = self.reply(decide, **fields)
        usage = {"prompt_tokens": tokens_read or self.tokens, "completion_tokens": 40 * len(reply["answers"])}
        return completion(reply, usage=usage)


class ModelServer(ThreadingHTTPServer):
    """Answers on the loopback interface with whatever `behave(call)` returns: status, headers and body."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.calls = []
        self.lock = threading.Lock()
        self.closing = threading.Event()
        self.behave = lambda call: call.answer("yes")
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stall(self):
        self.closing.wait(PATIENCE)
        return 500, {}, {}

    def handle_error(self, *_):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(*_)

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with self.server.lock:
            call = Call(len(self.server.calls) + 1, self.path, self.headers, body)
            self.server.calls.append(call)
        status, headers, reply = self.server.behave(call)
        content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(content),
            **headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
