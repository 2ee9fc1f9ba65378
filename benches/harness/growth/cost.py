"""CPU time with children included, so that other work on the machine matters little, and peak memory."""

import resource
import shlex
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

from ..measure import TROTH
from ..table import milliseconds

MOST_SECONDS = 6


@dataclass
class Cost:
    seconds: float
    megabytes: float
    note: str = ""

    def __str__(self) -> str:
        return f"{milliseconds(self.seconds)}, {self.megabytes:.0f} MB{self.note}"


def limited(*command: str) -> list[str]:
    return ["timeout", "20", "prlimit", f"--cpu={MOST_SECONDS}", *command]


def command_cost(line: str, folder: Path) -> Cost:
    """Its output stays in the folder `out`, beside the project."""
    out = folder.parent / "out"
    # GNU time, unlike `peak`, takes a command that fails.
    command = limited("time", "--quiet", "--format=%M", f"--output={out / 'peak'}", str(TROTH), *shlex.split(line))
    with (out / "last").open("w") as output, (out / "errors").open("w") as errors:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        code = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=errors).returncode
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    if code == 124:
        return Cost(20, 0, " (stopped)")
    note = " (stopped)" if code == 128 + signal.SIGKILL else f" (exit {code})" if code else ""
    return Cost(seconds, int((out / "peak").read_text()) / 1000, note)
