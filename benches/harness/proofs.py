"""`troth prove`, beside z3 alone on the same queries."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from .measure import TROTH, Command, report, side_by_side
from .table import Line, milliseconds

DECISIONS, CLAIMS_EACH, RULES = 20, 10, 8


def claims() -> str:
    """Decisions over linear conditions, with claims that each need the solver and that no two share a query."""
    lines = ["type Cents = Int in 0..=10_000_000_000"]
    for number in range(DECISIONS):
        grade = f"grade_{number}"
        lines.append(f"decision {grade}(income: Cents, debt: Cents, score: Int in 300..=850) -> Int {{")
        for rule in range(RULES):
            condition = f"debt * 100 > income * {90 - rule * 10 + number} or score < {400 + rule * 50}"
            lines.append(f"  rule r{rule} when {condition} => {rule}")
        lines += [f"  default => {RULES}", "}"]
        for claim in range(CLAIMS_EACH):
            parameters = f"(income: Int in 0..=1_000_000_000, debt: Cents, score: Int in 300..={840 - claim})"
            better = f"{grade}(income + {1000 + claim}, debt, score + {claim})"
            lines.append(f'guarantee "{grade} {claim}" {parameters} {{ {better} >= {grade}(income, debt, score) }}')
    return "\n".join(lines)


def beside_z3(folder: Path) -> Iterator[Line]:
    (folder / "claims.troth").write_text(claims())
    _, found = report(["prove", "--save-queries", "all.smt2"], folder)
    if found["summary"]["proved"] != DECISIONS * (CLAIMS_EACH + 1):
        sys.exit(f"not everything was proved: {found['summary']}")
    queries = [f"(reset){query}" for query in (folder / "all.smt2").read_text().split("(reset)")[1:]]
    cores = len(os.sched_getaffinity(0))
    for core in range(cores):
        (folder / f"share-{core}.smt2").write_text("".join(queries[core::cores]))
    cold: Command = ["sh", "-c", 'rm -rf .troth && exec "$0" prove', TROTH]
    alone: Command = ["sh", "-c", 'for share in share-*.smt2; do z3 "$share" & done; wait']
    ours, theirs, again = side_by_side([cold, alone, [TROTH, "prove"]], folder, 5)
    beside = f"z3 on its {len(queries)} queries, {cores} processes: {milliseconds(theirs)}"
    yield Line(f"{DECISIONS * CLAIMS_EACH} claims", milliseconds(ours), beside, f"{ours / theirs:.2g} times as long")
    asked = report(["prove"], folder)[1]["solver"]["queries"]
    yield Line("the same again", f"{milliseconds(again)}, {asked} queries")
