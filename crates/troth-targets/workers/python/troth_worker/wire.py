"""JSON through the standard library's C half alone. Importing `json` would double the time to start."""

from __future__ import annotations

from _json import encode_basestring_ascii, make_encoder, make_scanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Plain:
    strict, object_hook, object_pairs_hook = True, None, None
    parse_int, parse_float, parse_constant = int, float, float


def refuse(value: object) -> None:
    raise TypeError(f"{type(value).__name__} is not JSON")


scan = make_scanner(Plain)  # type: ignore[arg-type]
chunks = make_encoder(None, refuse, encode_basestring_ascii, None, ":", ",", False, False, True)


def read(line: bytes) -> Any:
    return scan(line.decode(), 0)[0]


def write(message: object) -> bytes:
    return "".join((*chunks(message, 0), "\n")).encode()
