"""What is run on a project."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..models import model
from .cost import Cost, command_cost
from .servers import lsp, mcp

LANGUAGES = ("python", "typescript", "java", "csharp", "go")
APPROVE = "approve --by 'Bo <bo@example.com>'"


@dataclass
class Step:
    """A command, after others whose output it may need. `.troth/` is removed before them all."""

    line: str
    before: tuple[str, ...] = ()

    def __call__(self, folder: Path) -> Iterator[tuple[str, Cost]]:
        shutil.rmtree(folder / ".troth", ignore_errors=True)
        for number, line in enumerate(self.before):
            command_cost(line, folder)
            shutil.copy(folder / "../out/last", folder / f"../out/{number}.json")
        yield "", command_cost(self.line, folder)


def twice(line: str, folder: Path) -> Iterator[tuple[str, Cost]]:
    yield from Step(line)(folder)
    yield ", again", command_cost(line, folder)


def prove(folder: Path) -> Iterator[tuple[str, Cost]]:
    yield from twice("prove", folder)
    for line in ("verify", "trust", "gate --base HEAD"):
        yield f", then {line}", command_cost(line, folder)


STEPS: dict[str, Callable[[Path], Iterator[tuple[str, Cost]]]] = {
    "check": Step("check"),
    "fmt": Step("fmt --check"),
    "test": partial(twice, "test"),
    "json": Step("test --json"),
    **{kind: Step(f"test --{kind} ../out/report.{kind}") for kind in ("junit", "sarif", "html", "markdown")},
    "github": Step("test --github"),
    "coverage": Step("test --coverage --lcov ../out/lcov --html ../out/report.html"),
    "mutate": Step("test --mutate --no-killing-inputs"),
    "killing": Step("test --mutate"),
    "changed": Step("test --changed"),
    "mcdc": Step("mcdc"),
    "assurance": Step("assurance"),
    "prove": prove,
    "diff": Step("diff HEAD"),
    "one-diff": Step("diff HEAD road_0.troth"),
    "scoped": Step("test --changed --mutate --no-killing-inputs"),
    "gate": Step("gate --base HEAD"),
    "report": Step("report ../out/0.json --verbose --html ../out/report.html", ("test --json",)),
    "merge": Step("merge ../out/0.json ../out/1.json", ("test --shard 1/2 --json", "test --shard 2/2 --json")),
    "fuzz": Step("fuzz --duration 100ms"),
    "approve": Step(f"{APPROVE} ."),
    "ledger": Step("ledger"),
    "verify": Step("verify ../out/kept.json --root .", ("prove --out ../out/kept.json",)),
    "lsp": lsp,
    "mcp": mcp,
    **{f"emit-{it}": Step(f"emit --target {it} --out ../out/emitted") for it in LANGUAGES},
    **{f"conform-{it}": partial(twice, f"conform --target {it}") for it in LANGUAGES},
    **{f"convert-{it}": Step(f"convert main.test.{it}") for it in ("thunder", "tl", "nano", "mvl", "carrot")},
    **{f"init-{it}": Step(f"init ../out/{it} --from code.{it}") for it in ("py", "ts")},
}


def record_snapshots(folder: Path, size: int) -> Iterator[tuple[str, Cost]]:
    with model(folder, 0):
        yield "record", command_cost("test --update-snapshots", folder)


def fill_ledger(folder: Path, size: int) -> Iterator[tuple[str, Cost]]:
    """Each entry follows the last, as `troth approve` writes them."""
    yield "first entry", command_cost(f"{APPROVE} main.troth", folder)
    (last,) = (folder / "troth-ledger").iterdir()
    entry = json.loads(last.read_text())
    for _ in range(size - 1):
        text = json.dumps({**entry, "parents": [last.stem]}, sort_keys=True, separators=(",", ":"))
        last = last.with_stem(hashlib.sha256(text.encode()).hexdigest())
        last.write_text(text)


def approve_all(folder: Path, size: int) -> Iterator[tuple[str, Cost]]:
    yield "approve", command_cost(f"{APPROVE} .", folder)
