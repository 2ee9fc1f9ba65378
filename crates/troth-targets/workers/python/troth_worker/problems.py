"""Everything that a call can come to other than a value."""

from __future__ import annotations

import os

WORKER_FOLDER = os.path.dirname(__file__)
GENERATED = "<troth>"
FRAMES_SHOWN = 12
LONGEST_MESSAGE = 4000


class Blocked(Exception):
    """The code does not fit the spec, whatever the input."""


class OutOfRange(ValueError):
    """A declared type cannot hold this input."""


class Unfit(Exception):
    """A result does not have the spec's shape."""


def printable(text: str) -> str:
    return text[:LONGEST_MESSAGE].encode(errors="backslashreplace").decode()


def problem(kind: str, message: str) -> dict[str, object]:
    return {"problem": kind, "message": printable(message)}


def headline(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {error}".removesuffix(": ")
    except Exception:
        return type(error).__name__


def user_frames(error: BaseException) -> list[tuple[str, int, str]]:
    frames, trace = [], error.__traceback__
    while trace:
        code, number = trace.tb_frame.f_code, trace.tb_lineno
        path = code.co_filename
        if not path.startswith((WORKER_FOLDER, GENERATED, "<frozen")) and not is_machinery(trace.tb_frame.f_globals):
            frames.append((path, number, code.co_name))
        trace = trace.tb_next
    return frames


def report(error: BaseException) -> str:
    """The exception, then the user's frames from the innermost out."""
    import linecache

    lines = [headline(error)[: LONGEST_MESSAGE // 2]]
    for path, number, name in user_frames(error)[::-1][:FRAMES_SHOWN]:
        source = linecache.getline(path, number).strip()
        lines.append(f"  at {name} ({path.removeprefix(os.getcwd() + os.sep)}:{number}): {source}".removesuffix(": "))
    cause = error.__cause__ or error.__context__
    return "\n".join([*lines, f"caused by {headline(cause)}"] if cause else lines)


def is_machinery(namespace: dict[str, object]) -> bool:
    return str(namespace.get("__name__")).partition(".")[0] in ("asyncio", "importlib", "troth_worker")


def while_building(error: BaseException, raises: list[str]) -> dict[str, object]:
    """A built-in type has a range. A class that validates its fields is part of the code under test."""
    if isinstance(error, OutOfRange):
        return problem("out_of_range", str(error))
    if isinstance(error, (ValueError, OverflowError)) and not user_frames(error):
        return problem("out_of_range", headline(error))
    return while_calling(error, raises)


def while_calling(error: BaseException, raises: list[str]) -> dict[str, object]:
    if isinstance(error, Unfit):
        return problem("unfit", str(error))
    # A root class stands only for itself, or it would excuse every crash.
    for kind in [type(error), *(base for base in type(error).__mro__ if base not in (Exception, BaseException, object))]:
        for index, name in enumerate(raises):
            package, _, last = name.rpartition(".")
            home = f"{kind.__module__}.{kind.__qualname__}".split(".")
            if last == kind.__name__ and all(part in home for part in package.split(".") if part):
                return {**problem("refused", headline(error)), "raises": index}
    return problem("failed", report(error))
