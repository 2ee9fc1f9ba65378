"""Checking 20,000 lines, from the command line and after a keystroke, beside Ruff on as many lines of Python."""

import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from .editor import Editor
from .measure import TROTH, side_by_side
from .mutation import PYTHON_RULE, TROTH_RULE
from .table import Line, milliseconds

LINES, FILES, KEYSTROKES = 20_000, 40, 30


def copies(rule: str, lines: int) -> str:
    return "".join(rule.format(n=n) for n in range(lines // rule.count("\n")))


def keystroke_seconds(spec: Path) -> float:
    """From sending an edit that makes an error to hearing of that error."""
    with subprocess.Popen([TROTH, "lsp"], cwd=spec.parent, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        editor = Editor(server)
        document, text, times = {"uri": spec.as_uri()}, spec.read_text(), []
        editor.send(id=1, method="initialize", params={"capabilities": {}})
        editor.send(method="initialized", params={})
        editor.send(method="textDocument/didOpen", params={"textDocument": {**document, "text": text}})
        for number in range(KEYSTROKES):
            changes = [{"text": f"{text}fn typing() -> Int {{ typo_{number} }}"}]
            started = time.perf_counter()
            editor.send(method="textDocument/didChange", params={"textDocument": document, "contentChanges": changes})
            while b"typo_%d" % number not in editor.receive():
                pass
            times.append(time.perf_counter() - started)
        editor.send(id=2, method="shutdown")
        editor.send(method="exit")
    return statistics.median(times)


def check(folder: Path) -> Iterator[Line]:
    for shape, files in {f"{FILES} files": FILES, "one file": 1}.items():
        project = folder / str(files)
        project.mkdir()
        for number in range(files):
            (project / f"m{number}.troth").write_text(copies(TROTH_RULE, LINES // files))
            (project / f"m{number}.py").write_text(copies(PYTHON_RULE, LINES // files))
        ours, ruff = side_by_side([[TROTH, "check"], ["ruff", "check", "--no-cache"]], project, 30)
        for work, seconds in {"`check`": ours, "A keystroke": keystroke_seconds(project / "m0.troth")}.items():
            beside = f"`ruff check`: {milliseconds(ruff)}"
            yield Line(f"{work}, {shape}", milliseconds(seconds), beside, f"{seconds / ruff:.2g} times as long")
