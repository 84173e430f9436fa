"""What the caller may give as a linear map: a matrix, a LinearOperator or a function."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._arrays import Array, DType, Space, space_of
from ._entries import Entries, entries_of


@dataclass(slots=True)
class Map:
    """Has `entries` or a `function`."""

    space: Space
    rows: int
    dtype: DType
    entries: Entries | None = None
    function: Callable[[Array], Any] | None = None


def map_of_vector(given: Any) -> Map:
    """What a vector tells of the maps that act on it."""
    space = space_of(given)
    array = space.accept(given)
    return Map(space, len(array) if array.ndim else 0, space.dtype(array))


def map_of_matrix(given: Any) -> Map:
    entries = entries_of(given)
    return Map(entries.space, entries.shape[0], entries.space.dtype(entries.value), entries)


def map_of(given: Any, like: Map | None) -> Map:
    if hasattr(given, "matvec"):
        dtype = np.dtype(getattr(given, "dtype", None))
        return Map(space_of(given), int(given.shape[0]), dtype, function=given.matvec)
    if not callable(given):
        return map_of_matrix(given)
    if like is None:
        raise TypeError("a solver for a function needs like=, a vector such as those that it takes")
    return Map(like.space, like.rows, like.dtype, function=given)
