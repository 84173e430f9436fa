"""The caller's vectors, laid out as the library takes them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_void_p
from dataclasses import dataclass
from typing import Any

from ._arrays import NUMPY, TYPES, Array, DType, Space, space_of
from ._errors import BadArgumentError
from ._library import lib
from ._session import Handle, Session


def _transposed(array: Array) -> Array:
    """The library wants each column in one piece."""
    return array.T if array.ndim == 2 else array


@dataclass(slots=True)
class Vectors:
    """The vectors of one system: `size` values of `dtype` on this rank."""

    session: Session
    size: int
    dtype: DType

    def accept(self, given: Any, name: str) -> tuple[Space, Array]:
        """One vector, or several as columns."""
        space = space_of(given)
        self.session.check_reach(space)
        array = space.accept(given)
        if array.ndim not in (1, 2) or array.shape[0] != self.size:
            raise BadArgumentError(
                f"{name} has the shape {tuple(array.shape)}, not ({self.size},) or ({self.size}, k)"
            )
        return space, array

    def split(self, given: Any, name: str) -> list[Array]:
        space, array = self.accept(given, name)
        with space.device():
            plain = space.plain(_transposed(array), self.dtype)
        return list(plain) if plain.ndim == 2 else [plain]

    def create(self) -> Handle:
        arguments = (self.session.context, TYPES[self.dtype], self.size)
        return Handle(self.session, lib.weft_vector_destroy, lib.weft_vector_create, *arguments)

    @contextmanager
    def copies(self, arrays: list[Array], name: str) -> Iterator[Any]:
        """Collective. Gives a C array with a weft_vector for each column of the arrays."""
        team = self.session.team
        with team:
            columns = [column for each in arrays for column in self.split(each, name)]
        team.check_same("the number of vectors", len(columns))
        vectors = [self.create() for _ in columns]
        with team:
            for vector, column in zip(vectors, columns, strict=True):
                self.set(vector.address, column)
        yield (c_void_p * len(vectors))(*(vector.address for vector in vectors))

    def get(self, vector: int, space: Space) -> Array:
        with self.session.following(space):
            array = space.zeros((self.size,), self.dtype)
            lib.weft_vector_get(vector, space.address(array), space.memory)
        return array

    def set(self, vector: int, plain: Array) -> None:
        space = space_of(plain)
        with self.session.following(space):
            lib.weft_vector_set(vector, space.address(plain), space.memory)


class Operands:
    """The input and the output of a call: the caller's own arrays where they will do."""

    def __init__(self, vectors: Vectors, name: str, given: Any, guess: Any, out: Any) -> None:
        space, array = vectors.accept(given, name)
        self.space = space
        self.count: int = array.shape[1] if array.ndim == 2 else 1
        self.stride = vectors.size * vectors.dtype.itemsize
        self._shape = array.shape
        self._dtype = vectors.dtype
        self._out = out
        starts_from_out = guess is out is not None
        guess = None if guess is None else self._accept_alike(guess, "x0", name)
        target = None if out is None else self._accept_out(out, name)

        with space.device():
            self._input = space.plain(_transposed(array), vectors.dtype)
            self.input = space.address(self._input)
            self._copy_to = None
            if target is not None and self._can_write_in_place(target):
                self._output = target
                if starts_from_out:
                    space.announce_write(target)
                else:
                    target[...] = 0 if guess is None else space.plain(guess, vectors.dtype)
            else:
                self._copy_to = target
                self._output = self._new_output(guess)
            self.output = space.address(self._output)

    def _accept_alike(self, given: Any, name: str, other: str) -> Array:
        if space_of(given) is not self.space:
            raise TypeError(f"{other} is {self.space}, but {name} is {space_of(given)}")
        array = self.space.accept(given)
        if array.shape != self._shape:
            raise BadArgumentError(
                f"{other} has the shape {tuple(self._shape)}, but {name} has {tuple(array.shape)}"
            )
        return _transposed(array)

    def _accept_out(self, out: Any, other: str) -> Array:
        target = self._accept_alike(out, "out", other)
        if not hasattr(out, "dtype") or self.space.dtype(target) != self._dtype:
            raise TypeError(f"out must be an array of {self._dtype}")
        if self.space is NUMPY and not target.flags.writeable:
            raise BadArgumentError("out is read-only")
        return target

    def _can_write_in_place(self, target: Array) -> bool:
        is_apart = abs(self.space.address(target) - self.input) >= self.count * self.stride
        return is_apart and self.space.is_plain(target, self._dtype)

    def _new_output(self, guess: Array | None) -> Array:
        if guess is None:
            return self.space.zeros(self._input.shape, self._dtype)
        return self.space.copy(self.space.plain(guess, self._dtype), self._dtype)

    def finish(self) -> Array:
        """The output as the caller wants it."""
        if self._copy_to is not None:
            with self.space.device():
                self._copy_to[...] = self._output
        return _transposed(self._output) if self._out is None else self._out
