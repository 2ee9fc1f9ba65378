from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from enum import Enum


class Tier(Enum):
    STANDARD = "standard"
    GOLD = "gold"


@dataclass(frozen=True)
class Item:
    price: Decimal
    returned: bool = False
    sku: str = ""


@dataclass
class Order:
    tier: Tier
    delivered: date
    items: list[Item] = field(default_factory=list)
