"""Action steps a second on one thread. Troth's time is its whole process; Hypothesis times itself."""

import statistics
from collections.abc import Iterator
from pathlib import Path

from .measure import BENCHES, PEER_PYTHON, report, run
from .table import Line, rounded

SOURCES = BENCHES / "state"
ROUNDS = 3


def troth(folder: Path) -> float:
    seconds, found = report(["test", SOURCES / "sales.troth", "--contracts", "--jobs", "1", "--cases", "300000"], folder)
    (row,) = found["checks"]
    assert row["basis"] == "tested", row
    steps: int = sum(action["tried"] for action in row["actions"])
    return steps / seconds


def hypothesis(folder: Path) -> float:
    seconds, steps = run([PEER_PYTHON, SOURCES / "with_hypothesis.py", "300"], folder)[1].split()
    return int(steps) / float(seconds)


def steps(folder: Path) -> Iterator[Line]:
    rounds = [(troth(folder), hypothesis(folder)) for _ in range(ROUNDS)]
    ours, theirs = (statistics.median(rates) for rates in zip(*rounds, strict=True))
    yield Line("sales", f"{rounded(ours)}/s", f"Hypothesis: {rounded(theirs)}/s", f"{rounded(ours / theirs)} times its rate")
