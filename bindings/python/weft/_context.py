"""Contexts, and those that are used when none is named."""

from __future__ import annotations

import weakref
from dataclasses import dataclass
from functools import partial
from threading import RLock
from typing import Any

from . import _abi
from ._library import encode_options, lib
from ._result import fields_of
from ._session import Session
from ._team import MpiTeam, Team


@dataclass(frozen=True)
class ContextInfo:
    """Where a context runs and what it holds: C's weft_context_info."""

    on_gpu: bool
    device_name: str
    lanes: int
    rank: int
    ranks: int
    bytes: int
    peak_bytes: int
    allocations: int
    copied_bytes: int


def _open_on_ranks(comm: Any, options: dict[str, object]) -> Session:
    team = MpiTeam(comm)
    try:
        with team:
            words = encode_options(options)
        return Session(team, partial(lib.weft_context_create_fortran_mpi, team.handle, words))
    except BaseException:
        team.close()
        raise


class Context:
    """The workers and the memory that solvers live on.

    `comm` is an mpi4py communicator. The options, such as device="cpu" or workers=4, override
    $WEFT_OPTIONS and are the defaults of the context's solvers.
    """

    def __init__(self, comm: Any = None, **options: object) -> None:
        if comm is None:
            session = Session(Team(), partial(lib.weft_context_create, encode_options(options)))
        else:
            session = _open_on_ranks(comm, options)
        self._session = session
        # This also runs at exit, before mpi4py finalizes MPI.
        weakref.finalize(self, session.close)
        info = self.info
        session.on_gpu, session.ranks = info.on_gpu, info.ranks

    @property
    def info(self) -> ContextInfo:
        info = _abi.ContextInfo()
        with self._session:
            lib.weft_context_get_info(self._session.context, info)
            return ContextInfo(**fields_of(info))

    def close(self) -> None:
        """Closes its solvers too, and gives back all of their memory."""
        self._session.close()

    def __enter__(self) -> Context:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


_defaults: dict[int | None, Context] = {}
_defaults_lock = RLock()


def default_context(gpu: int | None = None) -> Context:
    """The context for data on that GPU, or for host data. Once closed, it is made anew."""
    with _defaults_lock:
        if gpu not in _defaults or _defaults[gpu]._session.is_closed:
            _defaults[gpu] = Context() if gpu is None else Context(device="gpu", devices=gpu)
        return _defaults[gpu]
