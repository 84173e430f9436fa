"""The ranks of a context. Checks made in Python must fail on all of them, as the library's do."""

from array import array
from importlib import import_module
from typing import Any

from ._errors import BadArgumentError, WeftError


class Team:
    """A lone process. As a context manager, a team spreads an exception to all of its ranks."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        pass

    def check_same(self, subject: str, value: object) -> None:
        """For what decides which collective calls follow."""

    def first_row(self, rows: int) -> int:
        return 0

    def is_running(self) -> bool:
        return True

    def close(self) -> None:
        pass


class MpiTeam(Team):
    def __init__(self, comm: Any) -> None:
        self._mpi = import_module("mpi4py.MPI")
        if not isinstance(comm, self._mpi.Intracomm) or not comm:
            raise BadArgumentError("comm must be an intracommunicator of mpi4py")
        if not self.is_running():
            raise BadArgumentError("MPI is not running")
        self._comm = comm.Dup()  # the caller may free theirs
        self.handle: int = self._comm.py2f()  # unlike an MPI_Comm, of one type in every MPI

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        ranks = self._comm.size
        culprit = array("i", [ranks if error is None else self._comm.rank])
        self._comm.Allreduce(self._mpi.IN_PLACE, culprit, self._mpi.MIN)
        if culprit[0] < ranks:
            message = self._comm.bcast(repr(error), root=culprit[0])
            if error is None:
                raise WeftError(f"rank {culprit[0]} failed: {message}")

    def check_same(self, subject: str, value: object) -> None:
        if any(other != value for other in self._comm.allgather(value)):
            raise BadArgumentError(f"the ranks differ on {subject}")

    def first_row(self, rows: int) -> int:
        return int(self._comm.exscan(rows) or 0)

    def is_running(self) -> bool:
        return bool(self._mpi.Is_initialized() and not self._mpi.Is_finalized())

    def close(self) -> None:
        self._comm.Free()
