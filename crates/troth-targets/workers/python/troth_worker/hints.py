"""Reads annotations, however they are written."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Namespace = dict[str, Any]

UNION, LITERAL = "union", "literal"
NONE = type(None)
TRANSPARENT = ("Final", "Required", "NotRequired", "ReadOnly")


class Hint:
    """A declared type. Its origin is a class, UNION, LITERAL, or None where nothing useful is declared."""

    def __init__(self, origin: Any = None, arguments: tuple[Any, ...] = (), namespace: Namespace | None = None) -> None:
        self.origin = origin
        self.arguments = arguments
        self.namespace = namespace or {}

    def __str__(self) -> str:
        if self.origin == UNION:
            return " | ".join(map(str, self.members()))
        return f"Literal{list(self.arguments)}" if self.origin == LITERAL else getattr(self.origin, "__name__", "Any")

    def argument(self, index: int) -> Hint:
        return read(self.arguments[index], self.namespace) if index < len(self.arguments) else Hint()

    def members(self) -> list[Hint]:
        if self.origin != UNION:
            return [self]
        return [member for index in range(len(self.arguments)) for member in self.argument(index).members()]

    def admits_none(self) -> bool:
        members = self.members()
        return any(one.origin in (None, NONE) or (one.origin == LITERAL and None in one.arguments) for one in members)

    def is_class(self, base: type = object) -> bool:
        return isinstance(self.origin, type) and issubclass(self.origin, base)

    def accepts(self, kind: type) -> bool:
        """Whether instances of `kind` are of this type."""
        try:
            return self.origin is None or issubclass(kind, self.origin)
        except TypeError:
            return False


def read(annotation: Any, namespace: Namespace) -> Hint:
    if isinstance(annotation, Hint):
        return annotation
    if isinstance(annotation, str) or hasattr(annotation, "__forward_arg__"):
        return read(evaluate(getattr(annotation, "__forward_arg__", annotation), namespace), namespace)
    origin = getattr(annotation, "__origin__", None)
    arguments: tuple[Any, ...] = getattr(annotation, "__args__", ())
    form = getattr(origin, "_name", None)
    if hasattr(annotation, "__metadata__"):
        return read(origin, namespace)
    if form in TRANSPARENT:
        return read(arguments[0], namespace)
    if form == "Union" or type(annotation).__name__ in ("UnionType", "Union"):
        return Hint(UNION, arguments, namespace)
    if form == "Literal":
        return Hint(LITERAL, arguments)
    if type(annotation).__name__ == "TypeAliasType":
        return read(annotation.__value__, namespace_of(annotation))
    kind = origin or annotation
    if isinstance(kind, type):
        says_nothing = kind is object or (kind.__name__ == "Any" and kind.__module__.startswith("typing"))
        return Hint() if says_nothing else Hint(kind, arguments if origin else (), namespace)
    # A NewType, a bounded TypeVar or a dataclass's InitVar.
    inner = next(filter(None, (getattr(annotation, name, None) for name in ("__supertype__", "__bound__", "type"))), None)
    return read(inner, namespace) if inner else Hint(NONE if annotation is None else None)


def namespace_of(definition: Any) -> Namespace:
    return getattr(sys.modules.get(getattr(definition, "__module__", "")), "__dict__", {})


def evaluate(text: str, namespace: Namespace) -> Any:
    try:
        return eval(text, namespace)
    except Exception:
        return evaluate_leniently(text, {**imported_for_type_checkers(namespace), **namespace})


def evaluate_leniently(text: str, namespace: Namespace) -> Any:
    """Evaluates what it can of an annotation that only a type checker was meant to read."""
    import ast
    import typing

    def value(node: ast.expr) -> Any:
        if isinstance(node, ast.BinOp):
            return typing.Union[value(node.left), value(node.right)]
        if isinstance(node, ast.Tuple):
            return tuple(map(value, node.elts))
        try:
            if isinstance(node, ast.Subscript):
                return value(node.value)[value(node.slice)]
            return eval(ast.unparse(node), namespace)
        except Exception:
            return object

    try:
        return value(ast.parse(text, mode="eval").body)
    except (SyntaxError, TypeError):
        return object


def imported_for_type_checkers(namespace: Namespace) -> Namespace:
    """Runs the imports under a module's `if TYPE_CHECKING`, which can no longer be circular."""
    import ast
    import contextlib
    import linecache

    imported = {name: namespace.get(name) for name in ("__name__", "__package__", "__spec__")}
    for block in ast.parse("".join(linecache.getlines(namespace.get("__file__") or ""))).body:
        if isinstance(block, ast.If) and ast.unparse(block.test).endswith("TYPE_CHECKING"):
            for statement in block.body:
                with contextlib.suppress(Exception):
                    exec(ast.unparse(statement), imported)
    return imported


def class_hints(kind: type) -> dict[str, Hint]:
    """The annotated attributes of a class and its bases."""
    return {
        name: read(annotation, {**vars(base), **namespace_of(base), base.__name__: base})
        for base in reversed(kind.__mro__)
        for name, annotation in getattr(base, "__annotations__", {}).items()
        if not name.startswith("__") and "ClassVar" not in str(annotation)
    }
