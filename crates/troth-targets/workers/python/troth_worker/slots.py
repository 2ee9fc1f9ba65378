"""The parameters of functions and the fields of classes."""

from __future__ import annotations

from types import FunctionType

from .hints import LITERAL, NONE, UNION, Hint, class_hints, namespace_of, read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# As inspect.Parameter numbers them.
POSITIONAL, EITHER, MORE_POSITIONAL, KEYWORD, MORE_KEYWORDS = range(5)
REQUIRED, OMITTED = object(), object()


class Slot:
    """A place for a value. Its default is a value, REQUIRED, or OMITTED for one that applies when it is left out."""

    def __init__(self, name: str, hint: Hint, default: object = REQUIRED, kind: int = KEYWORD, alias: str = "") -> None:
        self.name = name
        self.hint = hint
        self.default = default
        self.kind = kind
        self.alias = alias or name

    def is_required(self) -> bool:
        return self.default is REQUIRED and self.kind not in (MORE_POSITIONAL, MORE_KEYWORDS)


def parameters(function: Any) -> list[Slot]:
    if type(function) is FunctionType and not vars(function) and not function.__code__.co_flags & 0b1100:
        return plain_parameters(function)
    import inspect

    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        return [Slot("arguments", Hint(), kind=MORE_POSITIONAL)]
    namespace = namespace_of(inspect.unwrap(getattr(function, "func", function)))
    return [
        Slot(
            name,
            read(object if parameter.annotation is parameter.empty else parameter.annotation, namespace),
            REQUIRED if parameter.default is parameter.empty else parameter.default,
            parameter.kind,
        )
        for name, parameter in signature.parameters.items()
    ]


def plain_parameters(function: FunctionType) -> list[Slot]:
    """For an undecorated function with no *args or **kwargs. Importing `inspect` would double the time to start."""
    code = function.__code__
    positional = code.co_varnames[: code.co_argcount]
    defaults = {**dict(zip(positional[::-1], (function.__defaults__ or ())[::-1])), **(function.__kwdefaults__ or {})}
    return [
        Slot(
            name,
            read(function.__annotations__.get(name, object), function.__globals__),
            defaults.get(name, REQUIRED),
            POSITIONAL if index < code.co_posonlyargcount else EITHER if index < code.co_argcount else KEYWORD,
        )
        for index, name in enumerate(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
    ]


class Record(dict):  # type: ignore[type-arg]
    """An undeclared record. Its fields are both items and attributes, even one named `items`."""

    def __getattribute__(self, name: str) -> Any:
        return self[name] if name in self else dict.__getattribute__(self, name)

    def __setattr__(self, name: str, value: object) -> None:
        self[name] = value

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return Record, (list(dict.items(self)),)


def fields(kind: Any) -> tuple[Callable[..., Any], list[Slot]]:
    """A function that makes an instance of a class, and its parameters."""
    if hasattr(kind, "model_fields") and hasattr(kind, "model_validate"):
        return kind, pydantic_fields(kind)
    if hasattr(getattr(kind, "_meta", None), "concrete_fields"):
        return kind, [slot for field in kind._meta.concrete_fields for slot in django_slots(field)]
    hints = class_hints(kind)
    if hasattr(kind, "__required_keys__"):
        marks = kind.__annotations__
        optional = {name for name in hints if name not in kind.__required_keys__ or "NotRequired[" in str(marks[name])}
        return dict, [Slot(name, hint, OMITTED if name in optional else REQUIRED) for name, hint in hints.items()]
    if getattr(kind, "_is_protocol", False):
        return Record, [Slot(name, hint) for name, hint in hints.items()]
    slots = parameters(kind)
    if not slots:
        attributes = [Slot(name, hint, OMITTED if hasattr(kind, name) else REQUIRED) for name, hint in hints.items()]
        return lambda **values: with_attributes(kind(), values), attributes
    is_generated = any(hasattr(kind, mark) for mark in ("__dataclass_fields__", "__attrs_attrs__", "_fields"))
    for slot in slots:
        if is_generated or slot.hint.origin is None:
            slot.hint = hints.get(slot.name, slot.hint)
    return kind, slots


def with_attributes(instance: object, values: dict[str, object]) -> object:
    for name, value in values.items():
        setattr(instance, name, value)
    return instance


def pydantic_fields(model: Any) -> list[Slot]:
    model.model_rebuild(raise_errors=False)
    slots = []
    for name, field in model.model_fields.items():
        aliases = getattr(field.validation_alias, "choices", [field.validation_alias])
        usable = [alias for alias in aliases if isinstance(alias, str) and model.model_config.get("validate_by_alias", True)]
        hint = read(field.annotation, namespace_of(model))
        slots.append(Slot([*usable, name][0], hint, REQUIRED if field.is_required() else OMITTED, alias=name))
    return slots


def django_slots(field: Any) -> list[Slot]:
    """No field of a Django model has to be given, and a relation may be given whole or by its key."""
    if field.is_relation:
        return [Slot(field.name, Hint(field.related_model), OMITTED), Slot(field.attname, Hint(), OMITTED)]
    hint = Hint({"FloatField": float, "CharField": str, "TextField": str}.get(field.get_internal_type()))
    if field.choices:
        choices = Hint(LITERAL, tuple(value for value, _ in field.flatchoices))
        hint = Hint(UNION, (choices, NONE))
    return [Slot(field.name, hint, OMITTED)]
