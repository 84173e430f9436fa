"""The arrays inside a matrix of SciPy, CuPy or PyTorch, in a format that the library takes."""

from dataclasses import dataclass, field
from typing import Any, Literal

from ._arrays import Array, Space, detached, is_sparse, is_tensor, space_of
from ._errors import BadArgumentError


@dataclass(slots=True)
class Entries:
    format: Literal["csr", "bsr", "coo"]
    shape: tuple[int, int]
    row: Array
    column: Array
    value: Array  # for "bsr", an array of square blocks
    is_in_callers_order: bool = True  # of A.data or A.values()
    owner: Any = None  # a matrix of SciPy or CuPy, which may sort its arrays in place
    space: Space = field(init=False)
    block_size: int = field(init=False)

    def __post_init__(self) -> None:
        self.space = space_of(self.value)
        self.block_size = self.value.shape[1] if self.format == "bsr" else 1

    @property
    def layout(self) -> tuple[object, ...]:
        """All of the pattern but the indices."""
        return self.format, self.shape, self.block_size, len(self.value)


def _has_square_blocks(value: Array) -> bool:
    return bool(value.ndim == 3 and value.shape[1] == value.shape[2])


def _of_sparse(a: Any, shape: tuple[int, int]) -> Entries:
    given = a.format
    if given == "csr" or (given == "bsr" and _has_square_blocks(a.data)):
        return Entries(given, shape, a.indptr, a.indices, a.data, owner=a)
    if given not in ("csc", "bsr", "coo"):
        csr = a.tocsr()
        return Entries("csr", shape, csr.indptr, csr.indices, csr.data, is_in_callers_order=False)
    coo = a.tocoo(copy=False)  # which keeps the order of the values
    return Entries("coo", shape, coo.row, coo.col, coo.data, owner=a)


def _of_sparse_tensor(a: Any, shape: tuple[int, int]) -> Entries:
    torch = space_of(a).library
    if a.dense_dim():
        raise BadArgumentError("a sparse tensor cannot have dense dimensions")
    if a.layout == torch.sparse_csr:
        return Entries("csr", shape, a.crow_indices(), a.col_indices(), a.values())
    if a.layout == torch.sparse_bsr and _has_square_blocks(a.values()):
        return Entries("bsr", shape, a.crow_indices(), a.col_indices(), a.values())
    if a.layout == torch.sparse_csc:
        column = torch.repeat_interleave(a.ccol_indices().diff())
        return Entries("coo", shape, a.row_indices(), column, a.values())
    coo = a.to_sparse_coo()
    row, column = coo._indices()  # indices() refuses a tensor with duplicates
    return Entries("coo", shape, row, column, coo._values(), a.layout == torch.sparse_coo)


def _of_dense(a: Array, shape: tuple[int, int]) -> Entries:
    row, column = space_of(a).library.where(a != 0)
    return Entries("coo", shape, row, column, a[row, column], is_in_callers_order=False)


def _check_lengths(entries: Entries) -> None:
    """The library checks what the arrays hold, but cannot see where they end."""
    count, (rows, cols), block_size = len(entries.value), entries.shape, entries.block_size
    if (
        entries.row.shape != (count if entries.format == "coo" else rows // block_size + 1,)
        or entries.column.shape != (count,)
        or (entries.format != "bsr" and entries.value.ndim != 1)
        or rows % block_size
        or cols % block_size
    ):
        raise BadArgumentError("the lengths of the matrix's arrays do not fit its shape")


def entries_of(a: Any) -> Entries:
    """Shares the arrays of CSR, COO and square blocks; any other format is converted."""
    if is_sparse(a):
        convert = _of_sparse
    elif is_tensor(a) and a.layout != space_of(a).library.strided:
        convert, a = _of_sparse_tensor, detached(a)
    else:
        convert, a = _of_dense, space_of(a).accept(a)
    if len(a.shape) != 2:
        raise BadArgumentError(f"a matrix needs two dimensions, not the shape {tuple(a.shape)}")
    entries = convert(a, (int(a.shape[0]), int(a.shape[1])))
    _check_lengths(entries)
    return entries
