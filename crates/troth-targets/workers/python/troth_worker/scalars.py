"""Turns single wire values into the types that code declares for them."""

from __future__ import annotations

from .hints import LITERAL, Hint
from .problems import OutOfRange
from .slots import parameters

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from datetime import datetime
    from typing import Any

    Conversion = Callable[[Any], Any]

BUILT_IN = {"unit": type(None), "bool": bool, "int": int, "float": float, "string": str, "bytes": bytes}
SENT_AS_TEXT = ("decimal", "date", "instant", "uuid")


def same(value: object) -> object:
    return value


def natural(kind: str) -> tuple[type, Conversion]:
    """The type that a value has where none is declared, and how to make it."""
    if kind in BUILT_IN:
        return BUILT_IN[kind], BUILT_IN[kind] if kind in ("float", "bytes") else same
    if kind == "decimal":
        from decimal import Decimal

        return Decimal, Decimal
    if kind == "uuid":
        from uuid import UUID

        return UUID, UUID
    from datetime import date, datetime, timedelta, timezone

    def instant(text: str) -> datetime:
        fraction = text[20:].removesuffix("Z").removesuffix("+00:00") if text[19] == "." else ""
        microsecond = int(fraction.ljust(6, "0"))
        return datetime.fromisoformat(text[:19]).replace(microsecond=microsecond, tzinfo=timezone.utc)

    if kind == "duration":
        return timedelta, lambda microseconds: timedelta(microseconds=microseconds)
    return (date, date.fromisoformat) if kind == "date" else (datetime, instant)


def conversion(kind: str, hint: Hint, is_tolerant: bool) -> Conversion | None:
    """How to make the declared type, or None if it cannot stand for this kind of value."""
    usual, make = natural(kind)
    declared = hint.origin
    if hint.accepts(usual):
        return make
    if declared == LITERAL:
        fits = any(type(choice) is usual for choice in hint.arguments)
        return (lambda value: one_of(make(value), hint.arguments)) if fits else None
    if declared is str and kind in SENT_AS_TEXT:
        return same
    if declared is float and kind in ("int", "decimal"):
        return float if is_tolerant else exact_float
    if declared is int and kind in ("decimal", "float"):
        return lambda value: whole(make(value))
    if str(hint) == "Decimal" and kind in ("int", "float"):
        return lambda value: declared(str(value))
    if str(hint) == "datetime" and kind == "date":
        return lambda text: natural("instant")[1](f"{text}T00:00:00Z")
    if declared in (bytearray, memoryview, list) and kind == "bytes":
        return lambda value: declared(bytes(value))
    if str(hint) == "NaiveDatetime" and kind == "instant":
        return lambda text: make(text).replace(tzinfo=None)
    if hint.is_class() and declared.__module__.startswith("pydantic") and not hint.arguments:
        from importlib import import_module

        validate = import_module("pydantic").TypeAdapter(declared).validate_python
        return lambda value: validate(make(value))
    return (lambda value: declared(make(value))) if is_wrapper(hint, usual) else None


def is_wrapper(hint: Hint, usual: type) -> bool:
    """Whether a class is made from one such value, as a Path is from a string."""
    if not hint.is_class() or hint.origin.__module__ in ("builtins", "datetime", "collections.abc"):
        return False
    if hint.is_class(usual) or hasattr(hint.origin, "__members__"):
        return True
    slots = parameters(hint.origin)
    return bool(slots) and slots[0].hint.accepts(usual) and not any(slot.is_required() for slot in slots[1:])


def one_of(value: object, choices: tuple[object, ...]) -> object:
    if value not in choices:
        raise OutOfRange(f"{value!r} is not one of {list(choices)}")
    return value


def exact_float(value: int | str) -> float:
    from decimal import Decimal

    number = float(value)
    if number != value and Decimal(repr(number)) != Decimal(value):
        raise OutOfRange(f"a float cannot hold {value}")
    return number


def whole(number: Any) -> int:
    if number != int(number):
        raise OutOfRange(f"an int cannot hold {number}")
    return int(number)
