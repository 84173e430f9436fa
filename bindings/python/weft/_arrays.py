"""Dense arrays of NumPy, CuPy and PyTorch behind one interface.

CuPy and PyTorch are imported only once the caller has shown data of theirs.
"""

import sys
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from importlib import import_module
from typing import Any, TypeAlias

import numpy as np

from ._abi import IndexType, Memory, Type
from ._errors import BadArgumentError

Array: TypeAlias = Any  # the three libraries share no type
DType: TypeAlias = np.dtype[Any]

TYPES: dict[DType, Type] = {
    np.dtype(np.float64): Type.DOUBLE,
    np.dtype(np.float32): Type.FLOAT,
    np.dtype(np.complex128): Type.COMPLEX_DOUBLE,
    np.dtype(np.complex64): Type.COMPLEX_FLOAT,
}
INT32, INT64 = np.dtype(np.int32), np.dtype(np.int64)
INDEX_TYPES: dict[DType, IndexType] = {INT32: IndexType.INT32, INT64: IndexType.INT64}


@cache
def solver_dtype(*dtypes: DType) -> DType:
    """The one of TYPES that data of these types is solved in."""
    for dtype in dtypes:
        if dtype.kind not in "biufc":
            raise TypeError(f"Weft needs numbers, not values of type {dtype}")
    is_single = all(dtype.char in "efF" for dtype in dtypes)
    if any(dtype.kind == "c" for dtype in dtypes):
        return np.dtype(np.complex64 if is_single else np.complex128)
    return np.dtype(np.float32 if is_single else np.float64)


class Space(ABC):
    """The arrays of one library on one device. Each has one instance."""

    def __init__(self, library: str, gpu: int | None) -> None:
        self.library = import_module(library)
        self.gpu = gpu
        self.memory = Memory.HOST if gpu is None else Memory.DEVICE

    def __str__(self) -> str:
        place = "the host" if self.gpu is None else f"GPU {self.gpu}"
        return f"{self.library.__name__} data on {place}"

    @abstractmethod
    def address(self, array: Array) -> int: ...

    @abstractmethod
    def is_plain(self, array: Array, dtype: DType) -> bool:
        """Whether its memory holds just its values, of this type and in C order."""

    @abstractmethod
    def copy(self, array: Array, dtype: DType) -> Array:
        """A new plain array."""

    def plain(self, array: Array, dtype: DType) -> Array:
        """The array itself if it is plain, else a copy."""
        if self.is_plain(array, dtype):
            return array
        given = self.dtype(array)
        if solver_dtype(given).kind == "c" and dtype.kind != "c":
            raise TypeError(f"a {dtype} solver cannot take {given} values: give it a complex dtype")
        return self.copy(array, dtype)

    def accept(self, given: Any) -> Array:
        """What the caller gave as a dense array, without a copy if it is one."""
        return given

    def dtype(self, array: Array) -> DType:
        dtype: DType = array.dtype
        return dtype

    def zeros(self, shape: tuple[int, ...], dtype: DType) -> Array:
        return self.library.zeros(shape, dtype)

    def announce_write(self, array: Array) -> None:
        """For a library that must know of changes made behind its back."""
        return

    def device(self) -> AbstractContextManager[Any]:
        """Makes the GPU the current one."""
        return nullcontext()

    def stream(self) -> int:
        """The current stream of the current GPU."""
        return 0


class _NumPy(Space):
    def address(self, array: Array) -> int:
        return int(array.ctypes.data)

    def is_plain(self, array: Array, dtype: DType) -> bool:
        flags = array.flags
        return bool(array.dtype == dtype and flags.c_contiguous and flags.aligned)

    def copy(self, array: Array, dtype: DType) -> Array:
        return np.array(array, dtype, order="C")

    def accept(self, given: Any) -> Array:
        if type(given) is np.ndarray:
            return given
        if is_sparse(given):
            raise TypeError("vectors must be dense: use toarray()")
        if np.ma.is_masked(given):
            raise TypeError("values cannot be masked: use filled()")
        return np.asarray(given)


