from collections.abc import Iterable
from dataclasses import dataclass


@dataclass
class Line:
    work: str
    troth: str
    peer: str = ""
    ratio: str = ""


def show(title: str, lines: Iterable[Line]) -> None:
    print(f"\n{title}\n\n| Work | Troth | Beside | Ratio |\n| --- | --- | --- | --- |")
    for line in lines:
        print(f"| {line.work} | {line.troth} | {line.peer} | {line.ratio} |", flush=True)


def rounded(number: float) -> str:
    """To three significant digits."""
    for factor, prefix in ((1e6, " M"), (1e3, " k")):
        if number >= factor:
            return f"{number / factor:.3g}{prefix}"
    return f"{number:.3g}"


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 1 else f"{seconds:.3g} s"
