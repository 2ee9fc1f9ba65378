"""Answers Troth's messages, as docs/protocol.md describes them."""

from __future__ import annotations

import gc
import os
import sys

from . import calls, loading, spec, wire
from .problems import Blocked, printable, report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

REQUESTS, REPLIES = 3, 4


class Worker:
    def __init__(self) -> None:
        self.reset: Callable[[], object] | None = None
        self.loops: dict[int, calls.Run] = {}

    def start(self, request: dict[str, Any]) -> bool:
        spec.shapes.extend(request["shapes"])
        if request["clock"] is not None:
            from .clock import freeze

            freeze(request["clock"])
        if "TROTH_COVERAGE" in os.environ:
            from .coverage import start

            start()
        if "TROTH_OVERHEARS" in os.environ:
            from .logs import overhear

            overhear()
        loading.start(request["root"], request["folder"], request["paths"])
        setup = calls.hook(request["setup"])
        if setup:
            setup()
        self.reset = calls.hook(request["reset"])
        return False

    def load(self, request: dict[str, Any]) -> bool:
        self.loops[request["id"]], has_receiver = calls.load(request, self.reset)
        return has_receiver

    def answer(self, request: dict[str, Any]) -> object:
        if request["type"] == "coverage":
            from .coverage import report as seen

            return list(seen())
        if request["type"] == "call":
            return self.loops[request["id"]](request["arguments"], request["count"], request["fresh"])
        try:
            has_receiver = self.start(request) if request["type"] == "start" else self.load(request)
        except BaseException as error:
            return {"type": "blocked", "message": printable(str(error) if isinstance(error, Blocked) else report(error))}
        return {"type": "ready", "receiver": has_receiver, "files": loading.local_files}


def serve() -> None:
    os.set_inheritable(REQUESTS, False)
    os.set_inheritable(REPLIES, False)
    # A batch is thousands of fresh lists, which the default threshold would scan again and again.
    gc.set_threshold(100_000)
    sys.setrecursionlimit(4000)
    worker, pid = Worker(), os.getpid()
    with open(REQUESTS, "rb", buffering=1 << 16) as requests, open(REPLIES, "wb") as replies:
        for line in requests:
            answer = worker.answer(wire.read(line))
            if os.getpid() != pid:  # The code forked, and its child came back here.
                os._exit(0)
            replies.write(wire.write(answer))
            replies.flush()
