"""Runs under mpiexec, on 3 ranks."""

import numpy as np
import pytest
from mpi4py import MPI
from systems import assert_solves, laplacian, rhs, unsymmetric

import weft

WORLD = MPI.COMM_WORLD
A = unsymmetric()
B = rhs(A)
MINE = slice(*[0, 12, 12, 36][WORLD.rank : WORLD.rank + 2])  # rank 1 has no rows
LEFT_ALIVE = []


def whole(part):
    return np.concatenate(WORLD.allgather(part))


@pytest.fixture(scope="module")
def context():
    assert WORLD.size == 3
    with weft.Context(WORLD) as made:
        yield made


@pytest.mark.parametrize(
    "convert",
    [lambda a: a, lambda a: a.tocoo(), lambda a: a.tocsc(), lambda a: a.tobsr((2, 2))],
    ids=["csr", "coo", "csc", "bsr"],
)
def test_each_rank_gives_its_rows(context, convert):
    a, b = convert(A[MINE]), rhs(A, 2)
    solver = weft.Solver(a, context=context)
    assert_solves(A, whole(solver.solve(b[MINE])), b)
    solver.set_values(2 * a.data)
    assert_solves(2 * A, whole(solver.solve(B[MINE])), B)


def test_callbacks_may_communicate(context):
    heard = []
    x = weft.solve(
        lambda v: A[MINE] @ whole(v),
        B[MINE],
        context=context,
        monitor=heard.append if WORLD.rank == 0 else None,
        convergence_test=lambda now: WORLD.allreduce(abs(now.residual).sum()) < 1e-8,
    )
    assert_solves(A, whole(x), B)
    assert bool(heard) == (WORLD.rank == 0)


def test_hints_for_multigrid(context):
    position = np.arange(36.0)[MINE].reshape(-1, 2)
    for hints in {"coordinates": position}, {"near_null_space": np.ones(36)[MINE]}:
        assert_solves(A, whole(weft.solve(A[MINE], B[MINE], context=context, pc="amg", **hints)), B)
    with pytest.raises(weft.BadArgumentError, match="ranks differ"):
        weft.Solver(A[MINE], context=context, coordinates=position if WORLD.rank else None)


def test_a_null_space(context):
    a = laplacian()
    a.setdiag(a.diagonal() - a @ np.ones(36))
    x = weft.solve(a[MINE], B[MINE], context=context, null_space=np.ones(36)[MINE])
    assert_solves(a, whole(x), B - B.mean())


def test_a_gallery_matrix_is_dealt(context):
    a = weft.read_matrix("gallery:poisson:4", context=context)
    assert a.shape[0] < a.shape[1] == WORLD.allreduce(a.shape[0]) == 64
    x = weft.solve(a, a @ np.ones(64), context=context)
    np.testing.assert_allclose(x, 1, rtol=1e-6)


def test_bad_input_on_one_rank_fails_on_all(context):
    def on_last(bad, good):
        return bad if WORLD.rank == 2 else good

    a, b = A[MINE], B[MINE]
    solver = weft.Solver(a, context=context)
    for call in (
        lambda: solver.solve(on_last(b[1:], b)),
        lambda: solver.solve(on_last(np.column_stack([b, b]), b)),
        lambda: solver.precondition(on_last(b[1:], b)),
        lambda: solver.set_values(on_last(a.data[1:], a.data)),
        lambda: solver.set_options(ksp=on_last("c g", "cg")),
        lambda: solver.set_null_space(on_last(b[1:], b)),
        lambda: solver.set_null_space(on_last([b, b], b)),
        lambda: weft.Solver(on_last(None, a), context=context),
        lambda: weft.Solver(on_last(a.tocoo(), a), context=context),
        lambda: weft.Solver(on_last(a.astype("f"), a), context=context),
        lambda: weft.Solver(on_last(a * np.nan, a), context=context),
    ):
        with pytest.raises(weft.WeftError):
            call()
    assert_solves(A, whole(solver.solve(b)), B)


@pytest.mark.parametrize("role", ["preconditioner", "monitor", "convergence_test"])
def test_an_exception_on_one_rank_ends_the_solve_on_all(context, role):
    is_armed = False

    def callback(argument):
        if is_armed and WORLD.rank == 2:
            raise LookupError("mine")
        return argument if role == "preconditioner" else None

    solver = weft.Solver(A[MINE], context=context, **{role: callback})
    is_armed = True
    with pytest.raises(LookupError if WORLD.rank == 2 else weft.WeftError):
        solver.solve(B[MINE], check=False)


def test_a_communicator_may_be_freed_and_its_solver_left_to_the_exit():
    comm = WORLD.Split(WORLD.rank // 2)
    context = weft.Context(comm)
    assert (context.info.rank, context.info.ranks) == (comm.rank, comm.size)
    rows = slice(36 * comm.rank // comm.size, 36 * (comm.rank + 1) // comm.size)
    comm.Free()
    LEFT_ALIVE.append(weft.Solver(A[rows], context=context))
    expected = np.linalg.solve(A.toarray(), B)[rows]
    np.testing.assert_allclose(LEFT_ALIVE[0].solve(B[rows]), expected, atol=1e-7)


@pytest.mark.parametrize("comm", [MPI.COMM_NULL, "world"])
def test_bad_communicators(comm):
    with pytest.raises(ValueError, match="intracommunicator"):
        weft.Context(comm)
