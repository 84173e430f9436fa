"""Who may call into a C context, and when its objects are destroyed.

A context serves one thread at a time, but its calls release the GIL, and the collector may drop an
object on any thread, or inside a callback. So calls take a lock, and objects wait for their
destruction until no call is under way.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from ctypes import c_void_p
from threading import RLock
from typing import Any

from ._arrays import Space
from ._errors import BadArgumentError, SystemFailureError
from ._library import lib
from ._team import Team

_NOTHING = nullcontext()


class Session:
    """Entered for each call on a context or its objects."""

    _has_workers = False  # of StarPU's, which a fork leaves behind
    _has_lost_workers = False

    @classmethod
    def note_fork(cls) -> None:
        cls._has_lost_workers = cls._has_workers

    def __init__(self, team: Team, create: Callable[[c_void_p], None]) -> None:
        Session._has_workers = True
        self.team = team
        self.on_gpu = False
        self.ranks = 1
        self._lock = RLock()
        self._depth = 0
        self._stream = 0
        self._live: dict[int, Callable[[int], None]] = {}
        self._dropped: list[int] = []
        self._is_closing = False
        self._context = c_void_p()
        self._check_process()
        create(self._context)

    def _is_usable(self) -> bool:
        return not self._has_lost_workers and self.team.is_running()

    def _check_process(self) -> None:
        if self._has_lost_workers:
            raise SystemFailureError(
                "a forked process has none of its parent's workers: use the start method 'spawn'"
            )
        if not self.team.is_running():
            raise SystemFailureError("MPI has been finalized")

    @property
    def is_closed(self) -> bool:
        return self._is_closing

    @property
    def context(self) -> c_void_p:
        if not self._context:
            raise BadArgumentError("the context is closed")
        return self._context

    def __enter__(self) -> None:
        self._check_process()
        self._lock.acquire()
        self._depth += 1

    def __exit__(self, *exception: object) -> None:
        self._depth -= 1
        self._lock.release()
        if self._dropped or self._is_closing:
            self._sweep()

    def adopt(self, address: int, destroy: Callable[[int], None]) -> None:
        self._live[address] = destroy

    def drop(self, address: int) -> None:
        self._dropped.append(address)
        self._sweep()

    def close(self) -> None:
        self._is_closing = True
        self._sweep()

    def _sweep(self) -> None:
        """Never waits: whoever holds the lock sweeps on leaving."""
        if not self._is_usable() or not self._lock.acquire(blocking=False):
            return
        self._depth += 1
        try:
            if self._depth == 1 and self._context:
                self._destroy_unwanted()
        finally:
            self._depth -= 1
            self._lock.release()

    def _destroy_unwanted(self) -> None:
        while self._dropped:
            address = self._dropped.pop()
            self._live.pop(address)(address)
        if self._is_closing:
            while self._live:
                address, destroy = self._live.popitem()
                destroy(address)
            lib.weft_context_destroy(self._context)
            self._context = c_void_p()
            self.team.close()

    @contextmanager
    def checking(self) -> Iterator[None]:
        """Enters an open session and its team."""
        with self:
            _ = self.context
            with self.team:
                yield

    def check_reach(self, space: Space) -> None:
        if space.gpu is not None and not self.on_gpu:
            raise BadArgumentError(f"a context on the CPU cannot take {space}")

    def following(self, space: Space) -> AbstractContextManager[Any]:
        """Orders the calls inside against the space's current stream."""
        return _NOTHING if space.gpu is None else self._following_gpu(space)

    @contextmanager
    def _following_gpu(self, space: Space) -> Iterator[None]:
        before = self._stream
        with space.device():
            try:
                self._set_stream(space.stream())
                yield
            finally:
                self._set_stream(before)  # the caller may destroy theirs

    def _set_stream(self, stream: int) -> None:
        if stream != self._stream:
            lib.weft_context_set_stream(self.context, stream)
            self._stream = stream


os.register_at_fork(after_in_child=Session.note_fork)


class Handle:
    """Owns the object that `create(*arguments, &object)` makes. Made inside the session."""

    _address = 0

    def __init__(
        self,
        session: Session,
        destroy: Callable[[int], None],
        create: Callable[..., None],
        *arguments: object,
    ) -> None:
        made = c_void_p()
        self._session = session
        try:
            create(*arguments, made)
        finally:  # Ctrl-C arrives once the object is made
            if made.value:
                self._address = made.value
                session.adopt(made.value, destroy)

    @property
    def address(self) -> int:
        if not self._address or self._session.is_closed:
            raise BadArgumentError("the solver or its context is closed")
        return self._address

    def close(self) -> None:
        address, self._address = self._address, 0
        if address and not self._session.is_closed:
            self._session.drop(address)

    __del__ = close
