"""Operators, preconditioners, monitors and tests written in Python."""

import functools
import os
import signal
import sys

import numpy as np
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg as sla
from systems import assert_solves, laplacian, rhs, unsymmetric

import weft

A = unsymmetric()
B = rhs(A)


def test_a_function_gets_arrays_like_b(kind):
    x = weft.solve(lambda v: kind.dense(A @ kind.host(v)), kind.dense(B))
    assert_solves(A, kind.host(x), B)


@pytest.mark.parametrize("dtype", [float, complex])
def test_a_linear_operator(dtype):
    a = unsymmetric(dtype)
    assert_solves(a, weft.Solver(sla.aslinearoperator(a)).solve(B), B)


def test_an_operator_with_a_matrix_to_precondition_it():
    a = laplacian()
    solver = weft.Solver(a.dot, like=B, pc_matrix=a, pc="ic")
    assert_solves(a, solver.solve(B), B)
    before = solver.precondition(B)
    solver.set_values(pc_matrix=4 * a)
    np.testing.assert_allclose(solver.precondition(B), before / 4)
    with pytest.raises(ValueError, match="not given a matrix"):
        solver.set_values(a)


@pytest.mark.parametrize("form", [sp.csr_array, sla.aslinearoperator, lambda inverse: inverse.dot])
def test_a_given_preconditioner(form):
    solver = weft.Solver(A, preconditioner=form(np.linalg.inv(A.toarray())))
    assert_solves(A, solver.solve(B), B)
    assert solver.result.iterations == 1
    solver.set_preconditioner(None)
    solver.solve(B)
    assert solver.result.iterations > 1


def test_a_solver_inside_a_solver():
    inner = weft.Solver(A, rtol=1e-3)
    outer = weft.Solver(A, ksp="fgmres", preconditioner=inner.solve)
    assert_solves(A, outer.solve(B), B)
    assert outer.result.iterations <= 3


@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (lambda v: v[1:], ValueError, "the result of the operator has the shape"),
        (lambda v: None, ValueError, "the result of the operator has the shape"),
        (lambda v: np.column_stack([v, v]), ValueError, "2 vectors for one"),
        (lambda v: v * 1j, TypeError, "complex dtype"),
    ],
)
def test_bad_functions(function, error, message):
    with pytest.raises(error, match=message):
        weft.solve(function, B)


def test_a_function_needs_a_vector():
    with pytest.raises(TypeError, match="like="):
        weft.Solver(A.dot)


def test_a_monitor(kind):
    heard = []
    solver = weft.Solver(kind.sparse(A), monitor=heard.append)
    solver.solve(kind.dense(B))
    assert [now.iteration for now in heard] == list(range(solver.result.iterations + 1))
    assert heard[0].residual_norm == pytest.approx(np.linalg.norm(B))
    assert heard[-1].residual_norm <= 1e-8 * heard[-1].b_norm
    heard.clear()
    solver.set_monitor(None)
    solver.solve(kind.dense(B))
    assert not heard


def test_a_convergence_test(kind):
    seen = []

    def is_small(now):
        seen.append(now)
        return abs(now.residual).sum() < 1e-3

    x = kind.host(weft.solve(kind.sparse(A), kind.dense(B), convergence_test=is_small))
    assert 1e-7 < abs(B - A @ x).sum() < 1e-3
    for now in seen:
        np.testing.assert_allclose(kind.host(now.residual), B - A @ kind.host(now.x), atol=1e-12)


def test_giving_up_is_not_converging():
    with pytest.raises(weft.ConvergenceError, match="stopped"):
        weft.solve(A, B, convergence_test=lambda now: weft.Verdict.GIVE_UP)


class Faulty:
    """Does what `function` does, after `fault()` on the third call since it was armed."""

    def __init__(self, function):
        self.function, self.fault, self.calls = function, None, 0

    def __call__(self, argument):
        self.calls += self.fault is not None
        if self.calls == 3:
            self.calls += 1
            self.fault()
        return self.function(argument)


@pytest.fixture(params=["a", "preconditioner", "monitor", "convergence_test"])
def faulty(request):
    functions = {
        "a": A.dot,
        "preconditioner": lambda r: r,
        "monitor": lambda now: None,
        "convergence_test": lambda now: now.residual_norm <= 1e-8 * now.b_norm,
    }
    made = Faulty(functions[request.param])
    made.solver = weft.Solver(**{"a": A, request.param: made}, like=B)
    return made


@pytest.mark.parametrize("error", [ZeroDivisionError("mine"), SystemExit(3)])
def test_an_exception_comes_back(faulty, error):
    def fault():
        raise error

    faulty.fault = fault
    with pytest.raises(type(error)) as caught:
        faulty.solver.solve(B, check=False)
    assert caught.value is error
    assert caught.traceback[-1].name == "fault"
    assert faulty.calls == 4, "it was called again"
    assert_solves(A, faulty.solver.solve(B), B)


def test_ctrl_c_on_the_way_into_a_callback_comes_back(faulty):
    def interrupt_on_entry(frame, event, argument):
        if event == "call" and frame.f_code.co_name == "call":
            sys.setprofile(None)
            os.kill(os.getpid(), signal.SIGINT)

    faulty.fault = functools.partial(sys.setprofile, interrupt_on_entry)
    with pytest.raises(KeyboardInterrupt):
        faulty.solver.solve(B)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert_solves(A, faulty.solver.solve(B), B)


def test_a_callback_cannot_use_its_own_solver(faulty):
    for call in (
        lambda: faulty.solver.solve(B),
        lambda: faulty.solver.set_monitor(None),
        lambda: faulty.solver.set_values(A),
    ):
        faulty.fault, faulty.calls = call, 0
        with pytest.raises(weft.BadArgumentError, match="own callback"):
            faulty.solver.solve(B)


def test_a_callback_may_close_its_own_solver(faulty):
    faulty.fault = faulty.solver.close
    assert_solves(A, faulty.solver.solve(B), B)
    with pytest.raises(ValueError, match="closed"):
        faulty.solver.solve(B)
