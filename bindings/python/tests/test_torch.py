"""What is PyTorch's alone."""

import numpy as np
import pytest
from systems import assert_solves, laplacian, rhs, unsymmetric

import weft

anywhere = pytest.mark.parametrize("kind", ["torch_cpu", "torch_gpu"], indirect=True)
on_gpu = pytest.mark.parametrize("kind", ["torch_gpu"], indirect=True)

A = unsymmetric()
B = rhs(A)


@anywhere
def test_gradients_are_not_lost_in_silence(kind):
    a, b = kind.sparse(A), kind.dense(B)
    tracked_a, tracked_b = a.clone().requires_grad_(), b.clone().requires_grad_()
    for system in (tracked_a, b), (a, tracked_b):
        with pytest.raises(ValueError, match="no gradients"):
            weft.solve(*system)
        with kind.library.no_grad():
            assert_solves(A, kind.host(weft.solve(*system)), B)


@anywhere
def test_autograd_learns_of_a_solve_in_place(kind):
    x = kind.dense(B)
    loss = (x * kind.dense(B).requires_grad_()).sum()
    weft.Solver(kind.sparse(A)).solve(kind.dense(B), x, out=x)
    with pytest.raises(RuntimeError, match="inplace operation"):
        loss.backward()


@anywhere
def test_lazy_conjugates_and_signs(kind):
    b = rhs(A, dtype=complex)
    lazy = kind.dense(b).conj()
    assert_solves(A, kind.host(weft.solve(kind.sparse(A), lazy)), b.conj())
    assert_solves(A, kind.host(weft.solve(kind.sparse(A), lazy.imag)), -b.imag)


@anywhere
def test_other_types_are_converted(kind):
    torch = kind.library
    a, b = kind.sparse(A).float(), kind.dense(B.round())
    for given, expected in (torch.bfloat16, "float32"), (torch.int16, "float64"):
        x = kind.host(weft.solve(a, b.to(given), rtol=1e-5))
        assert x.dtype == expected
        assert_solves(A, x, B.round(), 2e-5)


@anywhere
def test_transposes(kind):
    for a in A, A.tobsr((2, 2)), A.tocoo():
        assert_solves(A.T, kind.host(weft.solve(kind.sparse(a).t(), kind.dense(B))), B)


@anywhere
def test_bad_tensors(kind):
    dense, b = kind.dense(A.toarray()), kind.dense(B)
    with pytest.raises(ValueError, match="dense dimensions"):
        weft.solve(dense.to_sparse(1), b)
    with pytest.raises(ValueError, match="two dimensions"):
        weft.solve(dense[None].to_sparse_csr(), b)
    with pytest.raises(TypeError, match="dense"):
        weft.solve(dense, b.to_sparse())
    with pytest.raises(TypeError, match="meta"):
        weft.solve(dense, b.to("meta"))


@on_gpu
def test_work_follows_the_current_stream(kind):
    torch = kind.library
    a, b = kind.sparse(A), kind.dense(B)
    solver = weft.Solver(a, pc="jacobi")
    # A first use loads or allocates, which would wait for the stream.
    late_b, late_values = b.clone(), a.values().clone()
    x, z = solver.solve(b), solver.precondition(b)
    solver.set_values(late_values)

    def write_late(target, source, factor):
        torch.cuda._sleep(100_000_000)
        torch.mul(source, factor, out=target)

    write_late(late_b, b, 1.0)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        write_late(late_values, a.values(), 2.0)
        solver.set_values(late_values)
        write_late(late_b, b, 3.0)
        solver.solve(late_b, x, out=x)
        write_late(late_b, b, 4.0)
        solver.precondition(late_b, out=z)
        z *= 2.0
    torch.cuda.synchronize()
    assert_solves(2 * A, kind.host(x), 3 * B)
    np.testing.assert_allclose(kind.host(z), 4 * B / A.diagonal())


@on_gpu
def test_a_time_step_copies_no_array(kind):
    cuda = kind.library.cuda
    host = laplacian(100)
    a, b, x = kind.sparse(host), kind.dense(rhs(host)), kind.dense(0 * rhs(host))
    cuda.reset_peak_memory_stats()
    before = cuda.memory_allocated()
    solver = weft.Solver(a)
    solver.set_values(a.values())
    solver.solve(b, x, out=x)
    assert cuda.max_memory_allocated() == before
    assert_solves(host, kind.host(x), rhs(host))
