"""The context of an action. Each method is noted in a transcript, and answered from a list that Troth sends."""

from __future__ import annotations

from .hints import Hint, read
from .problems import OutOfRange, Unfit, headline, problem
from .results import encoder
from .spec import counterpart, plain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .arguments import Builder
    from .calls import Run
    from .spec import Shape

COROUTINE_FLAG = 0x80

transcript: list[object] = []


class Stopped(BaseException):
    """The transcript is closed, so nothing more that the code does counts."""


class Method:
    def __init__(self, index: int, operation: Shape, owner: Hint, builder: Builder) -> None:
        declared = getattr(owner.origin, counterpart([operation["name"]], dir(owner.origin)) or "", None)
        result = read(getattr(declared, "__annotations__", {}).get("return", object), getattr(declared, "__globals__", {}))
        self.index = index
        self.encoders = [encoder(shape) for shape in operation["parameters"]]
        self.decode = None if operation["result"] is None else builder.function(builder.convert(operation["result"], result, "value"))
        self.is_async = bool(getattr(getattr(declared, "__code__", None), "co_flags", 0) & COROUTINE_FLAG)


class Context:
    def __init__(self, methods: dict[str, Method], answers: list[object]) -> None:
        self._methods = methods
        self._answers = answers[::-1]
        self._is_open = True

    def __getattr__(self, name: str) -> Callable[..., object]:
        if name.startswith("_"):
            raise AttributeError(name)
        method = self._methods.get(plain(name))

        async def later(*given: object) -> object:
            return self._ask(name, method, given)

        return later if method and method.is_async else lambda *given: self._ask(name, method, given)

    def _stop(self, *last: object) -> Stopped:
        transcript.extend(last)
        self._is_open = False
        return Stopped()

    def _ask(self, name: str, method: Method | None, given: tuple[object, ...]) -> object:
        if not self._is_open:
            raise Stopped
        if method is None:
            raise self._stop(problem("failed", name))
        try:
            if len(given) != len(method.encoders):
                raise Unfit(f"it takes {len(method.encoders)} arguments, not {len(given)}")
            transcript.append([method.index, *(encode(value) for encode, value in zip(method.encoders, given))])
            if method.decode and not self._answers:
                raise self._stop()
            return method.decode(self._answers.pop()) if method.decode else None
        except Unfit as cause:
            raise self._stop(problem("unfit", f"`{name}`: {cause}")) from None
        except (OutOfRange, OverflowError) as cause:
            raise self._stop(problem("out_of_range", headline(cause))) from None


def maker(shape: Shape, hint: Hint, builder: Builder) -> Callable[[list[object]], Context]:
    methods = {plain(operation["name"]): Method(index, operation, hint, builder) for index, operation in enumerate(shape["operations"])}
    return lambda answers: Context(methods, answers)


def transcribed(run: Run, width: int) -> Run:
    def one(arguments: list[Any], fresh: bool) -> list[object]:
        transcript.clear()
        (reply,) = run(arguments, 1, fresh)
        return [transcript.copy(), reply]

    return lambda arguments, count, fresh: [one(arguments[call * width : (call + 1) * width], fresh) for call in range(count)]
