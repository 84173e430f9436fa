"""Closing and collecting in any order; threads, forks and the end of the interpreter."""

import gc
import itertools
import linecache
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from systems import assert_solves, laplacian, rhs, run_python, unsymmetric

import weft

A = unsymmetric()
B = rhs(A)


@pytest.fixture
def context():
    with weft.Context() as made:
        yield made


@pytest.mark.parametrize("order", list(itertools.permutations(["context", "solver", "inverse"])))
def test_objects_are_dropped_in_any_order(order):
    held = {"context": weft.Context()}
    held["solver"] = weft.Solver(A, context=held["context"], pc="jacobi")
    held["inverse"] = held["solver"].as_preconditioner()
    for name in order:
        del held[name]
        if "solver" in held:
            assert_solves(A, held["solver"].solve(B), B)
        if "inverse" in held:
            assert held["inverse"] @ B == pytest.approx(B / A.diagonal())


def test_a_dropped_solver_frees_its_memory_at_once(context):
    def use():
        solver = weft.Solver(A.dot, like=B, pc_matrix=A, monitor=id, context=context)
        solver.solve(B)
        return context.info.bytes

    use()
    gc.collect()
    before = context.info.bytes
    gc.disable()
    try:
        assert use() > before
        assert context.info.bytes == before
    finally:
        gc.enable()


def test_a_cycle_is_collected(context):
    weft.solve(A, B, context=context)
    before = context.info.bytes
    cycle = []
    cycle.append(weft.Solver(A, context=context, monitor=cycle.append))
    del cycle
    gc.collect()
    assert context.info.bytes == before


def test_a_solver_dropped_in_a_callback_waits_for_the_solve(context):
    solver = weft.Solver(A, context=context)
    solver.solve(B)
    before = context.info.bytes
    others = [weft.Solver(A, context=context)]
    during = []
    solver.set_monitor(lambda now: (others.clear(), during.append(context.info.bytes)))
    assert_solves(A, solver.solve(B), B)
    solver.set_monitor(None)
    assert min(during) > context.info.bytes >= before


def test_closing_a_context_closes_its_solvers(context):
    solver = weft.Solver(A, context=context, monitor=lambda now: context.close())
    assert_solves(A, solver.solve(B), B)
    for call in (
        lambda: solver.solve(B),
        lambda: solver.set_values(A),
        lambda: context.info,
        lambda: weft.Solver(A, context=context),
    ):
        with pytest.raises(ValueError, match="closed"):
            call()
    solver.close()


def test_a_closed_default_context_is_made_anew():
    first = weft.default_context()
    assert weft.Solver(A).context is first
    first.close()
    assert_solves(A, weft.solve(A, B), B)
    assert weft.default_context() is not first


def test_a_loop_holds_memory_flat(context):
    solver = weft.Solver(A, context=context)
    x = 0 * B
    held = []
    for step in range(50):
        solver.set_values((1 + step) * A.data)
        solver.solve(B, x, out=x)
        held.append((context.info.bytes, context.info.allocations, sys.getallocatedblocks()))
    assert held[-1][:2] == held[10][:2]
    assert held[-1][2] - held[10][2] <= 5 * 40, "more than `held` itself takes"


def test_threads_share_a_context_and_a_solver():
    shared = weft.Solver(A)

    def work(scale):
        assert_solves(scale * A, weft.solve(scale * A, B), B)
        assert_solves(A, shared.solve(scale * B), scale * B)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(1, 17)))


def test_other_threads_run_during_a_solve():
    a = laplacian(150)
    solver, b = weft.Solver(a), rhs(a)
    thread = threading.Thread(target=solver.solve, args=[b])
    seen_at = set()
    thread.start()
    while thread.is_alive():
        if frame := sys._current_frames().get(thread.ident):
            seen_at.add((frame.f_code.co_filename, frame.f_lineno))
        thread.join(0.001)
    # With the GIL held, that thread could not be seen on the line of the call.
    assert any("weft_solver_solve_arrays" in linecache.getline(*place) for place in seen_at)
    assert solver.result.converged


def test_a_fork_is_refused_and_the_interpreter_ends_in_silence():
    printed = run_python("""
        import os, sys, warnings, weft
        warnings.simplefilter("ignore", DeprecationWarning)
        solver = weft.Solver([[2]], monitor=lambda now: solver)
        if os.fork() == 0:
            for call in lambda: solver.solve([1]), weft.Context:
                try:
                    call()
                except weft.SystemFailureError as error:
                    print("spawn" in str(error))
            sys.exit()
        print(os.wait()[1], solver.solve([1]), "scipy" in sys.modules)
    """)
    assert printed.split() == ["True", "True", "0", "[0.5]", "False"]


def test_a_missing_library(monkeypatch, tmp_path):
    monkeypatch.setenv("WEFT_LIBRARY", str(tmp_path / "absent.so"))
    with pytest.raises(ImportError, match=r"absent\.so.*WEFT_LIBRARY"):
        weft._library._load()
