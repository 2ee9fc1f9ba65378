from dataclasses import dataclass
from enum import Enum


class Tier(Enum):
    STANDARD = "standard"
    GOLD = "gold"


@dataclass
class Item:
    cents: int
    quantity: int
    returned: bool


@dataclass
class Order:
    id: str
    tier: Tier
    items: list[Item]


def limit(age: int, income: int, score: int) -> int:
    if age < 18 or score < 500:
        return 0
    if score >= 750 and income >= 100_000:
        return 50_000
    if score >= 650 and income >= 40_000:
        return 15_000
    return 2_000 if age >= 65 else 1_000


def insertion_sort(items: list[int]) -> list[int]:
    for start in range(1, len(items)):
        item, at = items[start], start
        while at > 0 and items[at - 1] > item:
            items[at] = items[at - 1]
            at -= 1
        items[at] = item
    return items


def refund(order: Order) -> int:
    returned = sum(item.cents * item.quantity for item in order.items if item.returned)
    return max(returned - (0 if order.tier is Tier.GOLD else 500), 0)
