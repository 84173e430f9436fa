"""Times weft.solve, set-up included, beside CuPy's cg, with the system in GPU memory.

    WEFT_LIBRARY=build/lib/libweft.so PYTHONPATH=bindings/python python bench/python/against_cupy.py

Both start from zero, and stop at a relative residual of 1e-8. CuPy gets the faster of Jacobi and no
preconditioner. The exit status is 1 if Weft's defaults miss the target on a system.
"""

import argparse
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import Any

import cupy
import cupyx.scipy.sparse as sparse
import cupyx.scipy.sparse.linalg as linalg

import weft

RTOL = 1e-8
TARGET = 3
SYSTEMS = ["gallery:poisson:160", "gallery:reservoir:48", "gallery:reservoir:128"]


@dataclass
class Timing:
    seconds: float  # infinite if it did not converge
    iterations: int


def with_weft(a: Any, b: Any, **options: Any) -> tuple[Any, int]:
    with weft.Solver(a, rtol=RTOL, **options) as solver:
        return solver.solve(b), solver.result.iterations


def with_cupy(a: Any, b: Any, has_jacobi: bool, limit: int) -> tuple[Any, int]:
    inverse = None
    if has_jacobi:
        scale = partial(cupy.multiply, 1 / a.diagonal())
        inverse = linalg.LinearOperator(a.shape, matvec=scale, dtype=a.dtype)
    steps: list[None] = []
    x, _ = linalg.cg(
        a, b, rtol=RTOL, maxiter=limit, M=inverse, callback=lambda _: steps.append(None)
    )
    return x, len(steps)


def time(title: str, a: Any, b: Any, solve: Callable[[Any, Any], tuple[Any, int]]) -> Timing:
    """The second of two runs, as the first compiles kernels and fills memory pools."""
    for _ in range(2):
        cupy.cuda.Device().synchronize()
        began = perf_counter()
        x, iterations = solve(a, b)
        cupy.cuda.Device().synchronize()
        seconds = perf_counter() - began
    residual = float(cupy.linalg.norm(b - a @ x) / cupy.linalg.norm(b))
    print(
        f"  {title:16} {1e3 * seconds:9.1f} ms {iterations:6} iterations {residual:9.1e}",
        flush=True,
    )
    # CuPy stops on a recurrence, which drifts a little from the true residual.
    return Timing(seconds if residual <= 1.05 * RTOL else math.inf, iterations)


def compare(name: str) -> bool:
    host = weft.read_matrix(name, context=weft.default_context(cupy.cuda.Device().id))
    arrays = host.data, host.indices.astype("int32"), host.indptr.astype("int32")
    a = sparse.csr_matrix(tuple(map(cupy.asarray, arrays)), shape=host.shape)
    b = a @ cupy.ones(a.shape[0])
    print(f"{name}: {a.shape[0]} rows", flush=True)
    ours = time("Weft", a, b, with_weft)
    double = time("Weft in double", a, b, partial(with_weft, precision="double"))
    jacobi = time("CuPy, Jacobi", a, b, partial(with_cupy, has_jacobi=True, limit=20_000))
    # With more iterations than this, it would be the slower of the two.
    limit = 3 * jacobi.iterations // 2
    plain = time("CuPy", a, b, partial(with_cupy, has_jacobi=False, limit=limit))
    theirs = min(jacobi.seconds, plain.seconds)
    is_met = TARGET <= theirs / ours.seconds < math.inf
    print(
        f"  {theirs / ours.seconds:.2f} times as fast, {theirs / double.seconds:.2f} in double:",
        "met" if is_met else "MISSED",
        flush=True,
    )
    return is_met


def main() -> int:
    parser = argparse.ArgumentParser(description="Times Weft beside CuPy's cg.")
    parser.add_argument("matrices", nargs="*", default=SYSTEMS)
    met = [compare(name) for name in parser.parse_args().matrices]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
