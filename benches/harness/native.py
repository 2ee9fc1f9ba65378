"""Computing beside Rust, and fuzzing beside libFuzzer."""

import json
import os
import re
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from .measure import BENCHES, PEERS, TROTH, Command, peak_megabytes, report, run, side_by_side
from .table import Line, milliseconds, rounded

SOURCES = BENCHES / "native"
FUZZING_SECONDS = 5
# How long each tool may look for one planted fault, and with how many seeds.
PATIENCE, SEEDS = 10, range(1, 6)


def compute(_: Path) -> Iterator[Line]:
    for function, size in {"fib": 35, "sieve": 10_000_000, "records": 3_000_000, "collatz": 500_000}.items():
        commands: list[Command] = [
            [TROTH, "run", "compute.troth", function, str(size)],
            [PEERS / "rust/checked/compute", function, str(size)],
        ]
        assert len({run(command, SOURCES)[1].strip().replace("_", "") for command in commands}) == 1
        ours, theirs = side_by_side(commands, SOURCES, 7)
        beside = f"Rust with overflow checks: {milliseconds(theirs)}"
        yield Line(f"{function}({size:,})", milliseconds(ours), beside, f"{ours / theirs:.2g} times as long")


def libfuzzer(target: str, *flags: str) -> Command:
    return [next(PEERS.glob(f"libfuzzer/*/release/{target}")), "-max_len=1024", *flags]


def attempt(command: Command, folder: Path, **variables: str) -> tuple[float, subprocess.CompletedProcess[str]]:
    started = time.perf_counter()
    variables = {**os.environ, "RUST_BACKTRACE": "0", **variables}
    ended = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True, errors="replace")
    return time.perf_counter() - started, ended


def fuzz(folder: Path) -> Iterator[Line]:
    shutil.copy(SOURCES / "settings.troth", folder)
    for name in ("theirs", "ours"):
        (folder / name).mkdir()
    log = attempt(libfuzzer("settings", f"-max_total_time={FUZZING_SECONDS}", "theirs"), folder)[1].stderr
    ((runs, seconds),) = re.findall(r"Done (\d+) runs in (\d+)", log)
    theirs = int(runs) / int(seconds)
    for threads, jobs in {"one thread": ["--jobs", "1"], "default threads": []}.items():
        shutil.rmtree(folder / ".troth", ignore_errors=True)
        figures = report(["fuzz", "--duration", str(FUZZING_SECONDS), *jobs], folder)[1]["checks"][0]["fuzzing"]
        ours = figures["runs"] / figures["seconds"]
        ratio = f"{ours / theirs:.2g} times its rate"
        yield Line(f"F1, {threads}", f"{rounded(ours)}/s", f"libFuzzer: {rounded(theirs)}/s", ratio)

    # Both corpora are measured by libFuzzer's own counters.
    for number, inputs in enumerate(json.loads(next(folder.glob(".troth/corpus/*")).read_text())["inputs"]):
        (folder / "ours" / str(number)).write_bytes(bytes(inputs["input"]))

    def edges(*corpora: str) -> str:
        log = attempt(libfuzzer("settings", "-runs=0", *corpora), folder)[1].stderr
        return str(re.findall(r"INITED cov: (\d+)", log)[0])

    yield Line("F1, edges of the Rust", edges("ours"), f"libFuzzer: {edges('theirs')}", f"both: {edges('ours', 'theirs')}")

    # And both by Troth's, which count each branch of the source once, however often a compiler would copy it.
    corpus = next(folder.glob(".troth/corpus/*"))
    saved = json.loads(corpus.read_text())
    saved["inputs"] = [{"input": list(file.read_bytes())} for file in (folder / "theirs").iterdir()]
    corpus.write_text(json.dumps(saved))
    reached = report(["fuzz", "--duration", "1ms"], folder)[1]["checks"][0]["fuzzing"]["edges"]
    yield Line("F1, edges of the spec", str(figures["edges"]), f"libFuzzer: {reached}")
    yield Line("F1, memory in 30 s", f"{peak_megabytes([TROTH, 'fuzz', '--duration', '30'], folder):.0f} MB")


def needles(folder: Path) -> Iterator[Line]:
    shutil.copy(SOURCES / "needles.troth", folder)

    def seconds_to_find(command: Command, needle: int, failing: int) -> float:
        shutil.rmtree(folder / ".troth", ignore_errors=True)
        seconds, ended = attempt(command, folder, NEEDLE=str(needle))
        return seconds if ended.returncode == failing else float("inf")

    def shown(seconds: float) -> str:
        return milliseconds(seconds) if seconds < float("inf") else f"not in {PATIENCE} s"

    medians = []
    for needle in range(10):
        ours: Command = [TROTH, "fuzz", "--pattern", f"needle {needle}", "--fail-fast", "--duration", str(PATIENCE)]
        theirs = libfuzzer("needles", f"-max_total_time={PATIENCE}")
        our_times = [seconds_to_find([*ours, "--seed", str(seed)], needle, 1) for seed in SEEDS]
        their_times = [seconds_to_find([*theirs, f"-seed={seed}"], needle, 77) for seed in SEEDS]
        medians.append((statistics.median(our_times), statistics.median(their_times)))
        yield Line(f"Fault {needle}", shown(medians[-1][0]), f"libFuzzer: {shown(medians[-1][1])}")
    our_median, their_median = map(statistics.median, zip(*medians, strict=True))
    ratio = f"{our_median / their_median:.2g} times as long"
    yield Line("Median", shown(our_median), f"libFuzzer: {shown(their_median)}", ratio)
