"""Every way to give a matrix, and its new values."""

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
from systems import assert_solves, laplacian, rhs, unsymmetric

import weft


@pytest.mark.parametrize("family", ["array", "matrix"])
@pytest.mark.parametrize("format", ["csr", "csc", "coo", "bsr", "dia", "lil", "dok"])
def test_scipy_formats(format, family):
    a = unsymmetric()
    given = getattr(sp, f"{format}_{family}")(a)
    solver = weft.Solver(given)
    assert_solves(a, solver.solve(rhs(a)), rhs(a))
    solver.set_values((given * 2).asformat(format))
    assert_solves(2 * a, solver.solve(rhs(a)), rhs(a))


@pytest.mark.parametrize("format", ["csr", "csc", "coo"])
def test_values_come_in_the_order_of_the_data(kind, format):
    a = unsymmetric().asformat(format)
    b = kind.dense(rhs(a))
    solver = weft.Solver(kind.sparse(a))
    assert_solves(a, kind.host(solver.solve(b)), rhs(a))
    for as_given in kind.values, lambda matrix: matrix:
        a.data *= np.random.default_rng(3).uniform(1, 1.1, a.nnz)
        solver.set_values(as_given(kind.sparse(a)))
        assert_solves(a, kind.host(solver.solve(b)), rhs(a))


@pytest.mark.parametrize("block", [(2, 2), (3, 3), (12, 12), (2, 3)])
def test_blocks(kind, block):
    if kind.on_gpu and not hasattr(kind, "device"):
        pytest.skip("CuPy has no block format")
    a = unsymmetric().tobsr(block)
    b = kind.dense(rhs(a))
    solver = weft.Solver(kind.sparse(a))
    assert_solves(a, kind.host(solver.solve(b)), rhs(a))
    a.data *= np.random.default_rng(3).uniform(1, 1.1, a.data.shape)
    solver.set_values(kind.dense(a.data) if block[0] == block[1] else kind.sparse(a))
    assert_solves(a, kind.host(solver.solve(b)), rhs(a))


def test_a_dense_matrix(kind):
    a = unsymmetric()
    solver = weft.Solver(kind.dense(a.toarray()))
    assert_solves(a, kind.host(solver.solve(kind.dense(rhs(a)))), rhs(a))
    with pytest.raises(ValueError, match="must come as a matrix"):
        solver.set_values(kind.dense(a.data))


def test_lists():
    np.testing.assert_allclose(weft.solve([[2, 1], [0, 4]], [4, 8]), [1, 2])


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
def test_the_four_types_are_kept(kind, dtype):
    a = unsymmetric(dtype)
    b = rhs(a, dtype=dtype)
    x = kind.host(weft.solve(kind.sparse(a), kind.dense(b), rtol=1e-5))
    assert x.dtype == dtype
    assert_solves(a, x, b, 2e-5)


@pytest.mark.parametrize(
    ("of_a", "of_b", "of_x"),
    [
        *((name, name, "float64") for name in ["int8", "uint16", "int32", "int64", "longdouble"]),
        ("clongdouble", "bool", "complex128"),
        ("float32", "float16", "float32"),
        ("float32", "float64", "float64"),
        ("float32", "complex64", "complex64"),
        ("float64", "complex64", "complex128"),
        ("float64", ">f8", "float64"),
    ],
)
def test_other_types_are_converted(of_a, of_b, of_x):
    a = unsymmetric(of_a)
    b = rhs(a, dtype=of_b)
    x = weft.solve(a, b, rtol=1e-5)
    assert x.dtype == of_x
    assert_solves(a, x, b.astype(complex), 2e-5)


def test_a_given_dtype():
    a = unsymmetric("float32")
    assert_solves(a, weft.Solver(a, dtype=float).solve(rhs(a)), rhs(a))
    with pytest.raises(TypeError, match="complex dtype"):
        weft.Solver(unsymmetric(complex), dtype=float)
    with pytest.raises(TypeError, match="one of float64"):
        weft.Solver(a, dtype=int)


