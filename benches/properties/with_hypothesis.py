"""Runs a workload for a number of cases, and prints the seconds and the mean size."""

import sys
import time

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from subject import Item, Order, Tier, insertion_sort, limit, refund

workload, cases = sys.argv[1], int(sys.argv[2])
configured = settings(max_examples=cases, database=None, deadline=None, suppress_health_check=list(HealthCheck))
items = st.builds(Item, st.integers(0, 100_000), st.integers(1, 20), st.booleans())
ids = st.text("abcdefghijklmnopqrstuvwxyz", min_size=1, max_size=12)
sizes: list[int] = []


@configured
@given(st.integers(0, 120), st.integers(0, 500_000), st.integers(300, 850))
def p1(age: int, income: int, score: int) -> None:
    sizes.append(0)
    granted = limit(age, income, score)
    assert age >= 18 or granted == 0


@configured
@given(st.lists(st.integers(-(2**31), 2**31 - 1), min_size=40, max_size=60))
def p2(numbers: list[int]) -> None:
    sizes.append(len(numbers))
    result = insertion_sort(numbers)
    assert result == sorted(result)


@configured
@given(st.builds(Order, ids, st.sampled_from(Tier), st.lists(items, max_size=10)))
def p3(order: Order) -> None:
    sizes.append(len(order.id) + len(order.items))
    assert refund(order) <= sum(item.cents * item.quantity for item in order.items)


started = time.perf_counter()
{"P1": p1, "P2": p2, "P3": p3}[workload]()
assert len(sizes) == cases
print(time.perf_counter() - started, sum(sizes) / cases)
