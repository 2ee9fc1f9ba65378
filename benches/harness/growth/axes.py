"""The ways in which a project grows, and what is run for each."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..measure import run
from ..table import Line
from . import projects
from .cost import Cost
from .projects import Files
from .steps import LANGUAGES, STEPS, approve_all, fill_ledger, record_snapshots

FACTOR = 10
GIT = ["git", "-c", "user.name=Ada", "-c", "user.email=ada@example.com", "-c", "commit.gpgsign=false"]


@dataclass
class Axis:
    make: Callable[[int, int], Files]
    usual: int
    steps: str
    prepare: Callable[[Path, int], Iterator[tuple[str, Cost]]] = lambda folder, size: iter(())


EMIT = " ".join(f"emit-{it}" for it in LANGUAGES)
REPORTS = "json junit sarif html markdown github report merge"
CORE = "check fmt test html coverage changed assurance lsp"

AXES = {
    "functions": Axis(projects.functions, 400, f"{CORE} mutate scoped mcdc diff prove mcp {EMIT}"),
    "solved-functions": Axis(projects.functions, 20, "killing mcdc diff"),
    "emitted-functions": Axis(projects.functions, 10, " ".join(f"conform-{it}" for it in LANGUAGES)),
    "call-tree": Axis(projects.chain, 300, f"{CORE} mutate mcdc prove emit-go"),
    "shared-functions": Axis(projects.shared, 100, f"{CORE} mutate prove diff"),
    "checks": Axis(projects.checks, 2000, f"{CORE} {REPORTS} mutate mcdc prove diff"),
    "properties": Axis(projects.properties, 100, "test coverage fuzz"),
    "saved-failures": Axis(projects.failures, 200, f"test changed lsp {REPORTS}"),
    "mistakes": Axis(projects.mistakes, 200, "check lsp"),
    "files": Axis(projects.files, 200, f"{CORE} mutate prove approve emit-python"),
    "imports": Axis(projects.imports, 100, f"{CORE} one-diff prove approve emit-python"),
    "rules": Axis(projects.rules, 200, f"{CORE} mutate {EMIT}"),
    "solved-rules": Axis(projects.rules, 20, "killing mcdc prove diff"),
    "variants": Axis(projects.variants, 200, f"{CORE} prove diff {EMIT}"),
    "fields": Axis(projects.fields, 50, f"{CORE} prove diff fuzz {EMIT}"),
    "statements": Axis(projects.statements, 200, f"{CORE} mutate {EMIT}"),
    "table-entries": Axis(projects.table, 1000, f"check fmt test lsp fuzz {EMIT}"),
    "types": Axis(projects.types, 100, f"{CORE} mutate {EMIT}"),
    "claims": Axis(projects.claims, 200, "check test html coverage changed assurance merge"),
    "solved-claims": Axis(projects.claims, 20, "prove diff"),
    "requirements": Axis(projects.requirements, 200, "assurance"),
    "actions": Axis(projects.actions, 1, "check test"),
    "actions-on-one-store": Axis(projects.one_store, 2, "check test"),
    "stored-records": Axis(projects.records, 10_000, "test"),
    **{f"{it}-rows": Axis(partial(projects.rows, it), 10_000, "test changed prove") for it in ("jsonl", "csv")},
    "snapshots-of-tests": Axis(projects.asking_tests, 300, "test changed prove", record_snapshots),
    "snapshots-of-rows": Axis(projects.asking_rows, 300, "test changed prove", record_snapshots),
    "ledger-entries": Axis(projects.one_spec, 1000, "ledger test prove approve verify", fill_ledger),
    "reviewed-files": Axis(projects.reviewed_files, 20, "test gate", approve_all),
    "reviews": Axis(projects.reviews, 200, "approve test prove"),
    **{f"{it}-functions": Axis(partial(projects.bound, it, False), 20, "test changed") for it in LANGUAGES},
    **{f"{it}-files": Axis(partial(projects.bound, it, True), 2, "test") for it in LANGUAGES},
    "drafts": Axis(projects.drafts, 200, "init-py init-ts"),
    **{it: Axis(partial(projects.foreign, it), 200, f"check test convert-{it}") for it in projects.FOREIGN},
}


def write(project: Files, folder: Path) -> None:
    for name, text in project.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def costs(axis: Axis, size: int, pattern: str, place: Path) -> dict[str, Cost]:
    folder = place / "project"
    (place / "out").mkdir(parents=True)
    write({"troth.toml": "", **axis.make(size, 0)}, folder)
    found = dict(axis.prepare(folder, size))
    for arguments in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message", "Start"]):
        run([*GIT, *arguments], folder)
    write(axis.make(size, 1), folder)
    for step in filter(re.compile(pattern).match, axis.steps.split()):
        found |= {step + part: cost for part, cost in STEPS[step](folder)}
    return found


def along(name: str, pattern: str, folder: Path) -> Iterator[Line]:
    axis = AXES[name]
    sizes = axis.usual, axis.usual * FACTOR
    usual, large = (costs(axis, size, pattern, folder / f"{name}-{size}") for size in sizes)
    for step, cost in large.items():
        base = usual.get(step, cost)
        longer, larger = cost.seconds / max(base.seconds, 1e-4), cost.megabytes / (base.megabytes or 1)
        ratio = f"time x{longer:.1f}, memory x{larger:.1f}"
        yield Line(f"{sizes[1]:,} {name}: {step}", str(cost), f"{sizes[0]:,}: {base}", ratio)


def every_axis(folder: Path) -> Iterator[Line]:
    for name in AXES:
        yield from along(name, "", folder)
