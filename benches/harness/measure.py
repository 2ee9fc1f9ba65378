import json
import os
import statistics
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

BENCHES = Path(__file__).resolve().parents[1]
TROTH = BENCHES.parent / "target/release/troth"
PEERS = Path(os.environ["TROTH_TOOLS"]) / "peers"
RUST_PEERS = PEERS / "rust/release"
PEER_PYTHON = PEERS / "python/bin/python"

Command = Sequence[str | Path]


def run(command: Command, folder: Path) -> tuple[float, str]:
    """The seconds from start to exit, and the output. A command that fails stops the benchmark."""
    started = time.perf_counter()
    output = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout
    return time.perf_counter() - started, output


def report(arguments: Command, folder: Path) -> tuple[float, Any]:
    seconds, output = run([TROTH, *arguments, "--json"], folder)
    return seconds, json.loads(output)


def side_by_side(commands: Sequence[Command], folder: Path, rounds: int) -> list[float]:
    """Each command's median seconds. They take turns, so that noise falls on all alike, after a round to warm up."""
    times = [[run(command, folder)[0] for command in commands] for _ in range(rounds + 1)]
    return [statistics.median(column) for column in zip(*times[1:], strict=True)]


def peak_megabytes(command: Command, folder: Path) -> float:
    # A child's peak starts at that of the process it came from, so a small one has to start it.
    return float(run([RUST_PEERS / "peak", *command], folder)[1])
