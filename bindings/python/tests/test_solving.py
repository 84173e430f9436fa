"""Right-hand sides, guesses, options and verdicts."""

import pickle
import tracemalloc

import numpy as np
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg as sla
from systems import assert_solves, laplacian, rhs, truss, unsymmetric

import weft

A = unsymmetric()
B = rhs(A)


@pytest.fixture
def solver(kind):
    return weft.Solver(kind.sparse(A))


def test_the_result():
    a = laplacian()
    solver = weft.Solver(a, ksp="cg", pc="ic", rtol=1e-4, max_it=None)
    x = solver.solve(B)
    result = solver.result
    assert (result.converged, result.reason, result.ksp, result.pc) == (
        True,
        "converged",
        "cg",
        "ic",
    )
    assert 0 < result.iterations < 20
    assert result.residual == pytest.approx(np.linalg.norm(B - a @ x) / np.linalg.norm(B))


def test_the_result_keeps_the_choices():
    solver = weft.Solver(A)
    solver.solve(rhs(A, 2))
    solver.set_options(ksp="gmres")
    first, last = solver.results
    assert first.choices is None
    assert "not Hermitian" in last.choices
    assert last.choices.endswith(f"{last.ksp}+{last.pc}: converged after {last.iterations}")


@pytest.mark.parametrize("dtype", "fF")
def test_the_default_tolerance_suits_single_precision(dtype):
    a = laplacian(20).astype(dtype)
    b = rhs(a, dtype=dtype)
    x = weft.solve(a, b)
    assert x.dtype == dtype
    assert_solves(a, x, b, 1.1e-4)
    solver = weft.Solver(a, rtol=1e-8, pc="ic")
    with pytest.raises(weft.ConvergenceError, match="stagnated"):
        solver.solve(b)
    solver.set_options(rtol="auto")
    assert_solves(a, solver.solve(b), b, 1.1e-4)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("columns", [0, 1, 3])
def test_several_right_hand_sides(kind, solver, order, columns):
    b = np.array(rhs(A, columns), order=order)
    assert_solves(A, kind.host(solver.solve(kind.dense(b))), b)
    assert [result.converged for result in solver.results] == [True] * columns


def test_a_guess_is_used_and_left_as_it_was(kind, solver):
    exact = np.linalg.solve(A.toarray(), B)
    solver.solve(kind.dense(B), kind.dense(exact))
    assert solver.result.iterations == 0
    guess = kind.dense(2 * exact)
    assert_solves(A, kind.host(solver.solve(kind.dense(B), guess)), B)
    np.testing.assert_array_equal(kind.host(guess), 2 * exact)


@pytest.mark.parametrize(
    "make_out",
    [
        lambda kind, b: kind.dense(B * np.nan),
        lambda kind, b: kind.dense(np.append(B, 0))[1:],
        lambda kind, b: kind.dense(np.repeat(B, 2))[::2],
        lambda kind, b: b,
    ],
    ids=["plain", "offset", "strided", "b"],
)
def test_out(kind, solver, make_out):
    b = kind.dense(B)
    out = make_out(kind, b)
    assert solver.solve(b, out=out) is out
    assert_solves(A, kind.host(out), B)
    solver.solve(kind.dense(B), out, out=out)
    assert solver.result.iterations == 0


def test_out_may_overlap_b(kind, solver):
    both = kind.dense(np.append(B, 0))
    assert_solves(A, kind.host(solver.solve(both[:-1], out=both[1:])), B)


@pytest.mark.parametrize("order", "CF")
def test_out_of_several_columns(kind, solver, order):
    b = rhs(A, 3)
    out = kind.dense(np.ones(b.shape, order=order))
    solver.solve(kind.dense(b), out=out)
    assert_solves(A, kind.host(out), b)


def test_a_time_step_copies_no_array():
    a = sp.identity(50_000, format="csr")
    b, x = rhs(a), np.zeros(a.shape[0])
    tracemalloc.start()
    solver = weft.Solver(a)
    solver.set_values(a)
    solver.solve(b, x, out=x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < a.indices.nbytes / 2
    assert_solves(a, x, b)


def test_failing_to_converge_raises(kind, solver):
    solver.set_options(max_it=2)
    b = np.column_stack([0 * B, B])
    with pytest.raises(weft.ConvergenceError, match=r"column 1.*iteration-limit.*max-it") as caught:
        solver.solve(kind.dense(b))
    error = caught.value
    assert [result.converged for result in error.results] == [True, False]
    assert_solves(A, kind.host(error.x), b, error.result.residual)


def test_failing_to_converge_may_be_accepted():
    solver = weft.Solver(A, max_it=2)
    x = solver.solve(B, check=False)
    assert solver.result.reason == "iteration-limit"
    assert_solves(A, x, B, solver.result.residual)


def test_the_error_crosses_processes():
    with pytest.raises(weft.ConvergenceError) as caught:
        weft.solve(A, B, max_it=2)
    assert pickle.loads(pickle.dumps(caught.value)).result == caught.value.result


def test_options_change_between_solves():
    solver = weft.Solver(A, rtol=1e-2)
    solver.solve(B)
    assert solver.result.residual > 1e-6
    solver.set_options(rtol=np.float64(1e-12))
    assert_solves(A, solver.solve(B), B, 1e-12)
    solver.set_options(ksp="gmres", pc="ilu", matching=False)
    solver.solve(B)
    assert (solver.result.ksp, solver.result.pc) == ("gmres", "ilu")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"maxiter": 5}, "max-it"),
        ({"ksp": "lu"}, "gmres"),
        ({"rtol": -1}, "rtol"),
        ({"ksp": "cg pc=none"}, "white space"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(weft.BadArgumentError, match=message):
        weft.solve(A, B, **options)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"b": B[1:]}, ValueError, r"shape \(35,\)"),
        ({"b": 1.0}, ValueError, r"shape \(\)"),
        ({"b": B * 1j}, TypeError, "complex dtype"),
        ({"b": B * np.nan}, ValueError, "finite"),
        ({"b": B.astype(str)}, TypeError, "numbers"),
        ({"b": A}, TypeError, "dense"),
        ({"b": np.ma.masked_less(B, 5)}, TypeError, "masked"),
        ({"b": B, "x0": B[:, None]}, ValueError, "x0 has"),
        ({"b": B, "x0": B * 1j}, TypeError, "complex dtype"),
        ({"b": B, "out": B.astype("f")}, TypeError, "array of float64"),
        ({"b": B, "out": list(B)}, TypeError, "array of float64"),
        ({"b": B, "out": np.broadcast_to(B, B.shape)}, ValueError, "read-only"),
    ],
)
def test_bad_vectors(arguments, error, message):
    solver = weft.Solver(A)
    with pytest.raises(error, match=message):
        solver.solve(**arguments)
    assert_solves(A, solver.solve(B), B)


