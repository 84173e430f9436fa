"""Times each operation through Python and through C, in turns, on the same context and arrays.

    WEFT_LIBRARY=build/lib/libweft.so PYTHONPATH=bindings/python python bench/python/overhead.py

It needs the targets weft-bench-python and bin/weft. C gets CSC as COO, columns in Fortran order,
and never a callback. A solve is 10 GMRES steps without a preconditioner, which any matrix allows.
The exit status is 1 if a solve costs more than 5% and 100 us more than in C.
"""

import argparse
import ctypes
import math
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from time import perf_counter
from typing import Any

import weft
from weft import _abi
from weft._arrays import INDEX_TYPES, TYPES, DType, space_of
from weft._entries import entries_of
from weft._library import encode_options, lib

ALLOWED_PART, ALLOWED_SECONDS = 0.05, 100e-6
LEAST_TURNS, LEAST_SECONDS = 2, 0.1
COLUMNS = 4
OPTIONS: dict[str, Any] = {"ksp": "gmres", "pc": "none", "max_it": 10, "guess": "zero"}
LIBRARY = Path(os.environ["WEFT_LIBRARY"])

Work = Callable[[], object]
Contest = tuple[str, Work, Work]  # its title, and the work in C and in Python

c = ctypes.CDLL(str(LIBRARY.with_name("libweft-bench-python.so")))
c.set_up.argtypes = [ctypes.c_void_p] * 6


def least_times(*sides: Work) -> list[float]:
    least = [math.inf for _ in sides]
    turns, end = 0, perf_counter() + LEAST_SECONDS
    while turns < LEAST_TURNS or perf_counter() < end:
        for side, work in enumerate(sides):
            began = perf_counter()
            work()
            least[side] = min(least[side], perf_counter() - began)
        turns += 1
    return least


def contests_of_form(a: Any, b: Any) -> Iterator[Contest]:
    name, entries, x = a.format.upper(), entries_of(a), b.copy()
    space = entries.space
    arrays = _abi.Arrays(
        *a.shape,
        a.nnz,
        *map(space.address, (entries.row, entries.column, entries.value)),
        type=TYPES[a.dtype],
        index_type=INDEX_TYPES[entries.row.dtype],
        memory=space.memory,
    )
    solver = weft.Solver(a, **OPTIONS)
    assert solver._matrix
    create = getattr(lib, f"weft_matrix_create_{entries.format}")
    context, words = solver.context._session.context, encode_options(OPTIONS)
    set_up = partial(c.set_up, create, context, ctypes.byref(arrays), words)
    set_values = partial(
        lib.weft_matrix_set_values, solver._matrix.handle.address, arrays.value, space.memory
    )
    yield f"{name}: set up", partial(set_up, None, None), partial(weft.Solver, a, **OPTIONS)
    yield f"{name}: new matrix", set_values, partial(solver.set_values, a.copy())
    if name == "CSR":
        yield f"{name}: new values", set_values, partial(solver.set_values, a.data)
        yield (
            f"{name}: set up and solve",
            partial(set_up, space.address(b), space.address(x)),
            lambda: weft.Solver(a, **OPTIONS).solve(b, check=False),
        )


def contests_of_vectors(a: Any, b: Any) -> Iterator[Contest]:
    solver = weft.Solver(a, **OPTIONS)
    space, handle = space_of(b), solver._handle.address
    by_rows = space.library.stack([b] * COLUMNS, axis=1)
    by_columns, x = by_rows.copy("F"), by_rows.copy("F")
    arrays = space.address(by_columns), space.address(x)
    results = (_abi.Result * COLUMNS)()
    solve = partial(solver.solve, check=False)

    def in_c(count: int) -> Work:
        arguments = handle, count, *arrays, 0, space.memory, results
        return partial(lib.weft_solver_solve_arrays, *arguments)

    yield "solve", in_c(1), partial(solve, b)
    yield f"solve {COLUMNS}, Fortran order", in_c(COLUMNS), partial(solve, by_columns)
    yield f"solve {COLUMNS}, C order", in_c(COLUMNS), partial(solve, by_rows)
    others = {
        "a monitor": weft.Solver(a, monitor=lambda _: None, **OPTIONS),
        "A as a function": weft.Solver(a.dot, like=b, **OPTIONS),
    }
    for name, other in others.items():
        yield f"solve with {name}", in_c(1), partial(other.solve, b, check=False)
    precondition = partial(lib.weft_solver_precondition_arrays, handle, *arrays, space.memory)
    yield "precondition", precondition, partial(solver.precondition, b)


def contests_in(dtype: DType, a: Any) -> Iterator[Contest]:
    a = a.astype(dtype)
    b = (space_of(a.data).library.arange(a.shape[0]) * 7919 % 101 / 50 - 0.9).astype(dtype)
    for form in a, a.tocoo(), a.tocsc():
        yield from contests_of_form(form, b)
    yield from contests_of_vectors(a, b)


def contests_of_start(name: str) -> Iterator[Contest]:
    def run(*command: object) -> Work:
        words = list(map(str, command))
        return partial(subprocess.run, words, check=True, stdout=subprocess.DEVNULL)

    context, tiny = weft.default_context()._session.context, "gallery:poisson:2"
    yield (
        "read the matrix",
        partial(c.read_matrix, context, os.fsencode(name)),
        partial(weft.read_matrix, name),
    )
    in_c = run(LIBRARY.parents[1] / "bin/weft", "solve", tiny)
    yield "start, import numpy", in_c, run(sys.executable, "-c", "import numpy")
    yield "start, import weft", in_c, run(sys.executable, "-c", "import weft")
    yield (
        "start, solve 1 x 1",
        in_c,
        run(sys.executable, "-c", "import weft; weft.solve([[2]], [1])"),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description="Times operations through Python and through C.")
    parser.add_argument("matrix", nargs="?", default="gallery:poisson:8", help="a real square one")
    parser.add_argument("--cupy", action="store_true", help="with all arrays in GPU memory")
    arguments = parser.parse_args()
    a = weft.read_matrix(arguments.matrix)
    if arguments.cupy:
        a = import_module("cupyx.scipy.sparse").csr_matrix(a)

    table: dict[str, list[list[float]]] = {}
    for contests in (
        *(contests_in(dtype, a) for dtype in TYPES),
        contests_of_start(arguments.matrix),
    ):
        for title, in_c, in_python in contests:
            table.setdefault(title, []).append(least_times(in_c, in_python))

    info = weft.default_context().info
    print(f"{arguments.matrix} on {info.device_name}, {info.lanes} lanes: ms in C and in Python")
    print(f"{'':26}", *(f"{dtype!s:>18}" for dtype in TYPES))
    for title, row in table.items():
        print(f"{title:26}", *(f"{1e3 * of_c:9.3f} {1e3 * ours:8.3f}" for of_c, ours in row))
    return any(
        ours - of_c > max(ALLOWED_PART * of_c, ALLOWED_SECONDS) for of_c, ours in table["solve"]
    )


if __name__ == "__main__":
    sys.exit(main())
