"""Matrices from files and from the gallery."""

import os
from ctypes import c_int64
from importlib import import_module
from typing import Any

import numpy as np

from . import _abi
from ._arrays import INDEX_TYPES, INT32, INT64, TYPES, DType
from ._context import Context, default_context
from ._errors import BadArgumentError
from ._library import lib
from ._session import Handle


def _export(matrix: Handle, cols: int, dtype: DType) -> Any:
    rows, entries = c_int64(), c_int64()
    lib.weft_matrix_get_local_size(matrix.address, rows, c_int64())
    lib.weft_matrix_export(matrix.address, _abi.Export(), entries)
    index_dtype = INT32 if max(rows.value, cols, entries.value) < 2**31 else INT64
    start, column = np.empty(rows.value + 1, index_dtype), np.empty(entries.value, index_dtype)
    value = np.empty(entries.value, dtype)
    to = _abi.Export(room=entries, index_type=INDEX_TYPES[index_dtype])
    to.row, to.column, to.value = (array.ctypes.data for array in (start, column, value))
    lib.weft_matrix_export(matrix.address, to, None)
    return import_module("scipy.sparse").csr_array((value, column, start), shape=(rows.value, cols))


def read_matrix(name: str | os.PathLike[str], *, context: Context | None = None) -> Any:
    """A Matrix Market or PETSc binary file, or "gallery:KIND:SIZE", as a SciPy CSR array.

    With several ranks, each gets its own rows.
    """
    path = os.fsencode(name)
    if b"\0" in path:
        raise BadArgumentError("a file name cannot hold NUL")
    context = context or default_context()
    session, held = context._session, _abi.SourceInfo()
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
        return _export(matrix, held.cols, dtype)
