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


class Banned(Exception):
    pass


def swapped(n):
    raise Banned("No. Ask 0.5 hours later.")


@dataclass
class Err:
    error: object


@dataclass
class Over:
    limit: int


def returned(n):
    return Err(Over(1))


def by_rate(n):
    return {0.5: 1, "0.5": 2}
