"""Times solves through Python and through C, in turns, on the same context, solver and arrays.

    WEFT_LIBRARY=build/lib/libweft.so PYTHONPATH=bindings/python python bench/python/overhead.py

It needs the target weft-bench-python. The exit status is 1 if a target is missed.
"""

import argparse
import ctypes
import os
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np

import weft
from weft import _abi

ALLOWED_PART = 0.05
ALLOWED_SECONDS = 100e-6
LEAST_TURNS = 11


def load_c() -> ctypes.CDLL:
    c = ctypes.CDLL(str(Path(os.environ["WEFT_LIBRARY"]).with_name("libweft-bench-python.so")))
    address = ctypes.c_void_p
    c.time_solve.argtypes = [address, ctypes.c_int64, address, address]
    c.time_set_up_and_solve.argtypes = [address, ctypes.POINTER(_abi.Arrays), address, address]
    c.time_solve.restype = c.time_set_up_and_solve.restype = ctypes.c_double
    return c


def compare(
    title: str, in_c: Callable[[], float], in_python: Callable[[], object], seconds: float
) -> bool:
    in_c()
    in_python()
    turns: list[tuple[float, float]] = []
    end = perf_counter() + seconds
    while len(turns) < LEAST_TURNS or perf_counter() < end:
        of_c = in_c()
        began = perf_counter()
        in_python()
        turns.append((of_c, perf_counter() - began))
    base = median(of_c for of_c, _ in turns)
    extra = median(of_python - of_c for of_c, of_python in turns)
    is_met = extra <= max(ALLOWED_PART * base, ALLOWED_SECONDS)
    print(
        f"{title:36} {1e6 * base:11.0f} {1e6 * extra:+11.0f} {extra / base:+8.1%} {len(turns):6}",
        "met" if is_met else "MISSED",
        flush=True,
    )
    return is_met


def measure(c: ctypes.CDLL, name: str, seconds: float) -> list[bool]:
    a = weft.read_matrix(name)
    rows = a.shape[0]
    b, x = a @ np.ones(rows), np.zeros(rows)
    vectors = b.ctypes.data, x.ctypes.data
    csr = _abi.Arrays(rows, rows, a.nnz, *(y.ctypes.data for y in (a.indptr, a.indices, a.data)))
    csr.index_type = _abi.IndexType.INT64 if a.indices.itemsize == 8 else _abi.IndexType.INT32
    solver = weft.Solver(a)
    handle, context = solver._handle.address, solver.context._session.context
    return [
        compare(
            f"{name} Solver.solve",
            lambda: c.time_solve(handle, rows, *vectors),
            lambda: solver.solve(b),
            seconds,
        ),
        compare(
            f"{name} weft.solve",
            lambda: c.time_set_up_and_solve(context, csr, *vectors),
            lambda: weft.solve(a, b),
            seconds,
        ),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description="Times solves through Python and through C.")
    parser.add_argument("matrices", nargs="*", default=["gallery:poisson:8", "gallery:poisson:80"])
    parser.add_argument("--seconds", type=float, default=4, help="for each comparison")
    arguments = parser.parse_args()
    info = weft.default_context().info
    print(f"{info.device_name}, {info.lanes} lanes; medians")
    print(f"{'':36} {'C, us':>11} {'Python, us':>11} {'':8} {'turns':>6}")
    c = load_c()
    met = [each for name in arguments.matrices for each in measure(c, name, arguments.seconds)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
