"""Generated cases a second. Troth's time is its whole process; a peer times itself, without its start."""

import shutil
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .measure import BENCHES, PEER_PYTHON, PEERS, RUST_PEERS, TROTH, Command, peak_megabytes, report, run
from .table import Line, rounded

SOURCES = BENCHES / "properties"
ROUNDS = 3
SECONDS_A_ROUND = 1.5

# Runs a workload for a number of cases, and gives the seconds and the mean size of an input.
Runner = Callable[[str, int], tuple[float, float]]


@dataclass
class Rate:
    per_second: float
    mean_size: float

    def __str__(self) -> str:
        return f"{rounded(self.per_second)}/s" + (f" (size {self.mean_size:.0f})" if self.mean_size else "")


def troth(arguments: Command, folder: Path, workload: str, cases: int) -> tuple[float, float]:
    seconds, found = report(["test", *arguments, "--properties", "--pattern", workload, "--cases", str(cases)], folder)
    (row,) = found["checks"]
    assert (row["basis"], row["cases"]) == ("tested", cases), row
    return seconds, row.get("mean_size", 0)


def peer(command: Command, folder: Path, workload: str, cases: int) -> tuple[float, float]:
    seconds, size = run([*command, workload, str(cases)], folder)[1].split()
    return float(seconds), float(size)


def cases_for_a_round(runner: Runner, workload: str) -> int:
    cases = 200
    while (seconds := runner(workload, cases)[0]) < SECONDS_A_ROUND / 3:
        cases *= 4
    # Troth would enumerate P1's 33 million inputs if it had the budget, and that is other work.
    return min(int(cases * SECONDS_A_ROUND / seconds), 30_000_000)


def compare(ours: Runner, peers: dict[str, Runner]) -> Iterator[Line]:
    runners = [ours, *peers.values()]
    for workload in ("P1", "P2", "P3"):
        sized = [(runner, cases_for_a_round(runner, workload)) for runner in runners]
        rounds = [[runner(workload, cases) for runner, cases in sized] for _ in range(ROUNDS)]
        rate, *others = (
            Rate(cases / statistics.median(seconds for seconds, _ in results), results[0][1])
            for (_, cases), results in zip(sized, zip(*rounds, strict=True), strict=True)
        )
        for name, other in zip(peers, others, strict=True):
            ratio = rate.per_second / other.per_second
            yield Line(workload, str(rate), f"{name}: {other}", f"{rounded(ratio)} times its rate")


def rust_peers(folder: Path) -> dict[str, Runner]:
    return {name: partial(peer, [RUST_PEERS / name], folder) for name in ("proptest", "quickcheck")}


def on_one_thread(folder: Path) -> Iterator[Line]:
    return compare(partial(troth, [SOURCES / "model.troth", "--jobs", "1"], folder), rust_peers(folder))


def on_all_cores(folder: Path) -> Iterator[Line]:
    return compare(partial(troth, [SOURCES / "model.troth"], folder), rust_peers(folder))


def on_python(folder: Path) -> Iterator[Line]:
    hypothesis = partial(peer, [PEER_PYTHON, SOURCES / "with_hypothesis.py"], folder)
    ours = partial(troth, [SOURCES / "bound.troth", "--target", "python", "--jobs", "1"], folder)
    return compare(ours, {"Hypothesis": hypothesis})


def on_typescript(folder: Path) -> Iterator[Line]:
    shutil.copytree(SOURCES, folder, dirs_exist_ok=True)
    (folder / "node_modules").symlink_to(PEERS / "node_modules")
    run(["tsc", "--strict", "--module", "nodenext", "--skipLibCheck", "with_fast_check.mts"], folder)
    fast_check = partial(peer, ["node", "with_fast_check.mjs"], folder)
    ours = partial(troth, [SOURCES / "bound.troth", "--target", "typescript"], folder)
    return compare(ours, {"fast-check": fast_check})


def memory(folder: Path) -> Iterator[Line]:
    command: Command = [TROTH, "test", SOURCES / "model.troth", "--pattern", "P3", "--cases"]
    few, many = (peak_megabytes([*command, str(cases)], folder) for cases in (1_000, 100_000_000))
    yield Line("P3, 100 M cases", f"{many:.1f} MB", f"1,000 cases: {few:.1f} MB", f"{many / few:.2g} times as much")
