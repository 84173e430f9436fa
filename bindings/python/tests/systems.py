"""Model systems, and a check of solutions that does not use Weft."""

import subprocess
import sys
import textwrap

import numpy as np
import scipy.sparse as sp


def laplacian(edge=6):
    line = sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (edge, edge))
    return sp.csr_array(sp.kronsum(line, line))


def unsymmetric(dtype=float, edge=6):
    """Has whole entries that differ, so that a transpose or a wrong order shows in any type."""
    a = laplacian(edge)
    a.data = np.random.default_rng(1).integers(1, 4, a.nnz).astype(float)
    a = sp.csr_array(a + 15 * sp.identity(a.shape[0])).astype(dtype)
    if a.dtype.kind == "c":
        a.data[::3] += 1j
    return a


def truss(length=60, height=6):
    """A cantilever of springs in a plane, and the positions of its nodes."""
    position = np.mgrid[:length, :height].reshape(2, -1).T
    first, second = np.nonzero(np.triu(abs(position[:, None] - position).max(axis=2) == 1))
    along = position[second] - position[first]
    column = np.hstack([2 * first[:, None] + [0, 1], 2 * second[:, None] + [0, 1]])
    row = np.repeat(np.arange(len(first)), 4)
    strain = sp.csr_array((np.hstack([-along, along]).ravel(), (row, column.ravel())), dtype=float)
    return sp.csr_array((strain.T @ strain)[2 * height :, 2 * height :]), position[height:]


def rhs(a, *columns, dtype=float):
    b = np.random.default_rng(2).uniform(1, 9, (a.shape[0], *columns))
    return (b + 1j * b[::-1] if np.dtype(dtype).kind == "c" else b).astype(dtype)


def assert_solves(a, x, b, rtol=1e-8):
    assert x.shape == b.shape
    # Older versions of SciPy sort a matrix in place when they convert it.
    residual = b.astype(complex) - a.copy().astype(complex) @ x.astype(complex)
    assert np.all(np.linalg.norm(residual, axis=0) <= 1.01 * rtol * np.linalg.norm(1.0 * b, axis=0))


def run_python(source):
    """Returns what it prints. It must end well, and in silence otherwise."""
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(source)],
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout
