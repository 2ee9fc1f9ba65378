"""Runs a part, and may keep its projects for a profiler: python3 -m harness.growth --keep FOLDER 'files:lsp|check'"""

import argparse
import tempfile
from pathlib import Path

from ..table import show
from .axes import AXES, along

parser = argparse.ArgumentParser()
parser.add_argument("parts", nargs="*", metavar="AXIS[:STEPS]", help=f"any of {', '.join(AXES)} (default: all)")
parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the projects here")
options = parser.parse_args()
parts = [part.partition(":") for part in options.parts or AXES]
if unknown := {name for name, _, _ in parts} - set(AXES):
    parser.error(f"no axis is named {', '.join(sorted(unknown))}")
with tempfile.TemporaryDirectory() as scratch:
    folder = Path(options.keep or scratch).resolve()
    show("growth", (line for name, _, pattern in parts for line in along(name, pattern, folder)))
