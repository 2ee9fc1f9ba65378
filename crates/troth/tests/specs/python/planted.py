import re
from datetime import date
from decimal import ROUND_HALF_EVEN, Decimal

CENT = Decimal("0.01")


def is_address(text):
    return bool(re.match(r"^[a-z]+@[a-z]+\.com$", text))


def is_zip(text):
    return bool(re.fullmatch(r"\d{5}", text))


def tax(amount: Decimal, rate: Decimal):
    return (amount * rate).quantize(CENT, ROUND_HALF_EVEN)


def is_large(prices: list[Decimal]):
    return sum(prices) > 500


def day(text):
    return date.fromisoformat(text) if len(text) == 10 else date(int(text[:4]), int(text[4:6]), int(text[6:]))


def ships_free(total: Decimal, country):
    return total >= 50 or (country.upper() == "US" and total >= 25)


def third(n):
    return int(n / 3)
