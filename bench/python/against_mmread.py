"""Times Weft's reading beside scipy.io.mmread, in turns; bench/reading runs it.

First to a list of entries, symmetric storage expanded: weft_source_open, and mmread. Then on to
sorted CSR with no repeated entries: weft_source_get_matrix, and tocsr.
"""

import argparse
import gzip
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import scipy.io
import scipy.sparse

Seconds = tuple[float, float]  # to read, and to read and make a matrix
ENTRIES_OF_ROW = 8
ALSO_GZIPPED = {"complex", "vector", "general-rows", "symmetric-columns"}


def in_each_order(
    matrix: scipy.sparse.coo_array, random: np.random.Generator
) -> Iterator[tuple[str, scipy.sparse.coo_array]]:
    orders = {
        "rows": np.argsort(matrix.row, kind="stable"),
        "columns": np.argsort(matrix.col, kind="stable"),
        "shuffled": random.permutation(matrix.nnz),
    }
    for name, order in orders.items():
        entries = matrix.data[order], (matrix.row[order], matrix.col[order])
        yield name, scipy.sparse.coo_array(entries, shape=matrix.shape)


def make_files(folder: Path, rows: int) -> Iterator[Path]:
    random = np.random.default_rng(1)
    row = np.arange(rows).repeat(ENTRIES_OF_ROW)
    column = (row + random.integers(-1000, 1000, row.size)) % rows
    values = random.standard_normal(row.size)
    scattered = scipy.sparse.coo_array((values, (row, column)), shape=(rows, rows))
    offsets = [0, 1, -1, 100, -100, 1000, -1000]
    stencil = scipy.sparse.diags_array([6.0] + [-1.0] * 6, offsets=offsets, shape=(rows, rows))
    contents = {
        "complex": (scattered * (0.6 + 0.8j), "general"),
        "vector": (values.reshape(-1, 1), "general"),
    }
    for symmetry, matrix in ("general", scattered), ("symmetric", stencil.tocsr().tocoo()):
        for order, ordered in in_each_order(matrix, random):
            contents[f"{symmetry}-{order}"] = ordered, symmetry
    for name, (content, symmetry) in contents.items():
        plain, packed = folder / f"{name}.mtx", folder / f"{name}.mtx.gz"
        scipy.io.mmwrite(plain, content, symmetry=symmetry)
        yield plain
        if name in ALSO_GZIPPED:
            with plain.open("rb") as source, gzip.open(packed, "wb", compresslevel=6) as target:
                shutil.copyfileobj(source, target)
            yield packed


def time_scipy(path: Path) -> Seconds:
    began = perf_counter()
    entries = scipy.io.mmread(path)
    read = perf_counter()
    scipy.sparse.csr_array(entries)
    return read - began, perf_counter() - began


def time_weft(command: list[str]) -> Seconds:
    read, made = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.split()
    return float(read), float(made)


def compare(path: Path, ranks: int, arguments: argparse.Namespace) -> bool:
    launcher = [*shlex.split(arguments.launcher), "-n", str(ranks)]
    command = [*launcher, arguments.program, str(path), f"device={arguments.device}"]
    turns = [(*time_weft(command), *time_scipy(path)) for _ in range(arguments.turns)]
    read, made, peer_read, peer_made = 1000 * np.min(turns, axis=0)
    print(
        f"| {path.name} | {ranks} | {read:.0f} | {peer_read:.0f} | {peer_read / read:.2f} "
        f"| {made:.0f} | {peer_made:.0f} | {peer_made / made:.2f} |",
        flush=True,
    )
    return bool(read <= peer_read)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--rows", type=int, default=400_000, help="of the files that it makes")
    parser.add_argument("--turns", type=int, default=3, help="of which the best counts")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--program", required=True)
    parser.add_argument("--launcher", required=True)
    arguments = parser.parse_args()
    cores = len(os.sched_getaffinity(0))
    rank_counts = sorted({1, cores if arguments.device == "cpu" else 1})

    print(f"Milliseconds on {cores} cores, with SciPy {scipy.__version__}\n")
    print("| File | Ranks | Weft | mmread | Speed-up | Weft, matrix | SciPy, CSR | Speed-up |")
    print("|---|---|---|---|---|---|---|---|")
    with TemporaryDirectory() as folder:
        files = arguments.files or make_files(Path(folder), arguments.rows)
        met = [compare(path, ranks, arguments) for path in files for ranks in rank_counts]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
