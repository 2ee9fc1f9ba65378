"""Compiles, for each bound function, one loop that makes a batch of calls."""

from __future__ import annotations

from . import context, loading, problems
from .arguments import Builder
from .hints import Hint
from .problems import GENERATED, Blocked
from .results import encoder, outcome_encoder
from .slots import MORE_POSITIONAL, parameters
from .spec import is_plain, shapes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .slots import Slot
    from .spec import Shape

    Run = Callable[[list[Any], int, bool], list[Any]]

LOOP = """
def run(arguments, count, fresh):
    replies = []
    stream = iter(arguments)
    if fresh:
        receivers.clear()
    for {names} in {rows}:
        {begin}
        try:
            {build}
        except BaseException as error:
            replies.append(while_building(error, raises))
            continue
        try:
            result = function({passed})
            replies.append({encode})
        except BaseException as error:
            replies.append(while_calling(error, raises))
    return replies
"""
BEGIN = """try:
            function = begin(fresh)
        except BaseException as error:
            replies.append(problem("failed", "before the call: " + report(error)))
            continue"""
# Results that need no conversion, or only a lookup.
SHORTCUTS = {
    "int": "result if type(result) is int and -0x8000000000000000 <= result <= 0x7FFFFFFFFFFFFFFF else ",
    "bool": "result if type(result) is bool else ",
    "string": "result if type(result) is str and result.isascii() else ",
    "enum": "variants[result] if type(result) is str and result in variants else ",
}

# The current case's receivers, by the function that made them.
receivers: dict[object, object] = {}
event_loops: list[Any] = []


def settled(result: Any) -> Any:
    """Awaits a result if need be, on one loop for the life of the worker."""
    if not hasattr(result, "__await__") and not hasattr(result, "__anext__"):
        return result
    if not event_loops:
        import asyncio

        event_loops.append(asyncio.new_event_loop())
        asyncio.set_event_loop(event_loops[0])

    async def wait() -> Any:
        return await result if hasattr(result, "__await__") else [item async for item in result]

    return event_loops[0].run_until_complete(wait())


def needs_receiver(owner: object, name: str) -> bool:
    if not isinstance(owner, type):
        return False
    member = next((vars(base)[name] for base in owner.__mro__ if name in vars(base)), None)
    is_bound = isinstance(member, (staticmethod, classmethod)) or type(member).__name__ == "classmethod_descriptor"
    return hasattr(member, "__get__") and not is_bound


def without_arguments(function: Any, name: str, advice: str = "") -> Callable[[], object]:
    missing = [slot.name for slot in parameters(function) if slot.is_required()]
    if missing:
        raise Blocked(f"{name} cannot be called without `{missing[0]}`{advice}")
    return lambda: settled(function())


def hook(reference: Shape | None) -> Callable[[], object] | None:
    return without_arguments(loading.find(reference)[0], reference["name"]) if reference else None


def load(request: Shape, reset: Callable[[], object] | None) -> tuple[Run, bool]:
    """The loop for a bound function, and whether the function has a receiver."""
    function, owner = loading.find(request["function"])
    name = request["function"]["name"].rpartition(".")[2]
    slots = parameters(function)
    if not needs_receiver(owner, name):
        if request["receiver"]:
            raise Blocked(f"`self` is given, but {name} is not an instance method")
        return compile_loop(request, function, slots, beginning(reset, lambda: function) if reset else None), False
    first = shapes[request["parameters"][0]["shape"]] if request["parameters"] else {}
    is_own_type = first.get("name") == owner.__name__ or owner.__module__ == "builtins"
    if is_own_type and not request["receiver"] and len(request["parameters"]) >= sum(s.is_required() for s in slots):
        # The spec passes the receiver itself, as `total(order)` does for `Order.total`.
        slots[0].hint = Hint(owner)
        return compile_loop(request, function, slots, beginning(reset, lambda: function) if reset else None), False
    maker = loading.find(request["receiver"])[0] if request["receiver"] else owner
    make = without_arguments(maker, getattr(maker, "__name__", "`self`"), "; name a function that makes one with `self`")
    is_property = isinstance(getattr(owner, name), property)

    def method() -> object:
        if maker not in receivers:
            receivers[maker] = make()
        return (lambda: getattr(receivers[maker], name)) if is_property else getattr(receivers[maker], name)

    own = slots if slots and slots[0].kind == MORE_POSITIONAL else slots[1:]
    return compile_loop(request, None, own, beginning(reset, method)), True


def beginning(reset: Callable[[], object] | None, function: Callable[[], object]) -> Callable[[bool], object]:
    def begin(fresh: bool) -> object:
        if fresh:
            receivers.clear()
            if reset:
                reset()
        return function()

    return begin


def compile_loop(request: Shape, function: object, slots: list[Slot], begin: Callable[[bool], object] | None) -> Run:
    builder = Builder(is_tolerant=request["within"] is not None)
    written = builder.call(request["function"]["name"], slots, request["parameters"])
    names = [f"argument{place}" for place in range(len(request["parameters"]))]
    build, passed = [], []
    for place, argument in enumerate(written):
        stars, value = ("**", argument[2:]) if argument.startswith("**") else ("", argument)
        keyword, equals, rest = value.partition("=")
        prefix, value = (keyword + equals, rest) if equals and keyword.isidentifier() else (stars, value)
        if value not in names:
            build.append(f"built{place} = {value}")
        passed.append(prefix + (value if value in names else f"built{place}"))
    result, encode = shapes[request["result"]], encoder(request["result"])
    if request["fallible"]:
        encode = outcome_encoder(result, encode, request["raises"])
    variants = result["variants"] if result["kind"] == "enum" and is_plain(result) else []
    builder.scope.update(
        vars(problems),
        function=function,
        begin=begin,
        receivers=receivers,
        raises=request["raises"],
        encode=encode,
        settled=settled,
        variants={name: encode(name) for variant in variants for name in [variant["spelling"] or variant["name"]]},
    )
    source = LOOP.format(
        names="".join(f"{name}, " for name in names) or "_",
        rows=f"zip({'stream, ' * len(names)})" if names else "range(count)",
        begin=BEGIN if begin else "",
        build="; ".join(build) or "pass",
        passed=", ".join(passed),
        encode=SHORTCUTS.get(result["kind"], "") + "encode(settled(result))",
    )
    exec(compile(source, GENERATED, "exec"), builder.scope)
    run: Run = builder.scope["run"]
    return context.transcribed(run, len(names)) if request["action"] else run
