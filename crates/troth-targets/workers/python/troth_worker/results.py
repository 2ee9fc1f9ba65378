"""Turns what the code returns into wire values, going by the value alone."""

from __future__ import annotations

from .problems import Unfit, problem
from .spec import counterpart, describe, is_plain, plain, shapes, spellings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .spec import Shape

    Encoder = Callable[[Any], Any]

INFINITY = float("inf")
MISSING = object()
encoders: dict[int, Encoder] = {}


def unfit(expected: str, value: object) -> Unfit:
    import reprlib

    reprlib.aRepr.maxother = 120
    shown = "a huge int" if isinstance(value, int) and value.bit_length() > 256 else reprlib.repr(value)
    return Unfit(f"expected {expected}, got {shown}")


def encoder(index: int) -> Encoder:
    if index not in encoders:
        encoders[index] = lambda value: encoders[index](value)
        shape = shapes[index]
        encoders[index] = SCALARS.get(shape["kind"]) or COMPOSITES[shape["kind"]](shape)
    return encoders[index]


def outcome_encoder(shape: Shape, encode: Encoder, raises: list[str]) -> Encoder:
    """Opens a returned `Ok`. A returned `Err` is a refusal."""
    own_names = {shape.get("name"), *(variant["name"] for variant in shape.get("variants", ()))}
    wrappers = {"Ok", "Success", "Err", "Failure"} - own_names

    def encode_outcome(value: Any) -> Any:
        if type(value).__name__ not in wrappers:
            if shape["kind"] == "unit" and reads_as_refusal(value):
                raise unfit("Ok(())", value)
            return encode(value)
        held: Any = next(iter(payload_of(value, [])), None)
        if type(value).__name__ in ("Ok", "Success"):
            return encode(held)
        name = held.name if hasattr(type(held), "__members__") else held if type(held) is str else type(held).__name__
        places = [index for index, wanted in enumerate(raises) if plain(wanted) == plain(name)]
        # Troth tells the variant by how the message starts.
        message = repr(held) if isinstance(held, str) or repr(held).startswith(name) else f"{name}: {held!r}"
        return {**problem("refused", message), "raises": places[0] if places else None}

    return encode_outcome


def reads_as_refusal(value: Any) -> bool:
    error = value.get("error") if isinstance(value, dict) else getattr(value, "error", None)
    return value is False or isinstance(value, BaseException) or (bool(error) and not callable(error))


def unit(value: Any) -> None:
    if type(value).__name__ == "generator":  # None of its body has run yet.
        list(value)


def is_number(value: object) -> bool:
    return hasattr(value, "__float__") and not type(value).__name__.startswith("bool") and not hasattr(value, "__len__")


def boolean(value: Any) -> bool:
    if type(value).__name__ not in ("bool", "bool_"):
        raise unfit("a Bool", value)
    return bool(value)


def integer(value: Any) -> int:
    is_exact = not isinstance(value, float) or abs(value) <= 2**53
    if not (is_number(value) and value == value and -(2**63) <= value < 2**63 and is_exact and value == int(value)):
        raise unfit("a 64-bit Int", value)
    return int(value)


def floating(value: Any) -> float | str:
    if type(value) is not float and not is_number(value):
        raise unfit("a Float", value)
    number = float(value)
    if -INFINITY < number < INFINITY:
        return number
    return "NaN" if number != number else "Infinity" if number > 0 else "-Infinity"


def decimal(value: Any) -> str:
    if type(value).__name__ == "Decimal" and value.is_finite():
        return str(value)
    from decimal import Decimal

    try:
        number = Decimal(value.numerator) / value.denominator if type(value).__name__ == "Fraction" else Decimal(str(value))
    except (ArithmeticError, ValueError):
        number = Decimal("NaN")
    if not number.is_finite():
        raise unfit("a Decimal", value)
    return str(number)


