from enum import Enum


class Plan(Enum):
    BASIC = 499
    TEAM = 1299


def price(plan: Plan, seats: int) -> int:
    percent_off = 15 if seats >= 50 else 10 if plan is Plan.TEAM else 0
    return (seats * plan.value * (100 - percent_off) + 50) // 100
