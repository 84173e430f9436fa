"""Python functions as the library's callbacks.

None of them refers to its solver, so that a solver is destroyed as soon as it is dropped.
"""

import signal
import threading
from collections.abc import Callable
from dataclasses import dataclass
from types import FrameType
from typing import Any, TypeAlias

from . import _abi
from ._abi import Status, Verdict
from ._arrays import NUMPY, Array, Space
from ._errors import BadArgumentError
from ._vectors import Vectors


@dataclass(frozen=True)
class Progress:
    """The state of a solve. Only a convergence test gets `x` and `residual`, which are copies."""

    iteration: int
    residual_norm: float
    b_norm: float
    x: Array | None = None
    residual: Array | None = None


Monitor: TypeAlias = Callable[[Progress], object]
ConvergenceTest: TypeAlias = Callable[[Progress], Verdict | bool]


class Callbacks:
    """Makes a solver's callbacks. Entered around its calls, it raises what one of them raised."""

    def __init__(self, vectors: Vectors) -> None:
        self.space_of_b = NUMPY
        self._vectors = vectors
        self._error: BaseException | None = None
        self._has_any = False
        self._interrupt_handlers: list[Any] = []

    @property
    def is_entered(self) -> bool:
        return bool(self._interrupt_handlers)

    def __enter__(self) -> None:
        self._interrupt_handlers.append(self._trap_interrupts() if self._has_any else None)

    def __exit__(self, *exception: object) -> None:
        handler = self._interrupt_handlers.pop()
        if handler:
            signal.signal(signal.SIGINT, handler)
        if self._error is not None:
            try:
                raise self._error from self._error.__cause__  # not from the library's echo of it
            finally:
                self._error = None

    def _trap_interrupts(self) -> Any:
        """Ctrl-C would strike on entry to a callback, before its `try`, and ctypes drops that."""
        handler = signal.getsignal(signal.SIGINT)
        if not callable(handler) or threading.current_thread() is not threading.main_thread():
            return None

        def trap(number: int, frame: FrameType | None) -> None:
            try:
                handler(number, frame)
            except BaseException as error:
                self._error = error

        return signal.signal(signal.SIGINT, trap)

    def _guarded(self, function: Callable[..., int | None], failure: int | None) -> Any:
        def call(_: object, *arguments: object) -> int | None:
            if self._error is None:
                try:
                    return function(*arguments)
                except BaseException as error:
                    self._error = error
            return failure

        self._has_any = True
        return call

    def operator(self, function: Callable[[Array], Any], space: Space, name: str) -> Any:
        vectors = self._vectors

        def apply(x: int, y: int) -> int:
            with space.device():
                image = vectors.split(function(vectors.get(x, space)), f"the result of {name}")
            if len(image) != 1:
                raise BadArgumentError(f"{name} gave {len(image)} vectors for one")
            vectors.set(y, image[0])
            return Status.OK

        vectors.session.check_reach(space)
        return _abi.Apply(self._guarded(apply, Status.BAD_ARGUMENT))

    def monitor(self, function: Monitor | None) -> Any:
        if function is None:
            return _abi.Monitor()

        def hear(pointer: Any) -> None:
            now = pointer[0]
            function(Progress(now.iteration, now.residual_norm, now.b_norm))

        return _abi.Monitor(self._guarded(hear, None))

    def test(self, function: ConvergenceTest | None) -> Any:
        if function is None:
            return _abi.Test()

        def judge(pointer: Any) -> int:
            now = pointer[0]
            x, residual = (self._vectors.get(v, self.space_of_b) for v in (now.x, now.residual))
            verdict = function(Progress(now.iteration, now.residual_norm, now.b_norm, x, residual))
            if isinstance(verdict, Verdict):
                return verdict
            return Verdict.ACCEPT if verdict else Verdict.GO_ON

        return _abi.Test(self._guarded(judge, Verdict.GIVE_UP))
