"""What emitted Python calls. Only the parts that a model needs are copied into it."""

# ruff: noqa: F401, I001
from __future__ import annotations

import datetime
import decimal
import math
import re
from collections.abc import Callable
from collections.abc import Mapping
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import cmp_to_key
from typing import Final
from typing import Optional
from typing import TypeVar
from typing import Union
from uuid import UUID

# Parts.

_T = TypeVar("_T")

_K = TypeVar("_K")


class Fault(Exception):
    """The model has no answer: an overflow, a bad index, or a broken `requires` or refinement."""


class BrokenPromise(Exception):
    """An `ensures` or an `assert` of the model is false."""


def _faults(action: Callable[[], object]) -> bool:
    try:
        action()
    except Fault:
        return True
    return False


def _at_most(count: int, most: int, what: str) -> int:
    if not 0 <= count <= most:
        raise Fault(f"{what} must be from 0 to {most}, not {count}")
    return count


def _fit_int(number: int) -> int:
    if not -(2**63) <= number < 2**63:
        raise Fault("integer overflow")
    return number


def _wrap_int(number: int) -> int:
    return ((number + 2**63) & (2**64 - 1)) - 2**63


def _add_ints(a: int, b: int) -> int:
    return _fit_int(a + b)


def _subtract_ints(a: int, b: int) -> int:
    return _fit_int(a - b)


def _multiply_ints(a: int, b: int) -> int:
    return _fit_int(a * b)


