from __future__ import annotations

from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal, NoReturn, Protocol

RESTOCKING_FEE = Decimal(5)


@dataclass
class Customer:
    id: str
    tier: Literal["standard", "gold"]


@dataclass
class Item:
    price: Decimal
    returned: bool


@dataclass
class Order:
    id: str
    customer: str
    items: list[Item]
    stage: Literal["delivered", "refunded"]


class Shop(Protocol):
    """Troth supplies this under test. In production it is your database and your payment provider."""

    def caller_role(self) -> str | None: ...
    def reject(self, status: int) -> NoReturn: ...
    def customers_get(self, id: str) -> Customer | None: ...
    def orders_get(self, id: str) -> Order | None: ...
    def orders_update(self, order: Order) -> None: ...
    def payments_pay_back(self, amount: Decimal) -> bool: ...
    def emit_order_refunded(self, event: dict[str, object]) -> None: ...


def refund_order(shop: Shop, id: str) -> Decimal:
    role = shop.caller_role()
    if role != "Support":
        shop.reject(403 if role else 401)
    order = shop.orders_get(id) or shop.reject(404)
    if order.stage == "refunded":
        shop.reject(409)
    customer = shop.customers_get(order.customer) or shop.reject(404)
    returned = sum((item.price for item in order.items if item.returned), Decimal(0))
    amount = returned if customer.tier == "gold" else max(returned - RESTOCKING_FEE, Decimal(0))
    if not shop.payments_pay_back(amount):
        shop.reject(402)
    shop.orders_update(replace(order, stage="refunded"))
    shop.emit_order_refunded({"order": id, "amount": amount})
    return amount
