from dataclasses import dataclass


def nearly(n):
    return n - 0.004


def rate(year):
    return year * 2


def misspelt(n):
    return {"rate": n}["rat"]


@dataclass
class Line:
    quantity: int

    def __post_init__(self):
        if self.quantity >= 100:
            raise ValueError("too many")


def quantity(line: Line):
    return line.quantity


def running_total(n, seen=[]):  # noqa: B006
    seen.append(n)
    return sum(seen)


def tags(n):
    return ["a", "a"]


def refuse(n):
    raise ValueError
