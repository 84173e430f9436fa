"""A weft_matrix made from the caller's entries, and its new values."""

from typing import Any

import numpy as np

from . import _abi
from ._arrays import INDEX_TYPES, INT32, INT64, TYPES, Array, DType, is_sparse, space_of
from ._entries import Entries, entries_of
from ._errors import BadArgumentError
from ._library import lib
from ._session import Handle, Session


def _create(session: Session, entries: Entries, dtype: DType) -> Handle:
    space, block_size = entries.space, entries.block_size
    session.team.check_same("the matrix's format", (entries.format, block_size))
    first_row = session.team.first_row(entries.shape[0])
    with session.team, space.device():
        session.check_reach(space)
        row = entries.row
        if entries.format == "coo" and first_row:  # the library numbers these over all ranks
            row = space.plain(row, INT64) + first_row
        is_narrow = space.dtype(row) == space.dtype(entries.column) == INT32
        index_dtype = INT32 if is_narrow else INT64
        row, column = space.plain(row, index_dtype), space.plain(entries.column, index_dtype)
        value = space.plain(entries.value, dtype)
    arrays = _abi.Arrays(
        rows=entries.shape[0] // block_size,
        cols=entries.shape[1] // block_size,
        entries=len(value),
        row=space.address(row),
        column=space.address(column),
        value=space.address(value),
        type=TYPES[dtype],
        index_type=INDEX_TYPES[index_dtype],
        memory=space.memory,
    )
    create = getattr(lib, f"weft_matrix_create_{entries.format}")
    blocks = (block_size, False) if entries.format == "bsr" else ()
    with session.following(space):
        return Handle(session, lib.weft_matrix_destroy, create, session.context, arrays, *blocks)


def _are_equal(a: Array, b: Array) -> bool:
    return a is b or bool((a == b).all())


class Matrix:
    """Used inside its session."""

    def __init__(self, session: Session, entries: Entries, dtype: DType) -> None:
        self.handle = _create(session, entries, dtype)
        self._session = session
        self._dtype = dtype
        self._rows = entries.shape[0]
        self._count = len(entries.value) * entries.block_size**2
        self._is_in_callers_order = entries.is_in_callers_order
        self._space, self._layout = entries.space, entries.layout
        # The caller's indices are shared, unless SciPy or CuPy may yet sort them in place.
        self._row, self._column = entries.row, entries.column
        with self._space.device():
            if not getattr(entries.owner, "has_sorted_indices", True):
                self._row, self._column = self._row.copy(), self._column.copy()

    def set_values(self, given: Any) -> None:
        session = self._session
        with session.team:
            is_matrix = is_sparse(given) or len(np.shape(given)) == 2
            value = self._values_of_matrix(given) if is_matrix else self._values_of_array(given)
            space = space_of(value)
            session.check_reach(space)
            with space.device():
                value = space.plain(value, self._dtype)
        with session.following(space):
            lib.weft_matrix_set_values(self.handle.address, space.address(value), space.memory)

    def set_coordinates(self, given: Any) -> None:
        session = self._session
        with session.team:
            space = space_of(given)
            session.check_reach(space)
            position = space.accept(given)
            if position.ndim != 2 or np.prod(position.shape) != self._rows:
                raise BadArgumentError(
                    f"coordinates have the shape {tuple(position.shape)}, not (nodes, dimensions) "
                    f"with {self._rows} values in all"
                )
            with space.device():
                position = space.plain(position, np.dtype(np.float64))
        with session.following(space):
            lib.weft_matrix_set_coordinates(
                self.handle.address, position.shape[1], space.address(position), space.memory
            )

    def _values_of_matrix(self, a: Any) -> Array:
        new = entries_of(a)
        if new.space is not self._space:
            raise TypeError(f"the solver's matrix was {self._space}, and this is {new.space}")
        with new.space.device():
            if (
                new.layout == self._layout
                and _are_equal(new.row, self._row)
                and _are_equal(new.column, self._column)
            ):
                return new.value
        raise BadArgumentError(
            "the matrix's format or pattern, or the order of its entries, has changed: "
            "make a new solver"
        )

    def _values_of_array(self, given: Any) -> Array:
        value = space_of(given).accept(given)
        if not self._is_in_callers_order:
            raise BadArgumentError("in this matrix's format, new values must come as a matrix")
        if value.ndim not in (1, 3) or np.prod(value.shape) != self._count:
            raise BadArgumentError(
                f"the matrix has {self._count} values, but these have shape {tuple(value.shape)}"
            )
        return value
