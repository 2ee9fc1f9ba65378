"""Whole runs, from start to exit."""

from collections.abc import Iterator
from pathlib import Path

from .measure import RUST_PEERS, TROTH, Command, peak_megabytes, side_by_side
from .table import Line, milliseconds


def decisions(count: int, rules: int, cases: int) -> str:
    """So many decisions, each with so many rules and example cases."""
    lines = []
    for number in range(count):
        lines.append(f"decision band_{number}(amount: Int, age: Int) -> Int {{")
        lines += [f"  rule r{n} when amount < {(n + 1) * 100} and age >= {n} => {n + number}" for n in range(rules)]
        lines += ["  default => -1", "}"]
        for case in range(cases):
            rule = case % rules
            call = f"band_{number}({rule * 100 + case // rules}, {rules + case})"
            lines.append(f'test "band {number} case {case}" {{ assert {call} == {rule + number} }}')
    return "\n".join(lines)


def small_and_large(folder: Path) -> Iterator[Line]:
    (folder / "t1.troth").write_text(decisions(1, 4, 4))
    (folder / "t2.troth").write_text(decisions(200, 20, 50))
    small, empty = side_by_side([[TROTH, "test", "t1.troth"], [RUST_PEERS / "empty"]], folder, 500)
    beside = f"an empty Rust program: {milliseconds(empty)}"
    yield Line("T1", milliseconds(small), beside, f"{small / empty:.2g} times as long")
    large: Command = [TROTH, "test", "t2.troth"]
    yield Line("T2", f"{milliseconds(*side_by_side([large], folder, 30))}, {peak_megabytes(large, folder):.0f} MB")


def rerun(folder: Path) -> Iterator[Line]:
    """One example on real code that imports nothing, and has not changed since the last run."""
    (folder / "twice.py").write_text("def twice(n: int) -> int: return n * 2")
    (folder / "twice.ts").write_text("export const twice = (n: number): number => n * 2;")
    for target, file, bare in [("python", "twice.py", ["python3", "-c", ""]), ("ts", "twice.ts", ["node", "-e", ""])]:
        binding = f'impl twice {{ {target} "{file}:twice" }}'
        spec = f'fn twice(n: Int) -> Int\n{binding}\ntest "four" {{ assert twice(2) == 4 }}'
        (folder / "a.troth").write_text(spec)
        ours, theirs = side_by_side([[TROTH, "test", "a.troth", "--pattern", "four"], bare], folder, 30)
        beside = f"{bare[0]} doing nothing: {milliseconds(theirs)}"
        yield Line(target, milliseconds(ours), beside, f"{ours / theirs:.2g} times as long")
