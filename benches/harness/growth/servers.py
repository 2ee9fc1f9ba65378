"""The cost of each request to the language server and the MCP server."""

import json
import re
import resource
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..editor import Editor
from ..measure import TROTH
from .cost import MOST_SECONDS, Cost, limited

# The language server waits a little after a keystroke before it runs checks.
SETTLE_SECONDS = 0.6


def served(command: str, folder: Path) -> "subprocess.Popen[bytes]":
    line = ["prlimit", f"--cpu={MOST_SECONDS * 2}", str(TROTH), command]
    return subprocess.Popen(line, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


class MeteredEditor(Editor):
    spent = 0.0

    def cost(self, note: str = "") -> Cost:
        """Since it was last asked, once the checks that the server runs by itself have ended."""
        clock = ~self.server.pid << 3 | 2  # As clock_getcpuclockid(3) makes it.
        now, tasks = 0.0, Path(f"/proc/{self.server.pid}/task")
        while now != (now := time.clock_gettime(clock)) or any(map(is_running, tasks.iterdir())):
            time.sleep(0.02)
        peak = re.search(r"VmHWM:\s*(\d+)", (tasks.parent / "status").read_text())
        if not peak:
            raise BrokenPipeError
        seconds, self.spent = now - self.spent, now
        return Cost(seconds, int(peak[1]) / 1000, note)


def is_running(task: Path) -> bool:
    try:
        return ") R " in (task / "stat").read_text()
    except OSError:
        return False


def lsp(folder: Path) -> Iterator[tuple[str, Cost]]:
    """In `main.troth`, at the last call of `clamped`."""
    spec = folder / "main.troth"
    text, document = spec.read_text(), {"uri": spec.as_uri()}
    above = text[: text.rindex("clamped(") + 3].split("\n")
    at = {"textDocument": document, "position": {"line": len(above) - 1, "character": len(above[-1])}}
    with served("lsp", folder) as server:
        editor = MeteredEditor(server)
        try:
            editor.ask("initialize", capabilities={})
            editor.send(method="initialized", params={})
            editor.send(method="textDocument/didOpen", params={"textDocument": {**document, "text": text}})
            time.sleep(SETTLE_SECONDS)
            yield " open", editor.cost()
            changes = [{"text": f"{text}\nfn typed() -> Int {{ 1 }}"}]
            editor.send(method="textDocument/didChange", params={"textDocument": document, "contentChanges": changes})
            time.sleep(SETTLE_SECONDS)
            yield " change", editor.cost()
            for method in ("hover", "definition", "completion", "codeLens", "formatting", "references", "rename"):
                answer = editor.ask(f"textDocument/{method}", **at, newName="bounded")
                yield f" {method}", editor.cost("" if answer else " (no answer)")
        except BrokenPipeError:
            yield " next", Cost(MOST_SECONDS * 2, 0, " (stopped)")
        finally:
            server.kill()


def mcp(folder: Path) -> Iterator[tuple[str, Cost]]:
    client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "growth", "version": "1"}}
    for tool in ("guide", "check", "test", "prove"):
        shutil.rmtree(folder / ".troth", ignore_errors=True)
        peak = folder / "../out/peak"
        command = limited("time", "--quiet", "--format=%M", f"--output={peak}", str(TROTH), "mcp")
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
            assert server.stdin and server.stdout
            messages: list[dict[str, Any]] = [
                {"id": 1, "method": "initialize", "params": client},
                {"method": "notifications/initialized"},
                {"id": 2, "method": "tools/call", "params": {"name": tool, "arguments": {}}},
            ]
            for message in messages:
                print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
                answer = server.stdout.readline() if "id" in message else ""
            server.stdin.close()
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        note = "" if '"isError":false' in answer else " (error)"
        yield f" {tool}", Cost(seconds, int(peak.read_text() or 0) / 1000, note)
