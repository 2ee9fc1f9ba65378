import logging
from datetime import date, timedelta
from decimal import Decimal

from shop.orders import Order, Tier

log = logging.getLogger(__name__)

RETURN_WINDOW = timedelta(days=30)
HANDLING_FEE = Decimal(5)
LATE_FEE = Decimal("12.50")


class NothingToRefundError(Exception):
    """No item of the order has come back."""


class RefundService:
    def quote(self, order: Order, today: date) -> Decimal:
        returned = [item.price for item in order.items if item.returned]
        if not returned:
            raise NothingToRefundError
        amount = sum(returned, Decimal(0)) - self._fee(order, today)
        log.info("refund of %s quoted for %d items", amount, len(returned))
        return max(amount, Decimal(0))

    def _fee(self, order: Order, today: date) -> Decimal:
        if order.tier is Tier.GOLD:
            return Decimal(0)
        is_late = today - order.delivered >= RETURN_WINDOW
        return LATE_FEE if is_late else HANDLING_FEE
