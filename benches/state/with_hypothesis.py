"""Runs the model of sales.troth for a number of sequences, and prints the seconds and the steps."""

import sys
import time
from decimal import Decimal

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

ids = st.sampled_from("abcd")
strangers = ["anonymous", "Support", "Admin", "Shopper"]
steps = 0


def callers(*allowed: str) -> st.SearchStrategy[str]:
    """Mostly those that are allowed, as Troth draws them."""
    return st.sampled_from([*allowed] * (20 // len(allowed)) + strangers)


class Shop(RuleBasedStateMachine):
    def __init__(self) -> None:
        super().__init__()
        self.sales: dict[str, tuple[Decimal, str]] = {}
        self.payments: list[Decimal] = []
        self.events: list[str] = []

    @rule(caller=callers("Shopper"), id=ids, cents=st.integers(0, 100_000_000))
    def sell(self, caller: str, id: str, cents: int) -> None:
        if caller == "Shopper" and id not in self.sales:
            self.sales[id] = (Decimal(cents) / 100, "Paid")

    @rule(caller=callers("Support", "Admin"), id=ids, reply=st.booleans())
    def refund(self, caller: str, id: str, reply: bool) -> None:
        if caller in ("Support", "Admin") and id in self.sales and self.sales[id][1] == "Paid":
            self.sales[id] = (self.sales[id][0], "Refunded")
            self.events.append(id)
            self.payments.append(self.sales[id][0])

    @rule(caller=callers("Admin"), id=ids)
    def ship(self, caller: str, id: str) -> None:
        if caller == "Admin" and id in self.sales and self.sales[id][1] == "Paid":
            self.sales[id] = (self.sales[id][0], "Shipped")

    @invariant()
    def each_refund_is_paid_once(self) -> None:
        global steps
        steps += 1
        assert len(self.payments) == sum(status == "Refunded" for _, status in self.sales.values())


configured = settings(
    max_examples=int(sys.argv[1]), stateful_step_count=24, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
started = time.perf_counter()
run_state_machine_as_test(Shop, settings=configured)
print(time.perf_counter() - started, steps)
