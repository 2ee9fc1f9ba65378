"""Replayed tests, and an evaluation against a scripted server that takes a fixed time to answer."""

import json
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from .measure import TROTH, report, side_by_side
from .table import Line, milliseconds

TESTS, ROWS, CONCURRENCY, LATENCY = 500, 1000, 16, 0.1
THINKLANG_SECONDS = 0.433
TRIAGE = """type Triage { urgent: Bool, level: Int in 1..=5, summary: String }
fn triage(ticket: String) -> Triage { think[Triage]("Triage this support ticket", ticket) }
"""


@contextmanager
def model(folder: Path, latency: float) -> Iterator[None]:
    """Serves one reply on loopback, and makes it the folder's model."""
    message = {"role": "assistant", "content": json.dumps({"urgent": True, "level": 5, "summary": "It is down"})}
    body = json.dumps({"choices": [{"message": message}], "usage": {"prompt_tokens": 90, "completion_tokens": 20}})

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            time.sleep(latency)
            self.send_response_only(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body.encode())

    class Server(ThreadingHTTPServer):
        request_queue_size = CONCURRENCY

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f'base_url = "http://127.0.0.1:{server.server_port}"'
        # They would override it, and the benchmark would call a real model.
        for name in ("TROTH_MODEL", "TROTH_BASE_URL"):
            os.environ.pop(name, None)
        (folder / "troth.toml").write_text(f'[model]\nname = "openai/scripted"\n{address}\nconcurrency = {CONCURRENCY}')
        yield
        server.shutdown()


def replay(folder: Path) -> Iterator[Line]:
    tests = (f'test "ticket {n}" {{ assert triage("Shop {n} is down").level == 5 }}\n' for n in range(TESTS))
    (folder / "a.troth").write_text(TRIAGE + "".join(tests))
    with model(folder, 0):
        report(["test", "--update-snapshots"], folder)
    assert report(["test"], folder)[1]["usage"]["replayed"] == TESTS
    (seconds,) = side_by_side([[TROTH, "test"]], folder, 30)
    beside = f"ThinkLang, measured earlier: {milliseconds(THINKLANG_SECONDS)}"
    yield Line(f"{TESTS} tests", milliseconds(seconds), beside, f"{THINKLANG_SECONDS / seconds:.3g} times as fast")


def evaluation(folder: Path) -> Iterator[Line]:
    bar = 'evaluation "e" (text: String) dataset "rows.jsonl" require recall == 1'
    (folder / "a.troth").write_text(f"{TRIAGE}{bar} {{ measure recall = triage(text).urgent }}")
    (folder / "rows.jsonl").write_text("".join(f'"Shop {n} is down"\n' for n in range(ROWS)))
    with model(folder, LATENCY):
        seconds, found = report(["test", "--update-snapshots"], folder)
    assert found["usage"]["calls"] == ROWS
    least = ROWS * LATENCY / CONCURRENCY
    beside = f"{CONCURRENCY} calls always in flight: {milliseconds(least)}"
    yield Line(f"{ROWS} rows, live", milliseconds(seconds), beside, f"{least / seconds:.0%} full")
    yield Line(f"{ROWS} rows, replayed", milliseconds(*side_by_side([[TROTH, "test"]], folder, 10)))
