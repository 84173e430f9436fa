"""Matrices from files and from the gallery."""

import os
from importlib import import_module
from typing import Any

import numpy as np

from . import _abi
from ._arrays import TYPES
from ._context import Context, default_context
from ._errors import BadArgumentError
from ._library import lib
from ._session import Handle


def read_matrix(name: str | os.PathLike[str], *, context: Context | None = None) -> Any:
    """A Matrix Market or PETSc binary file, or "gallery:KIND:SIZE", as a SciPy CSR array.

    With several ranks, each gets its own rows.
    """
    path = os.fsencode(name)
    if b"\0" in path:
        raise BadArgumentError("a file name cannot hold NUL")
    context = context or default_context()
    session, held, info = context._session, _abi.SourceInfo(), _abi.MatrixInfo()
    with session:
        source = Handle(session, lib.weft_source_close, lib.weft_source_open, session.context, path)
        lib.weft_source_get_info(source.address, held)
        dtype = np.dtype(complex if held.is_complex else float)
        matrix = Handle(
            session,
            lib.weft_matrix_destroy,
            lib.weft_source_get_matrix,
            source.address,
            TYPES[dtype],
        )
        lib.weft_matrix_get_info(matrix.address, info)
        start = np.empty(info.local_rows + 1, np.int64)
        column = np.empty(info.local_entries, np.int64)
        value = np.empty(info.local_entries, dtype)
        lib.weft_matrix_get_csr(matrix.address, *(x.ctypes.data for x in (start, column, value)))
    shape = (info.local_rows, info.cols)
    return import_module("scipy.sparse").csr_array((value, column, start), shape=shape)
