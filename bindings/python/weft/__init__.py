"""Sparse linear solvers on GPUs and CPU cores, for SciPy, CuPy and PyTorch data."""

from ._abi import Verdict
from ._callbacks import Progress
from ._context import Context, ContextInfo, default_context
from ._errors import (
    BadArgumentError,
    BadFileError,
    ConvergenceError,
    OutOfMemoryError,
    SystemFailureError,
    WeftError,
)
from ._files import read_matrix
from ._library import lib as _lib
from ._result import Result
from ._solver import Solver, preconditioner, solve

__version__: str = _lib.weft_version().decode()

__all__ = [
    "BadArgumentError",
    "BadFileError",
    "Context",
    "ContextInfo",
    "ConvergenceError",
    "OutOfMemoryError",
    "Progress",
    "Result",
    "Solver",
    "SystemFailureError",
    "Verdict",
    "WeftError",
    "default_context",
    "preconditioner",
    "read_matrix",
    "solve",
]