def _divide_ints(a: int, b: int) -> int:
    """Truncates toward zero."""
    return _fit_int((a - _remainder_ints(a, b)) // b)


def _remainder_ints(a: int, b: int) -> int:
    """Keeps the dividend's sign."""
    if b == 0:
        raise Fault("division by zero")
    return a % abs(b) if a >= 0 else -(-a % abs(b))


def _add_wrapping(a: int, b: int) -> int:
    return _wrap_int(a + b)


def _subtract_wrapping(a: int, b: int) -> int:
    return _wrap_int(a - b)


def _multiply_wrapping(a: int, b: int) -> int:
    return _wrap_int(a * b)


def _shift_bits_left(number: int, bits: int) -> int:
    return _wrap_int(number << _at_most(bits, 63, "a shift"))


def _shift_bits_right(number: int, bits: int) -> int:
    return number >> _at_most(bits, 63, "a shift")


# Wide enough that no sum or product of two decimals is rounded.
_EXACT = decimal.Context(prec=200)


def _show_decimal(x: Decimal) -> str:
    return format(x.normalize(_EXACT), "f") if x else "0"


def _fit_decimal(x: Decimal) -> Decimal:
    text = _show_decimal(x)
    if len(text.lstrip("-0.").replace(".", "")) > 28 or len(text.partition(".")[2]) > 28:
        raise Fault("decimal overflow: the exact result needs more than 28 digits")
    return Decimal(text)


def _add_decimals(a: Decimal, b: Decimal) -> Decimal:
    return _fit_decimal(_EXACT.add(a, b))


def _subtract_decimals(a: Decimal, b: Decimal) -> Decimal:
    return _fit_decimal(_EXACT.subtract(a, b))


def _multiply_decimals(a: Decimal, b: Decimal) -> Decimal:
    return _fit_decimal(_EXACT.multiply(a, b))


def _divide_decimals(a: Decimal, b: Decimal) -> Decimal:
    """Rounds halves to even at 12 places."""
    if not b:
        raise Fault("division by zero")
    return _fit_decimal(_EXACT.scaleb(round(Fraction(a) / Fraction(b) * 10**12), -12))


def _remainder_decimals(a: Decimal, b: Decimal) -> Decimal:
    if not b:
        raise Fault("division by zero")
    return _fit_decimal(_EXACT.remainder(a, b))


def _compare_decimals(a: Decimal, b: Decimal) -> int:
    return (a > b) - (a < b)


def _decimal_places(x: Decimal) -> int:
    return len(_show_decimal(x).partition(".")[2])


def _rounded_decimal(x: Decimal, places: int, rounding: str) -> Decimal:
    step = _EXACT.scaleb(1, -_at_most(places, 28, "the number of places"))
    return _fit_decimal(x.quantize(step, rounding, _EXACT))


def _round_decimal(x: Decimal, places: int) -> Decimal:
    return _rounded_decimal(x, places, decimal.ROUND_HALF_UP)


def _round_decimal_even(x: Decimal, places: int) -> Decimal:
    return _rounded_decimal(x, places, decimal.ROUND_HALF_EVEN)


def _floor_decimal(x: Decimal, places: int) -> Decimal:
    return _rounded_decimal(x, places, decimal.ROUND_FLOOR)


def _decimal_to_int(x: Decimal) -> int:
    return _fit_int(int(x))


def _float_to_int(x: float) -> int:
    return _fit_int(int(x) if math.isfinite(x) else 2**63)


def _divide_floats(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


def _remainder_floats(a: float, b: float) -> float:
    return math.fmod(a, b) if b and math.isfinite(a) else math.nan


def _floor_float(x: float) -> float:
    return float(math.floor(x)) if x and math.isfinite(x) else x


def _sqrt_float(x: float) -> float:
    return math.nan if x < 0 else math.sqrt(x)


def _pow_float(x: float, exponent: float) -> float:
    try:
        return math.pow(x, exponent)
    except (OverflowError, ValueError):
        if x < 0 and exponent % 1:
            return math.nan
        return math.copysign(math.inf, x) if exponent % 2 == 1 else math.inf


def _exp_float(x: float) -> float:
    try:
        return math.exp(x)
    except OverflowError:
        return math.inf


def _ln_float(x: float) -> float:
    return math.log(x) if x > 0 else -math.inf if x == 0 else math.nan


def _sin_float(x: float) -> float:
    return math.sin(x) if math.isfinite(x) else math.nan


def _cos_float(x: float) -> float:
    return math.cos(x) if math.isfinite(x) else math.nan


def _checked_index(index: int, length: int) -> int:
    if not 0 <= index < length:
        raise Fault(f"index {index} is out of range: the length is {length}")
    return index


def _check_slice(start: int, end: int, length: int) -> None:
    if not 0 <= start <= end <= length:
        raise Fault(f"the slice {start}..{end} is out of range: the length is {length}")


def _compare_texts(a: str, b: str) -> int:
    return (a > b) - (a < b)


def _code_points(text: str) -> list[int]:
    return [ord(letter) for letter in text]


def _from_code_point(code: int) -> str:
    if not 0 <= code <= 0x10FFFF or 0xD800 <= code <= 0xDFFF:
        raise Fault(f"{code} is not a Unicode scalar value")
    return chr(code)


def _slice_text(text: str, start: int, end: int) -> str:
    _check_slice(start, end, len(text))
    return text[start:end]


def _split_text(text: str, separator: str) -> list[str]:
    if not separator:
        raise Fault("`split` needs a separator that is not empty")
    return text.split(separator)


def _matches_pattern(text: str, pattern: str) -> bool:
    return re.match(pattern, text) is not None


def _byte_at(data: bytes, index: int) -> int:
    return data[_checked_index(index, len(data))]


def _list_to_bytes(numbers: list[int]) -> bytes:
    return bytes(_at_most(number, 255, "a byte") for number in numbers)


def _list_item(items: Sequence[_T], index: int) -> _T:
    return items[_checked_index(index, len(items))]


def _list_set(items: list[_T], index: int, item: _T) -> None:
    items[_checked_index(index, len(items))] = item


def _list_insert(items: list[_T], index: int, item: _T) -> None:
    _check_slice(index, len(items), len(items))
    items.insert(index, item)


def _list_remove(items: list[_T], index: int) -> _T:
    return items.pop(_checked_index(index, len(items)))


def _slice_list(items: list[_T], start: int, end: int) -> list[_T]:
    _check_slice(start, end, len(items))
    return items[start:end]


def _sort_list(items: list[_T], compare: Callable[[_T, _T], int]) -> list[_T]:
    return sorted(items, key=cmp_to_key(compare))


def _list_contains(items: list[_T], item: _T, compare: Callable[[_T, _T], int]) -> bool:
    return any(compare(other, item) == 0 for other in items)


def _distinct_items(items: list[_T], compare: Callable[[_T, _T], int]) -> list[_T]:
    kept: list[_T] = []
    for item in items:
        if not _list_contains(kept, item, compare):
            kept.append(item)
    return kept


def _compare_lists(left: list[_T], right: list[_T], compare: Callable[[_T, _T], int]) -> int:
    for a, b in zip(left, right):
        if order := compare(a, b):
            return order
    return len(left) - len(right)


def _map_value(entries: Mapping[_K, _T], key: _K) -> _T:
    if key not in entries:
        raise Fault("the map has no such key")
    return entries[key]


def _map_remove(entries: dict[_K, _T], key: _K) -> None:
    entries.pop(key, None)


_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.timezone.utc)


def _instant_of(text: str) -> datetime.datetime:
    return datetime.datetime.fromisoformat(text.replace("Z", "+00:00"))


def _duration_length(duration: datetime.timedelta) -> int:
    return duration // datetime.timedelta(microseconds=1)


def _epoch_microseconds(at: datetime.datetime) -> int:
    return _duration_length(at - _EPOCH)


def _from_epoch_microseconds(count: int) -> datetime.datetime:
    try:
        return _EPOCH + datetime.timedelta(microseconds=count)
    except OverflowError:
        raise Fault("the year is not from 1 to 9999") from None


def _epoch_day(day: datetime.date) -> int:
    return day.toordinal() - _EPOCH.toordinal()


def _from_epoch_day(count: int) -> datetime.date:
    return _from_epoch_microseconds(count * 86_400_000_000).date()
