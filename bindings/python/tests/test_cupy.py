"""What is CuPy's alone."""

import numpy as np
import pytest
from systems import assert_solves, laplacian, rhs, unsymmetric

import weft

pytestmark = pytest.mark.parametrize("kind", ["cupy"], indirect=True)

A = unsymmetric()
B = rhs(A)


def test_work_follows_the_current_stream(kind):
    cupy = kind.library
    dawdle = cupy.RawKernel(
        'extern "C" __global__ void dawdle() {'
        "    for (long long began = clock64(); clock64() - began < 100000000;) {}"
        "}",
        "dawdle",
    )
    a, b = kind.sparse(A), kind.dense(B)
    solver = weft.Solver(a, pc="jacobi")
    # A first use compiles or allocates, which would wait for the stream.
    late_b, late_values, x, z = b.copy(), a.data.copy(), solver.solve(b), solver.precondition(b)
    solver.set_values(late_values)

    def write_late(target, source, factor):
        dawdle((1,), (1,), ())
        cupy.multiply(source, factor, out=target)

    write_late(late_b, b, 1.0)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        write_late(late_values, a.data, 2.0)
        solver.set_values(late_values)
        write_late(late_b, b, 3.0)
        solver.solve(late_b, x, out=x)
        write_late(late_b, b, 4.0)
        solver.precondition(late_b, out=z)
        cupy.multiply(z, 2.0, out=z)
        stream.synchronize()
    assert_solves(2 * A, x.get(), 3 * B)
    np.testing.assert_allclose(z.get(), 4 * B / A.diagonal())


def test_a_time_step_copies_no_array(kind):
    host = laplacian(100)
    a, b, x = kind.sparse(host), kind.dense(rhs(host)), kind.dense(0 * rhs(host))
    pool = kind.library.cuda.MemoryPool()
    with kind.library.cuda.using_allocator(pool.malloc):
        solver = weft.Solver(a)
        solver.solve(b, x, out=x)
        copied = solver.context.info.copied_bytes
        solver.set_values(a.data)
        solver.solve(b, x, out=x)
    assert pool.total_bytes() <= b.nbytes / 4
    assert solver.context.info.copied_bytes == copied
    assert_solves(host, x.get(), rhs(host))


def test_linear_operators(kind):
    import cupyx.scipy.sparse.linalg as linalg

    host = laplacian()
    a, b = kind.sparse(host), kind.dense(B)
    assert_solves(host, kind.host(weft.Solver(linalg.aslinearoperator(a)).solve(b)), B)
    x, info = linalg.cg(a, b, M=weft.preconditioner(a, pc="ic"))
    assert info == 0
    assert_solves(host, x.get(), B, 1e-5)


def test_host_and_device_data_mix(kind):
    assert_solves(A, kind.host(weft.solve(A, kind.dense(B))), B)
    assert_solves(A, weft.solve(kind.sparse(A), B), B)
    with pytest.raises(TypeError, match="b is cupy data on GPU 0, but x0 is numpy"):
        weft.solve(A, kind.dense(B), B)


def test_a_context_on_the_cpu_refuses_device_data(kind):
    with weft.Context(device="cpu", workers=1) as context:
        with pytest.raises(ValueError, match="cannot take cupy data"):
            weft.solve(kind.sparse(A), B, context=context)
        with pytest.raises(ValueError, match="cannot take cupy data"):
            weft.solve(A, kind.dense(B), context=context)
