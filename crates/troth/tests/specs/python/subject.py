import os
from dataclasses import dataclass
from decimal import Decimal


def square(n):
    return n * n


def absolute(n):
    return n if n >= 0 or n == -40 else -n


def percent(n):
    return n + 1


@dataclass
class Share:
    amount: Decimal
    label: str


def share(total: Decimal, people: int) -> Share:
    if people == 0:
        raise ZeroDivisionError
    if people < 0:
        raise ValueError(people)
    return Share(total, "all") if people == 1 else Share(Decimal(0), "none")


def third(x: float) -> float:
    return x / 3


class Counter:
    def __init__(self):
        self.count = 0

    def add(self, amount):
        self.count += amount
        return self.count


calls = 0


def tiring(n):
    global calls
    calls += 1
    return -1 if calls == 5 else n


def leave(n):
    if n >= 5000:
        os._exit(3)
    return n
