"""Traces which lines of the project's own functions run, and which line follows which."""

from __future__ import annotations

import ast
import os
import sys
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator
from dis import findlinestarts
from inspect import CO_OPTIMIZED
from types import CodeType, FrameType
from typing import Any

from .loading import local_files

EXIT = 0
steps: defaultdict[CodeType, Counter[tuple[int, int]]] = defaultdict(Counter)
real_paths: dict[str, str] = {}


def start() -> None:
    threading.settrace(enter)
    sys.settrace(enter)


def enter(frame: FrameType, _event: str, _argument: object) -> Any:
    code = frame.f_code
    path = real_paths.get(code.co_filename) or real_paths.setdefault(code.co_filename, os.path.realpath(code.co_filename))
    if path not in local_files or not code.co_flags & CO_OPTIMIZED:
        return None
    counts, last = steps[code], frame.f_lineno

    def step(frame: FrameType, event: str, _argument: object) -> Any:
        nonlocal last
        if event == "exception":
            last = EXIT  # Leaving by an exception is no way out of a condition.
        else:
            line = frame.f_lineno if event == "line" else EXIT
            counts[last, line] += 1
            last = line
        return step

    return step


def branches(tree: ast.AST, lines: dict[int, int], taken: set[tuple[int, int]]) -> Iterator[dict[str, object]]:
    """Both ways out of each `if` and `while` whose body starts on a line of its own."""
    for node in ast.walk(tree):
        if not isinstance(node, (ast.If, ast.While)) or isinstance(node.test, ast.Constant):
            continue
        head = range(node.lineno, (node.test.end_lineno or node.lineno) + 1)
        body = range(node.body[0].lineno, (node.body[-1].end_lineno or 0) + 1)
        if body.start not in head and any(line in lines for line in head):
            ways = [to in body for source, to in taken if source in head and to not in head]
            for truth in (True, False):
                place, name = 2 * node.lineno + truth, f"`{ast.unparse(node.test)}` is {str(truth).lower()}"
                yield {"start": place, "end": place + 1, "count": ways.count(truth), "line": node.lineno, "name": name}


def report() -> Iterator[dict[str, object]]:
    sys.settrace(None)
    for path in {real_paths[code.co_filename] for code in steps}:
        lines: dict[int, int] = {}
        taken: set[tuple[int, int]] = set()
        for code in [code for code in steps if real_paths[code.co_filename] == path]:
            # The line of `def` is where a function starts, and not one that it runs.
            lines |= {line: lines.get(line, 0) for _, line in findlinestarts(code) if line and line != code.co_firstlineno}
            for (source, line), count in steps[code].items():
                taken.add((source, line))
                lines |= {line: lines.get(line, 0) + count} if line != EXIT else {}
        with open(path, "rb") as source_file:
            yield {"file": path, "lines": lines, "blocks": list(branches(ast.parse(source_file.read()), lines, taken))}