def string(value: Any) -> str:
    if hasattr(type(value), "__members__"):
        value = value.value
    elif hasattr(value, "__fspath__") or type(value).__name__ == "__proxy__":  # A path, or Django's lazy text.
        value = str(value)
    if not isinstance(value, str) or not (value.isascii() or value.encode(errors="replace").decode() == value):
        raise unfit("a String", value)
    return value


def byte_list(value: Any) -> list[int]:
    try:
        return list(bytes(iter(value)))
    except (TypeError, ValueError):
        raise unfit("Bytes", value) from None


def parsed(value: Any, kind: Any, parse: Callable[[str], Any], expected: str) -> Any:
    try:
        result = parse(value) if isinstance(value, str) else value
    except ValueError:
        result = None
    if not isinstance(result, kind):
        raise unfit(expected, value)
    return result


def date(value: Any) -> str:
    import datetime

    text: str = parsed(value, datetime.date, datetime.date.fromisoformat, "a Date").isoformat()
    if text[10:] not in ("", "T00:00:00", "T00:00:00+00:00"):
        raise unfit("a Date", value)
    return text[:10]


def instant(value: Any) -> str:
    from datetime import datetime, timezone

    moment = parsed(value, datetime, lambda text: datetime.fromisoformat(text.replace("Z", "+00:00")), "an Instant")
    return str((moment.astimezone(timezone.utc) if moment.tzinfo else moment.replace(tzinfo=timezone.utc)).isoformat())


