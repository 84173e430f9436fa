"""The package's exceptions."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._arrays import Array
    from ._result import Result


class WeftError(Exception):
    """The base of Weft's exceptions."""


class BadArgumentError(WeftError, ValueError):
    """An argument, an option or a matrix entry is invalid."""


class BadFileError(WeftError, OSError):
    """A file cannot be opened, or its content is invalid."""


class OutOfMemoryError(WeftError, MemoryError):
    """The host or the device is out of memory."""


class SystemFailureError(WeftError, RuntimeError):
    """The GPU, StarPU or MPI failed, or there is no GPU."""


class ConvergenceError(WeftError, RuntimeError):
    """A solve ran, but did not converge."""

    x: Array
    """The best iterate, shaped as the solution would have been."""
    result: Result
    """Of the first right-hand side that failed."""
    results: tuple[Result, ...]
    """Of each right-hand side."""