@pytest.mark.parametrize("of_starts", ["int32", "int64"])
@pytest.mark.parametrize("of_columns", ["int32", "int64"])
def test_index_widths(kind, of_starts, of_columns):
    if of_starts != of_columns and hasattr(kind, "library"):
        pytest.skip("only SciPy's can differ")
    a = unsymmetric()
    given = a.copy()
    given.indptr, given.indices = a.indptr.astype(of_starts), a.indices.astype(of_columns)
    given = kind.sparse(given) if hasattr(kind, "library") else given
    assert_solves(a, kind.host(weft.solve(given, kind.dense(rhs(a)))), rhs(a))


def test_duplicates_are_summed_and_left_as_they_were():
    a = unsymmetric().tocoo()
    twice = sp.coo_array((np.tile(a.data, 2), (np.tile(a.row, 2), np.tile(a.col, 2))))
    assert_solves(2 * a, weft.solve(twice, rhs(a)), rhs(a))
    assert twice.nnz == 2 * a.nnz


def test_strided_arrays():
    a = unsymmetric()
    given = a.copy()
    given.data, given.indices = np.repeat(a.data, 2)[::2], np.repeat(a.indices, 2)[::2]
    assert_solves(a, weft.solve(given, rhs(a)), rhs(a))


def test_an_empty_system():
    assert weft.solve(sp.csr_array((0, 0)), np.zeros(0)).shape == (0,)


def test_a_matrix_that_scipy_has_sorted_since_is_refused():
    a = sp.csr_array(([1.0, 4.0, 3.0, 2.0], [1, 0, 1, 0], [0, 2, 4]))
    solver = weft.Solver(a)
    a.sort_indices()
    with pytest.raises(ValueError, match="order of its entries"):
        solver.set_values(a)
    assert_solves(a, solver.solve(rhs(a)), rhs(a))


def test_refused_values_change_nothing(kind):
    a = unsymmetric()
    moved = a.copy()
    moved.indices[2] += 1
    solver = weft.Solver(kind.sparse(a))
    for bad, message in [
        (kind.sparse(moved), "pattern"),
        (kind.dense(a.data[1:]), f"has {a.nnz} values"),
        (kind.dense(a.data * np.nan), "finite"),
    ]:
        with pytest.raises(weft.BadArgumentError, match=message):
            solver.set_values(bad)
    assert_solves(a, kind.host(solver.solve(kind.dense(rhs(a)))), rhs(a))


def spoiled(**arrays):
    a = laplacian(2)
    for name, change in arrays.items():
        setattr(a, name, change(getattr(a, name)))
    return a


@pytest.mark.parametrize(
    ("a", "error", "message"),
    [
        (sp.csr_array(np.ones((4, 5))), ValueError, "square"),
        (np.ones(4), ValueError, "two dimensions"),
        (None, ValueError, "two dimensions"),
        (np.full((4, 4), "x", object), TypeError, "numbers"),
        (spoiled(indices=lambda x: x + 1), ValueError, "column"),
        (spoiled(indices=lambda x: x[:-1]), ValueError, "lengths"),
        (spoiled(indptr=lambda x: x[:-1]), ValueError, "lengths"),
        (spoiled(indptr=lambda x: x * 1000), ValueError, "start"),
        (spoiled(data=lambda x: x + np.inf), ValueError, "finite"),
    ],
)
def test_bad_matrices(a, error, message):
    with pytest.raises(error, match=message):
        weft.solve(a, np.ones(4))


@pytest.mark.parametrize("dtype", [float, complex])
def test_reading_a_file(tmp_path, dtype):
    a = unsymmetric(dtype)[:, 1:]
    scipy.io.mmwrite(tmp_path / "a.mtx", a)
    read = weft.read_matrix(tmp_path / "a.mtx")
    np.testing.assert_array_equal(read.toarray(), a.toarray())
    assert read.indices.dtype == np.int32
    with pytest.raises(weft.BadFileError, match="absent"):
        weft.read_matrix(tmp_path / "absent")
