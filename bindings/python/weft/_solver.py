"""Solvers."""

from __future__ import annotations

from contextlib import nullcontext
from ctypes import c_char_p
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _abi
from ._arrays import TYPES, Array, DType, solver_dtype
from ._callbacks import Callbacks, ConvergenceTest, Monitor
from ._context import Context, default_context
from ._errors import BadArgumentError, ConvergenceError
from ._library import encode_options, lib
from ._maps import Map, map_of, map_of_matrix, map_of_vector
from ._matrix import Matrix
from ._result import Result, describe_failure, results_of
from ._session import Handle
from ._vectors import Operands, Vectors


def _choose_dtype(given: DTypeLike | None, maps: list[Map]) -> DType:
    if given is None:
        return solver_dtype(*(each.dtype for each in maps))
    if np.dtype(given) not in TYPES:
        raise TypeError(f"dtype must be one of {', '.join(map(str, TYPES))}")
    return np.dtype(given)


def _as_list(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [given]


def _split_basis(basis: Any) -> tuple[bool, list[Array]]:
    """Whether it has the constant vector, and its arrays."""
    parts = _as_list(basis)
    names = {part for part in parts if isinstance(part, str)}
    if names - {"constant"}:
        raise BadArgumentError('the only null space with a name is "constant"')
    return bool(names), [part for part in parts if not isinstance(part, str | None)]


class Solver:
    """A solver for A x = b that is set up once, and then solves any number of times.

    Args:
        a: A sparse or dense matrix of SciPy, NumPy, CuPy or PyTorch, a LinearOperator, or a
            function that returns A x. With several ranks, a matrix holds this rank's rows.
        like: A right-hand side. It may widen the solver's type, and gives a function its size and
            its kind of array.
        dtype: The type to solve in, in place of the data's.
        pc_matrix: The matrix that the option pc is built from, if that is not A.
        preconditioner: See `set_preconditioner`.
        null_space: See `set_null_space`.
        near_null_space: For multigrid, up to 8 vectors that A nearly annihilates: a vector,
            columns, or a list of these.
        coordinates: For elasticity, in their place: an array of shape (nodes, 2 or 3).
        monitor: See `set_monitor`.
        convergence_test: See `set_convergence_test`.
        context: In place of the default one for the data's device.
        **options: Weft's options, with "_" for "-": ksp="cg", pc="ilu", rtol=1e-6, max_it=500.
    """

    def __init__(
        self,
        a: Any,
        *,
        like: Array | None = None,
        dtype: DTypeLike | None = None,
        pc_matrix: Any = None,
        preconditioner: Any = None,
        null_space: Any = None,
        near_null_space: Any = None,
        coordinates: Array | None = None,
        monitor: Monitor | None = None,
        convergence_test: ConvergenceTest | None = None,
        context: Context | None = None,
        **options: object,
    ) -> None:
        with context._session.checking() if context else nullcontext():
            vector = None if like is None else map_of_vector(like)
            system = map_of(a, vector)
            source = None if pc_matrix is None else map_of_matrix(pc_matrix)
            maps = [each for each in (system, source, vector) if each]
            chosen = _choose_dtype(dtype, maps)
            words = encode_options(options)
        gpus = (each.space.gpu for each in maps if each.space.gpu is not None)
        self._context = context or default_context(next(gpus, None))
        self._session = self._context._session
        self._vectors = Vectors(self._session, system.rows, chosen)
        self._like = Map((vector or system).space, system.rows, chosen)
        self._callbacks = Callbacks(self._vectors)
        self._kept: dict[str, object] = {}  # the callbacks that the library points to
        self._results: Any = ()
        self._choices = b""
        with self._session:
            operator, self._matrix = self._operator_of(system, "the operator")
            self._pc_matrix = self._matrix_of(source)
            self._describe_unknowns(near_null_space, coordinates)
            self._set_up(operator, words)
        if preconditioner is not None:
            self.set_preconditioner(preconditioner)
        if null_space is not None:
            self.set_null_space(null_space)
        # Another rank may have a callback where this one has none.
        if monitor is not None or convergence_test is not None or self._session.ranks > 1:
            self.set_monitor(monitor)
            self.set_convergence_test(convergence_test)

    def _matrix_of(self, given: Map | None) -> Matrix | None:
        return Matrix(self._session, given.entries, self.dtype) if given and given.entries else None

    def _operator_of(self, given: Map, name: str) -> tuple[_abi.Operator, Matrix | None]:
        matrix = self._matrix_of(given)
        if matrix:
            return _abi.Operator(matrix=matrix.handle.address), matrix
        assert given.function
        callback = self._callbacks.operator(given.function, given.space, name)
        return _abi.Operator(callback=callback), None

    def _describe_unknowns(self, near_null_space: Any, coordinates: Array | None) -> None:
        given = (near_null_space is not None, coordinates is not None)
        self._session.team.check_same("near_null_space and coordinates", given)
        if not any(given):
            return
        source = self._pc_matrix or self._matrix
        if all(given) or source is None:
            raise BadArgumentError("give near_null_space or coordinates, not both, with a matrix")
        if coordinates is not None:
            source.set_coordinates(coordinates)
            return
        with self._vectors.copies(_as_list(near_null_space), "a near-null vector") as vectors:
            lib.weft_matrix_set_near_null_space(source.handle.address, 0, len(vectors), vectors)

    def _set_up(self, operator: _abi.Operator, options: bytes) -> None:
        self._kept["operator"] = operator
        sample = None if self._matrix else self._vectors.create()
        operator.input = sample.address if sample else None
        with self._callbacks:
            self._handle = Handle(
                self._session,
                lib.weft_solver_destroy,
                lib.weft_solver_create_operator,
                operator,
                self._pc_matrix.handle.address if self._pc_matrix else None,
                options,
            )

    @property
    def context(self) -> Context:
        return self._context

    @property
    def dtype(self) -> DType:
        return self._vectors.dtype

    @property
    def size(self) -> int:
        """The rows of the system on this rank."""
        return self._vectors.size

    @property
    def results(self) -> tuple[Result, ...]:
        """How the last solve ended, for each of its right-hand sides."""
        return results_of(self._results, self._choices)

    @property
    def result(self) -> Result:
        """How the last solve ended, if it had one right-hand side."""
        if len(self._results) != 1:
            raise BadArgumentError(
                f"there are {len(self._results)} results, not one: see `results`"
            )
        return self.results[0]

    def solve(
        self, b: Array, x0: Array | None = None, *, out: Array | None = None, check: bool = True
    ) -> Array:
        """Returns x, as an array like b: one vector, or several as columns.

        The solve starts from `x0`, or from zero. `out` gets x, and may be `x0` or `b`.

        Raises:
            ConvergenceError: Unless `check` is false; `result` must then be looked at.
        """
        session = self._session
        with session:
            with session.team:
                solver = self._handle.address
                data = Operands(self._vectors, "b", b, x0, out)
            space = self._callbacks.space_of_b = data.space
            results = (_abi.Result * data.count)()
            self._results = ()
            with session.team, session.following(space), self._callbacks:
                lib.weft_solver_solve_arrays(
                    solver, data.count, data.input, data.output, 0, space.memory, results
                )
            choices = c_char_p()
            lib.weft_solver_get_choices(solver, choices)
            text = choices.value or b""
            self._results, self._choices = results, text
        x = data.finish()
        if check and not all(result.converged for result in results):
            raise _convergence_error(x, list(results), text)
        return x

    def precondition(self, r: Array, *, out: Array | None = None) -> Array:
        """Returns M^-1 r for the solver's preconditioner M, and one vector or several columns."""
        session = self._session
        with session:
            with session.team:
                solver = self._handle.address
                data = Operands(self._vectors, "r", r, None, out)
            session.team.check_same("the number of vectors", data.count)
            with session.following(data.space), self._callbacks:
                for column in range(data.count):
                    offset = column * data.stride
                    lib.weft_solver_precondition_arrays(
                        solver, data.input + offset, data.output + offset, data.space.memory
                    )
        return data.finish()

    def as_preconditioner(self) -> Any:
        """M^-1 as a LinearOperator of SciPy, or of CuPy for its data. It follows new values."""
        is_cupy = self._like.space.library.__name__ == "cupy"
        linalg = import_module("cupyx.scipy.sparse.linalg" if is_cupy else "scipy.sparse.linalg")
        shape, apply = (self.size, self.size), self.precondition
        return linalg.LinearOperator(shape, matvec=apply, matmat=apply, dtype=self.dtype)

    def set_values(self, a: Any = None, *, pc_matrix: Any = None) -> None:
        """Gives A, or `pc_matrix`, new values on the same pattern.

        They come as a matrix, whose pattern is checked, or as an array in the order that `A.data`
        had when the solver was made.
        """
        with self._session:
            if self._callbacks.is_entered:
                raise BadArgumentError("the solver's own callback cannot give it new values")
            for name, matrix, given in (
                ("a", self._matrix, a),
                ("pc_matrix", self._pc_matrix, pc_matrix),
            ):
                if given is None:
                    continue
                if matrix is None:
                    raise BadArgumentError(f"the solver was not given a matrix as {name}")
                matrix.set_values(given)

    def set_options(self, **options: object) -> None:
        """Changes options. Tolerances, limits, `reuse` and `guess` need no new set-up."""
        with self._session:
            with self._session.team:
                words = encode_options(options)
            with self._callbacks:
                lib.weft_solver_set_options(self._handle.address, words)

    def refresh(self) -> None:
        """Recomputes the preconditioner now, as a solve does after `set_values`."""
        with self._session, self._callbacks:
            lib.weft_solver_refresh(self._handle.address)

    def set_preconditioner(self, inverse: Any) -> None:
        """Takes a matrix, a LinearOperator or a function as M^-1. None returns to the option pc."""
        with self._session:
            with self._session.team:
                given = None if inverse is None else map_of(inverse, self._like)
            operator = None
            if given:  # the library's solver keeps the matrix alive from here on
                operator, _matrix = self._operator_of(given, "the preconditioner")
            # A call that fails may leave the library with the old callback or with the new.
            self._kept["preconditioner"] = (self._kept.get("preconditioner"), operator)
            with self._callbacks:
                lib.weft_solver_set_preconditioner(self._handle.address, operator)
            self._kept["preconditioner"] = operator

    def set_null_space(self, basis: Any) -> None:
        """Names A's null space: "constant", a vector, columns, a list of these, or None."""
        with self._session:
            with self._session.team:
                has_constant, arrays = _split_basis(basis)
            with self._vectors.copies(arrays, "a vector of the null space") as vectors:
                lib.weft_solver_set_null_space(
                    self._handle.address, has_constant, len(vectors), vectors
                )

    def set_monitor(self, monitor: Monitor | None) -> None:
        """`monitor` gets the `Progress` of every iteration. None removes it."""
        with self._session:
            callback = self._callbacks.monitor(monitor)
            lib.weft_solver_set_monitor(self._handle.address, callback, None)
            self._kept["monitor"] = callback

    def set_convergence_test(self, test: ConvergenceTest | None) -> None:
        """`test` takes the place of rtol and atol. It returns a `Verdict`, or whether to accept."""
        with self._session:
            callback = self._callbacks.test(test)
            lib.weft_solver_set_convergence_test(self._handle.address, callback, None)
            self._kept["test"] = callback

    def close(self) -> None:
        """Frees the solver now, and not when it is collected."""
        with self._session:
            self._handle.close()
            for matrix in self._matrix, self._pc_matrix:
                if matrix:
                    matrix.handle.close()

    def __enter__(self) -> Solver:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _convergence_error(x: Array, raw: list[_abi.Result], choices: bytes) -> ConvergenceError:
    first = next(column for column, result in enumerate(raw) if not result.converged)
    subject = "the solve" if len(raw) == 1 else f"the solve for column {first}"
    error = ConvergenceError(f"{subject} did not converge: {describe_failure(raw[first])}")
    error.x = x
    error.results = results_of(raw, choices)
    error.result = error.results[first]
    return error


def solve(a: Any, b: Array, x0: Array | None = None, **arguments: Any) -> Array:
    """Returns the solution of A x = b as an array like b. Keywords are those of `Solver`.

    Raises:
        ConvergenceError: It holds the best iterate and the reason.
    """
    with Solver(a, like=b, **arguments) as solver:
        return solver.solve(b, x0)


def preconditioner(a: Any, **arguments: Any) -> Any:
    """Weft's preconditioner for A as a LinearOperator. Keywords are those of `Solver`."""
    return Solver(a, **arguments).as_preconditioner()
