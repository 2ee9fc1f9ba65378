import argparse
import os
import platform
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from . import editing, models, mutation, native, proofs, properties, startup, state
from .growth.axes import every_axis
from .table import Line, show

# Each is given an empty folder to work in.
WORKLOADS: dict[str, Callable[[Path], Iterator[Line]]] = {
    "startup": startup.small_and_large,
    "rerun": startup.rerun,
    "model": properties.on_all_cores,
    "thread": properties.on_one_thread,
    "compute": native.compute,
    "fuzz": native.fuzz,
    "needles": native.needles,
    "python": properties.on_python,
    "typescript": properties.on_typescript,
    "state": state.steps,
    "prove": proofs.beside_z3,
    "mutation": mutation.mutants,
    "probes": mutation.probes,
    "replay": models.replay,
    "evaluation": models.evaluation,
    "editing": editing.check,
    "memory": properties.memory,
    "growth": every_axis,
}

parser = argparse.ArgumentParser(prog="benches/run")
parser.add_argument("names", nargs="*", metavar="WORKLOAD", help=f"any of {', '.join(WORKLOADS)} (default: all)")
names: list[str] = parser.parse_args().names
if unknown := set(names) - set(WORKLOADS):
    parser.error(f"no workload is named {', '.join(sorted(unknown))}")

# Node would read these at every start, which Troth's workers never do.
os.environ.pop("NODE_EXTRA_CA_CERTS", None)
print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
for name in names or WORKLOADS:
    with tempfile.TemporaryDirectory() as folder:
        show(name, WORKLOADS[name](Path(folder)))
