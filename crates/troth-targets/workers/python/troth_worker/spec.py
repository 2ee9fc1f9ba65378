"""The spec's side of a binding: its shapes and names."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    Shape = dict[str, Any]

shapes: list[Shape] = []


def plain(name: str) -> str:
    """What a name has in common across snake, kebab, camel and Pascal case."""
    words = name.split("-")
    # A hyphen that joins no words is a sign, as in "A-".
    return ("".join(words) if all(words) else name).replace("_", "").lower()


def counterpart(wanted: Iterable[str], names: Iterable[Any]) -> str | None:
    """The name that is one of those wanted, exactly if possible."""
    wanted, texts = list(wanted), [name for name in names if isinstance(name, str)]
    exact = (name for name in wanted if name in texts)
    similar = (text for name in wanted for text in texts if plain(text) == plain(name))
    found = next(exact, None)
    return next(similar, None) if found is None else found


def spellings(variant: Shape) -> list[str]:
    return [name for name in (variant["spelling"], variant["name"]) if name is not None]


def is_plain(enum: Shape) -> bool:
    return not any(variant["payload"] for variant in enum["variants"])


def describe(shape: Shape) -> str:
    return str(shape.get("name") or shape["kind"].capitalize())