def duration(value: Any) -> int:
    from datetime import timedelta

    return integer(parsed(value, timedelta, str, "a Duration") // timedelta(microseconds=1))


def uuid(value: Any) -> str:
    from uuid import UUID

    return str(parsed(value, UUID, UUID, "a Uuid"))


def is_mapping(value: object) -> bool:
    return hasattr(type(value), "keys") and hasattr(type(value), "__getitem__")


def items_of(value: Any, shape: Shape) -> Any:
    if hasattr(value, "get_queryset"):  # A Django relation.
        return value.all()
    if isinstance(value, (str, bytes)) or is_mapping(value) or not hasattr(value, "__iter__"):
        raise unfit(f"a {describe(shape)}", value)
    return value


def collection(shape: Shape) -> Encoder:
    item, exact = encoder(shape["item"]), shapes[shape["item"]]["kind"] == "int"

    def encode(value: Any) -> list[Any]:
        items = list(value if type(value) is list else items_of(value, shape))
        if exact and {*map(type, items)} == {int} and min(items) >= -(2**63) and max(items) < 2**63:
            return items
        return list(map(item, items))

    return encode


def option(shape: Shape) -> Encoder:
    item = encoder(shape["item"])
    return lambda value: None if value is None else item(value)


def mapping(shape: Shape) -> Encoder:
    key, item = encoder(shape["key"]), encoder(shape["value"])

    def encode(value: Any) -> list[Any]:
        if not is_mapping(value):
            raise unfit("a Map", value)
        return [[key(name), item(value[name])] for name in value]

    return encode


def in_order(indexes: list[int], values: list[Any], expected: str) -> list[Any]:
    if len(values) != len(indexes):
        raise unfit(f"{expected} of {len(indexes)} values", values)
    return [encoder(index)(value) for index, value in zip(indexes, values)]


def record(shape: Shape) -> Encoder:
    fields = [(field["name"], encoder(field["shape"]), shapes[field["shape"]]["kind"]) for field in shape["fields"]]
    spelt = {name: name for name, _, _ in fields}

    def look_up(value: Any, name: str, is_keyed: bool) -> Any:
        aliases = {field.alias: own for own, field in getattr(type(value), "model_fields", {}).items()}
        names = value if is_keyed else [known for known in dir(value) if not known.startswith("__")]
        found = counterpart([name], names) or aliases.get(counterpart([name], aliases))
        if found is None:
            return MISSING
        spelt[name] = found
        return value[found] if is_keyed else getattr(value, found)

    def encode(value: Any) -> list[Any]:
        is_keyed = isinstance(value, dict) or is_mapping(value)
        if not is_keyed and type(value).__module__ == "builtins":
            raise unfit(describe(shape), value)
        encoded = []
        for name, convert, kind in fields:
            key = spelt[name]
            found = (value[key] if key in value else MISSING) if is_keyed else getattr(value, key, MISSING)  # noqa: SIM401
            if found is MISSING:
                found = look_up(value, name, is_keyed)
            # Only a mapping says None by leaving a key out. An object without the attribute lacks the field.
            if found is MISSING and not (kind == "option" and is_keyed):
                raise Unfit(f"the field `{name}` of {shape['name']} is missing")
            try:
                encoded.append(None if found is MISSING else convert(found))
            except Unfit as cause:
                raise Unfit(f"in the field `{name}`: {cause}") from None
        return encoded

    return encode


def enum(shape: Shape) -> Encoder:
    variants = shape["variants"]
    spelt = {spellings(variant)[0]: index for index, variant in enumerate(variants)}
    plain_names = {plain(variant["name"]): index for index, variant in enumerate(variants)}
    plain_spellings = {plain(text): index for text, index in spelt.items()}
    members: dict[int, int] = {}

    def of_text(text: object) -> int | None:
        """Text is the spelling exactly, or the name in any case."""
        return spelt.get(text, plain_names.get(plain(text))) if isinstance(text, str) else None

    def of_name(name: object) -> int | None:
        """The name of a member or a class may also be the spelling in another case."""
        found = of_text(name)
        return plain_spellings.get(plain(name)) if found is None and isinstance(name, str) else found

    def index_of(value: Any) -> int:
        if type(value) is str and value in spelt:
            return spelt[value]
        if id(value) in members:
            return members[id(value)]
        is_member = hasattr(type(value), "__members__")
        if is_member:
            found = [of_name(value.name), of_text(value.value)]
        elif isinstance(value, dict):
            found = [*map(of_name, value if len(value) == 1 else ()), *(of_text(value.get(tag)) for tag in TAGS)]
        else:
            found = [of_text(value) if isinstance(value, str) else of_name(type(value).__name__)]
        index = next((index for index in found if index is not None), None)
        if index is None or (value is None):
            raise unfit(f"a variant of {shape['name']}", value)
        if is_member:  # Members live as long as their class, so the id stays theirs.
            members[id(value)] = index
        return index

    def encode(value: Any) -> list[Any]:
        index = index_of(value)
        variant = variants[index]
        payload = variant["payload"]
        if len(payload) == 1 and shapes[payload[0]].get("name") == type(value).__name__:
            return [index, encoder(payload[0])(value)]
        return [index, *in_order(payload, payload_of(value, spellings(variant)) if payload else [], variant["name"])]

    return index_of if is_plain(shape) else encode


def payload_of(value: Any, names: list[str]) -> list[Any]:
    if isinstance(value, tuple):
        return list(value)
    if isinstance(value, dict) and counterpart(names, value) and len(value) == 1:
        (values,) = dict.values(value)
        return list(values) if isinstance(values, (list, tuple)) else [values]
    slots = {name: getattr(value, name) for name in getattr(value, "__slots__", ()) if not name.startswith("__")}
    held = value if isinstance(value, dict) else getattr(value, "__dict__", None) or slots
    return [held[name] for name in held if not (name in TAGS and counterpart(names, [held[name]]))]


TAGS = ("kind", "type", "tag")
SCALARS: dict[str, Encoder] = {
    "unit": unit,
    "bool": boolean,
    "int": integer,
    "float": floating,
    "decimal": decimal,
    "string": string,
    "bytes": byte_list,
    "date": date,
    "instant": instant,
    "duration": duration,
    "uuid": uuid,
}
COMPOSITES: dict[str, Callable[[Shape], Encoder]] = {
    "list": collection,
    "set": collection,
    "option": option,
    "map": mapping,
    "tuple": lambda shape: lambda value: in_order(shape["items"], list(items_of(value, shape)), "a Tuple"),
    "record": record,
    "enum": enum,
}