class _CuPy(Space):
    def address(self, array: Array) -> int:
        return int(array.data.ptr)

    def is_plain(self, array: Array, dtype: DType) -> bool:
        return bool(array.dtype == dtype and array.flags.c_contiguous)

    def copy(self, array: Array, dtype: DType) -> Array:
        return array.astype(dtype, order="C", copy=True)

    def device(self) -> AbstractContextManager[Any]:
        device: AbstractContextManager[Any] = self.library.cuda.Device(self.gpu)
        return device

    def stream(self) -> int:
        return int(self.library.cuda.get_current_stream().ptr)


class _Torch(Space):
    def __init__(self, library: str, gpu: int | None) -> None:
        super().__init__(library, gpu)
        self._device = self.library.device("cpu" if gpu is None else f"cuda:{gpu}")
        dtypes = [*TYPES, *INDEX_TYPES]
        self._torch_dtypes = {dtype: getattr(self.library, dtype.name) for dtype in dtypes}
        self._numpy_dtypes = {theirs: ours for ours, theirs in self._torch_dtypes.items()}

    def address(self, array: Array) -> int:
        return int(array.data_ptr())

    def is_plain(self, array: Array, dtype: DType) -> bool:
        is_lazy = array.is_conj() or array.is_neg()
        return array.dtype == self._torch_dtypes[dtype] and array.is_contiguous() and not is_lazy

    def copy(self, array: Array, dtype: DType) -> Array:
        made = self.library.empty(array.shape, dtype=self._torch_dtypes[dtype], device=self._device)
        return made.copy_(array)

    def accept(self, given: Any) -> Array:
        if given.layout != self.library.strided:
            raise TypeError("vectors must be dense: use to_dense()")
        return detached(given)

    def dtype(self, array: Array) -> DType:
        """Types that Weft does not use come out as the nearest that it does."""
        if array.dtype in self._numpy_dtypes:
            return self._numpy_dtypes[array.dtype]
        return np.dtype("F" if array.is_complex() else "f" if array.is_floating_point() else "q")

    def zeros(self, shape: tuple[int, ...], dtype: DType) -> Array:
        return self.library.zeros(shape, dtype=self._torch_dtypes[dtype], device=self._device)

    def announce_write(self, array: Array) -> None:
        array[:0].zero_()  # writes nothing, but tells autograd that saved values are stale

    def device(self) -> AbstractContextManager[Any]:
        return nullcontext() if self.gpu is None else self.library.cuda.device(self.gpu)

    def stream(self) -> int:
        return int(self.library.cuda.current_stream(self.gpu).cuda_stream)


NUMPY: Space = _NumPy("numpy", None)


@cache
def _cupy_space(gpu: int) -> Space:
    return _CuPy("cupy", gpu)


@cache
def _torch_space(device: Any) -> Space:
    if device.type not in ("cpu", "cuda"):  # ROCm's is "cuda" too
        raise TypeError(f"Weft cannot reach a tensor on the device {device}")
    return _Torch("torch", None if device.type == "cpu" else device.index)


def _is_instance(given: object, module: str, name: str) -> bool:
    return isinstance(given, getattr(sys.modules.get(module), name, ()))


def is_tensor(given: object) -> bool:
    return _is_instance(given, "torch", "Tensor")


def is_sparse(given: object) -> bool:
    """Whether it is a sparse matrix or array of SciPy or CuPy."""
    return hasattr(given, "format") and hasattr(given, "tocsr")


def detached(tensor: Array) -> Array:
    if not tensor.requires_grad:
        return tensor
    if sys.modules["torch"].is_grad_enabled():
        raise BadArgumentError("Weft computes no gradients: use detach() or torch.no_grad()")
    return tensor.detach()


def space_of(given: Any) -> Space:
    """Where an array lives, or those that a LinearOperator takes."""
    if type(given) is np.ndarray:
        return NUMPY
    if _is_instance(given, "cupy", "ndarray"):
        return _cupy_space(given.device.id)
    if is_tensor(given):
        return _torch_space(given.device)
    if _is_instance(given, "cupyx.scipy.sparse.linalg", "LinearOperator"):
        return _cupy_space(sys.modules["cupy"].cuda.Device().id)
    return NUMPY
