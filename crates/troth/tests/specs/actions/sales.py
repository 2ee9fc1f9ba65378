from __future__ import annotations

from dataclasses import dataclass, replace
from decimal import Decimal
from typing import NoReturn, Protocol


@dataclass
class Sale:
    id: str
    tenant: str | None
    total: Decimal
    status: str


class Shop(Protocol):
    def caller_role(self) -> str | None: ...
    def caller_tenant(self) -> str | None: ...
    def reject(self, status: int) -> NoReturn: ...
    def sales_get(self, id: str) -> Sale | None: ...
    def sales_all(self) -> list[Sale]: ...
    def sales_insert(self, sale: Sale) -> None: ...
    def sales_update(self, sale: Sale) -> None: ...
    def emit_sale_refunded(self, event: dict[str, str]) -> None: ...
    async def bank_pay(self, amount: Decimal) -> bool: ...


def allow(shop: Shop, role: str) -> None:
    if (actual := shop.caller_role()) != role:
        shop.reject(403 if actual else 401)


def sell(shop: Shop, id: str, total: Decimal) -> None:
    allow(shop, "Member")
    if not 0 <= total <= 1000 or total != round(total, 2):
        shop.reject(400)
    shop.sales_insert(Sale(id, shop.caller_tenant(), total, "Paid"))


async def refund(shop: Shop, id: str) -> bool:
    allow(shop, "Admin")
    sale = shop.sales_get(id) or shop.reject(404)
    if sale.status != "Paid":
        return False
    shop.sales_update(replace(sale, status="Refunded"))
    shop.emit_sale_refunded({"id": id})
    return await shop.bank_pay(sale.total) or shop.reject(402)


def peek(shop: Shop) -> int:
    try:
        return len(shop.sales_all())
    except BaseException:
        return 0
