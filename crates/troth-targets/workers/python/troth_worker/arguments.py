"""Writes Python expressions that turn wire values into what the code declares.

Generated code is several times faster than a tree of closures. A name from the spec enters it only through `repr`, or as
a keyword once it is known to be an identifier.
"""

from __future__ import annotations

from keyword import iskeyword

from . import context, scalars
from .hints import LITERAL, NONE, UNION, Hint
from .problems import GENERATED, Blocked, OutOfRange
from .slots import EITHER, KEYWORD, MORE_KEYWORDS, MORE_POSITIONAL, OMITTED, REQUIRED, Record, Slot, fields
from .spec import counterpart, describe, is_plain, shapes, spellings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .spec import Shape

    # A slot, the shape of the value that goes in it, and the expression for that value on the wire.
    Filling = tuple[Slot, int, str]


def reject_none(declared: str) -> None:
    raise OutOfRange(f"{declared} cannot hold None")


def mismatch(shape: Shape, hint: Hint) -> Blocked:
    return Blocked(f"the spec's {describe(shape)} cannot be passed as {hint}")


class Builder:
    def __init__(self, is_tolerant: bool) -> None:
        self.is_tolerant = is_tolerant
        self.scope: dict[str, Any] = {}
        # Records and enums being converted, with the function that a recursive use is to call.
        self.unfinished: dict[tuple[int, str], str] = {}

    def constant(self, value: object) -> str:
        name = f"_{len(self.scope)}"
        self.scope[name] = value
        return name

    def variable(self) -> str:
        return "item" + self.constant(None)

    def function(self, body: str, parameter: str = "value") -> Any:
        return eval(compile(f"lambda {parameter}: {body}", GENERATED, "eval"), self.scope)

    def convert(self, index: int, hint: Hint, source: str) -> str:
        shape = shapes[index]
        kind = shape["kind"]
        if kind == "context":
            return f"{self.constant(context.maker(shape, hint, self))}({source})"
        if kind == "option":
            absent = "None" if hint.admits_none() else f"{self.constant(reject_none)}({str(hint)!r})"
            return f"({absent} if {source} is None else {self.convert(shape['item'], hint, source)})"
        if hint.origin == UNION and kind != "enum":
            return self.best_member(index, hint, source)
        if kind in ("record", "enum"):
            return self.named(index, hint, source)
        if kind in ("list", "set"):
            return self.collection(shape, hint, source)
        if kind == "map":
            return self.mapping(shape, hint, source)
        if kind == "tuple":
            return self.tuple(shape, hint, source)
        conversion = scalars.conversion(kind, hint, self.is_tolerant)
        if conversion is None:
            raise mismatch(shape, hint)
        return source if conversion is scalars.same else f"{self.constant(conversion)}({source})"

    def best_member(self, index: int, union: Hint, source: str) -> str:
        shape = shapes[index]
        usual = {"string": "str", "instant": "datetime", "map": "dict"}.get(shape["kind"], describe(shape).lower())
        members = [member for member in union.members() if member.origin is not NONE]
        if all(member.origin == LITERAL for member in members):
            members = [Hint(LITERAL, tuple(choice for member in members for choice in member.arguments))]
        causes = []
        for member in sorted(members, key=lambda member: str(member).lower() != usual):
            try:
                return self.convert(index, member, source)
            except Blocked as cause:
                causes.append(str(cause))
        raise Blocked("; ".join(causes))

    def collection(self, shape: Shape, hint: Hint, source: str) -> str:
        item = self.variable()
        converted = self.convert(shape["item"], hint.argument(0), item)
        items = source if converted == item else f"[{converted} for {item} in {source}]"
        usual = [set, list] if shape["kind"] == "set" else [list]
        make: Any = next((kind for kind in (*usual, set, frozenset) if hint.accepts(kind)), hint.origin)
        if str(hint) in ("Iterator", "Generator"):
            make = iter
        elif not (make in (list, set, frozenset, tuple) or hint.is_class(list) or str(hint) == "deque"):
            raise mismatch(shape, hint)
        return items if make is list else f"{self.constant(make)}({items})"

    def mapping(self, shape: Shape, hint: Hint, source: str) -> str:
        if not (hint.accepts(dict) or hint.is_class(dict)):
            raise mismatch(shape, hint)
        pair = self.variable()
        key = self.convert(shape["key"], hint.argument(0), f"{pair}[0]")
        value = self.convert(shape["value"], hint.argument(1), f"{pair}[1]")
        entries = f"{{{key}: {value} for {pair} in {source}}}"
        factory = f"{self.constant(hint.argument(1).origin)}, " if str(hint) == "defaultdict" else ""
        return entries if hint.accepts(dict) else f"{self.constant(hint.origin)}({factory}{entries})"

    def tuple(self, shape: Shape, hint: Hint, source: str) -> str:
        values = [(item, f"{source}[{place}]") for place, item in enumerate(shape["items"])]
        if not hint.accepts(tuple) and hint.origin is not list:
            if not hint.is_class() or hint.origin.__module__ == "builtins":
                raise mismatch(shape, hint)
            return self.instance_in_order(hint.origin, values)
        is_uniform = hint.origin is not tuple or ... in hint.arguments
        if not is_uniform and len(hint.arguments) not in (0, len(values)):
            raise Blocked(f"the spec's tuple has {len(values)} items and the code's has {len(hint.arguments)}")
        hints = [hint.argument(0 if is_uniform else place) for place in range(len(values))]
        items = "".join(f"{self.convert(item, declared, value)}, " for (item, value), declared in zip(values, hints))
        return f"[{items}]" if hint.origin is list else f"({items})"

    def named(self, index: int, hint: Hint, source: str) -> str:
        key, shape = (index, f"{id(hint.origin)} {hint}"), shapes[index]
        if key in self.unfinished:
            self.scope[self.unfinished[key]] = True
            return f"{self.unfinished[key]}({source})"
        write = self.record if shape["kind"] == "record" else self.enum
        name = self.unfinished[key] = self.constant(False)
        try:
            inline = write(shape, hint, source)
            if self.scope[name]:
                self.scope[name] = self.function(write(shape, hint, "value"))
            return inline
        finally:
            del self.unfinished[key]

    def record(self, shape: Shape, hint: Hint, source: str) -> str:
        values = [(field["name"], field["shape"], f"{source}[{place}]") for place, field in enumerate(shape["fields"])]
        if hint.accepts(dict):
            items = ", ".join(f"{name!r}: {self.convert(item, hint.argument(1), value)}" for name, item, value in values)
            return f"{self.constant(Record)}({{{items}}})" if hint.origin is None else f"{{{items}}}"
        if not hint.is_class() or hint.origin.__module__ == "builtins":
            raise mismatch(shape, hint)
        make, slots = fields(hint.origin)
        by_name = {name: slot for slot in slots if slot.kind in (EITHER, KEYWORD) for name in (slot.alias, slot.name)}
        fillings = []
        for name, item, value in values:
            found = counterpart([name], by_name)
            if found is None:
                raise Blocked(f"the field `{name}` of {shape['name']} has no counterpart in {hint}")
            fillings.append((by_name[found], item, value))
        return f"{self.constant(make)}({', '.join(self.arguments(str(hint), slots, fillings))})"

    def instance_in_order(self, kind: type, values: list[Any]) -> str:
        make, slots = fields(kind)
        # A field that can have only one value is a tag, as in `kind: Literal["circle"]`.
        tags = [slot for slot in slots if slot.hint.origin == LITERAL and len(slot.hint.arguments) == 1]
        open_slots = [slot for slot in slots if slot not in tags]
        if len(values) > len(open_slots):
            raise Blocked(f"{kind.__name__} has {len(open_slots)} fields for the spec's {len(values)} values")
        for tag in tags:
            tag.default = tag.hint.arguments[0]
        arguments = self.arguments(kind.__name__, slots, [(slot, *value) for slot, value in zip(open_slots, values)])
        tagged = [f"**{self.constant({tag.name: tag.default})}" for tag in tags]
        return f"{self.constant(make)}({', '.join(arguments + tagged)})"

    def enum(self, shape: Shape, hint: Hint, source: str) -> str:
        bodies = [self.variant(shape, variant, hint) for variant in shape["variants"]]
        makers = tuple(self.function(body) for body in bodies)
        if not is_plain(shape):
            return f"{self.constant(makers)}[{source}[0]]({source})"
        if all(body in self.scope for body in bodies):
            return f"{self.constant(tuple(self.scope[body] for body in bodies))}[{source}]"
        return f"{self.constant(makers)}[{source}](None)"

    def variant(self, shape: Shape, variant: Shape, hint: Hint) -> str:
        names = spellings(variant)
        values = [(item, f"value[{place + 1}]") for place, item in enumerate(variant["payload"])]
        choices = alternatives(hint)
        found = counterpart(names, choices)
        if found is not None and isinstance(choices[found], type):
            kind = choices[found]
            holds_record = len(values) == 1 and shapes[values[0][0]].get("name") == kind.__name__
            return self.convert(values[0][0], Hint(kind), "value[1]") if holds_record else self.instance_in_order(kind, values)
        if not values and found is not None:
            return self.constant(choices[found])
        if not values and any(member.accepts(str) for member in hint.members()):
            return self.constant(names[0])
        if values and any(member.accepts(dict) for member in hint.members()):
            return f"{{{names[0]!r}: [{', '.join(self.convert(item, Hint(), value) for item, value in values)}]}}"
        raise Blocked(f"the variant `{variant['name']}` of {shape['name']} has no counterpart in {hint}")

    def arguments(self, callee: str, slots: list[Slot], fillings: list[Filling]) -> list[str]:
        """The argument list of a call: by position up to the first slot that is left empty, then by name."""
        written, has_gap = [], False
        for slot in slots:
            given = [(item, source) for filled, item, source in fillings if filled is slot]
            if not given and slot.is_required():
                raise Blocked(f"{callee} needs `{slot.name}`, which the spec does not have")
            has_gap = has_gap or not given
            for item, source in given:
                try:
                    written.append(self.argument(slot, item, source, has_gap))
                except Blocked as cause:
                    raise Blocked(f"`{slot.name}` of {callee}: {cause}") from None
        return written

    def argument(self, slot: Slot, item: int, source: str, has_gap: bool) -> str:
        if shapes[item]["kind"] == "option" and slot.default is not REQUIRED:
            present = self.convert(shapes[item]["item"], slot.hint, source)
            if slot.default is OMITTED:
                return f"**({{}} if {source} is None else {{{slot.name!r}: {present}}})"
            value = f"({self.constant(slot.default)} if {source} is None else {present})"
        else:
            value = self.convert(item, slot.hint, source)
        if slot.kind < KEYWORD and not has_gap:
            return value
        is_writable = slot.name.isidentifier() and not iskeyword(slot.name)
        return f"{slot.name}={value}" if is_writable else f"**{{{slot.name!r}: {value}}}"

    def call(self, callee: str, slots: list[Slot], parameters: list[Shape]) -> list[str]:
        """Arguments go by position, except those named like a keyword-only or optional parameter."""
        by_name = {slot.name: slot for slot in slots if slot.kind == KEYWORD or (slot.kind == EITHER and not slot.is_required())}
        chosen = [by_name.get(counterpart([parameter["name"]], by_name) or "") for parameter in parameters]
        free = [slot for slot in slots if slot not in chosen and (slot.kind != KEYWORD or slot.is_required())]
        fillings, slots = [], list(slots)
        for place, (parameter, slot) in enumerate(zip(parameters, chosen)):
            if slot is None:
                if not free:
                    raise Blocked(f"{callee} has no parameter for the spec's `{parameter['name']}`")
                slot = free[0] if free[0].kind in (MORE_POSITIONAL, MORE_KEYWORDS) else free.pop(0)
            if slot.kind == MORE_KEYWORDS:
                slot = Slot(parameter["name"], slot.hint)
                slots.append(slot)
            fillings.append((slot, parameter["shape"], f"argument{place}"))
        return self.arguments(callee, slots, fillings)


def alternatives(hint: Hint) -> dict[Any, Any]:
    """What a declared type offers for the variants of an enum, by name: values, or classes to construct."""
    found: dict[Any, Any] = {}
    for member in hint.members():
        if member.origin == LITERAL:
            found.update({getattr(choice, "name", choice): choice for choice in member.arguments})
        elif hasattr(member.origin, "__members__"):
            found.update(member.origin.__members__)
            found.update({str(choice.value): choice for choice in member.origin if str(choice.value) not in found})
        elif member.is_class() and member.origin.__module__ not in ("builtins", "collections.abc"):
            family = [member.origin]
            for kind in family:
                family.extend(type.__subclasses__(kind))
                found[kind.__name__] = kind
    return found