def test_a_null_space(kind):
    one = laplacian(4)
    one.setdiag(one.diagonal() - one @ np.ones(16))
    a = sp.csr_array(sp.block_diag([one, one]))
    halves = np.repeat(np.eye(2), 16, axis=0)
    b = rhs(a)
    expected = np.linalg.pinv(a.toarray(), 1e-10) @ b
    for basis in kind.dense(halves), ["constant", kind.dense(halves[:, 0])]:
        x = weft.solve(kind.sparse(a), kind.dense(b), null_space=basis)
        np.testing.assert_allclose(kind.host(x), expected, atol=1e-6)


def test_an_operator_may_change_its_left_null_space():
    a = laplacian()
    a.setdiag(a.diagonal() - a @ np.ones(36))
    weight = np.ones(36)
    solver = weft.Solver(lambda v: weight * (a @ v), like=B, null_space="constant", ksp="gmres")
    for weight[:] in 1, B:
        b = weight * (a @ B)
        assert_solves(sp.diags(weight) @ a, solver.solve(b), b)


def test_a_null_space_is_removed():
    solver = weft.Solver(A, null_space="constant")
    solver.set_null_space(None)
    assert_solves(A, solver.solve(B), B)
    with pytest.raises(ValueError, match="constant"):
        solver.set_null_space("rigid")


def test_near_null_vectors_help_multigrid(kind):
    scale = np.random.default_rng(3).uniform(1, 10, 1600)
    a = sp.csr_array(sp.diags(scale) @ laplacian(40) @ sp.diags(scale))
    b = rhs(a)

    def iterations(a_or_function, **hints):
        solver = weft.Solver(a_or_function, like=b, pc="amg", **hints)
        assert_solves(a, solver.solve(b), b)
        return solver.result.iterations

    vector, limit = kind.dense(1 / scale), iterations(a) / 2
    assert iterations(a, near_null_space=vector) < limit
    assert iterations(lambda v: a @ v, pc_matrix=a, near_null_space=[vector]) < limit


def test_coordinates_help_multigrid(kind):
    a, position = truss()
    b = rhs(a)
    plain, told = (weft.Solver(a, pc="amg", coordinates=p) for p in (None, kind.dense(position)))
    for solver in plain, told:
        assert_solves(a, solver.solve(b), b)
    assert told.result.iterations < 0.7 * plain.result.iterations


@pytest.mark.parametrize(
    ("a", "hints", "message"),
    [
        (A, {"coordinates": np.ones((17, 2))}, r"shape \(17, 2\)"),
        (A, {"coordinates": np.ones((9, 4))}, "2 or 3"),
        (A, {"near_null_space": np.ones((36, 9))}, "0 to 8"),
        (A, {"near_null_space": B, "coordinates": np.ones((18, 2))}, "not both"),
        (sla.aslinearoperator(A), {"near_null_space": B}, "with a matrix"),
    ],
)
def test_bad_hints_for_multigrid(a, hints, message):
    with pytest.raises(weft.BadArgumentError, match=message):
        weft.Solver(a, **hints)


def test_preconditioning(kind):
    solver = weft.Solver(kind.sparse(A), pc="jacobi")
    r = rhs(A, 2)
    z = kind.host(solver.precondition(kind.dense(r)))
    np.testing.assert_allclose(z, r / A.diagonal()[:, None])


def test_a_preconditioner_for_scipy():
    a = laplacian(20)
    b = rhs(a)
    steps = {}
    for pc in "none", "ic":
        steps[pc] = []
        x, info = sla.cg(a, b, M=weft.preconditioner(a, pc=pc), callback=steps[pc].append)
        assert info == 0
        assert_solves(a, x, b, 1e-5)
    assert len(steps["ic"]) < 0.7 * len(steps["none"])


def test_a_preconditioner_follows_new_values():
    solver = weft.Solver(A, pc="jacobi")
    inverse = solver.as_preconditioner()
    solver.set_values(2 * A.data)
    solver.refresh()
    np.testing.assert_allclose(inverse @ np.eye(36), np.diag(0.5 / A.diagonal()))
