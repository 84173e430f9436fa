"""The fixture `kind` runs a test on the data of each library and device that is at hand."""

import importlib

import numpy as np
import pytest


class NumPy:
    on_gpu = False

    def dense(self, array):
        return np.array(array, order="K")

    def sparse(self, a):
        return a.copy()

    def host(self, array):
        assert type(array) is np.ndarray
        return array

    def values(self, a):
        return a.data


class CuPy:
    on_gpu = True

    def __init__(self):
        self.library = pytest.importorskip("cupy")
        if not self.library.is_available():
            pytest.skip("there is no GPU")

    def dense(self, array):
        return self.library.asarray(array)

    def sparse(self, a):
        return getattr(importlib.import_module("cupyx.scipy.sparse"), f"{a.format}_matrix")(a)

    def host(self, array):
        assert isinstance(array, self.library.ndarray)
        return array.get()

    def values(self, a):
        return a.data


class Torch:
    def __init__(self, device):
        self.library = pytest.importorskip("torch")
        self.device = device
        self.on_gpu = device == "cuda"
        if self.on_gpu and not self.library.cuda.is_available():
            pytest.skip("there is no GPU")

    def dense(self, array):
        return self.library.from_numpy(np.array(array, order="K")).to(self.device)

    def sparse(self, a):
        arrays = (np.stack([a.row, a.col]),) if a.format == "coo" else (a.indptr, a.indices)
        create = getattr(self.library, f"sparse_{a.format}_tensor")
        return create(*map(self.dense, (*arrays, a.data)), a.shape, check_invariants=False)

    def host(self, array):
        assert array.device.type == self.device
        return array.cpu().numpy()

    def values(self, a):
        return a._values() if a.layout == self.library.sparse_coo else a.values()


KINDS = {
    "numpy": NumPy,
    "cupy": CuPy,
    "torch_cpu": lambda: Torch("cpu"),
    "torch_gpu": lambda: Torch("cuda"),
}


@pytest.fixture(params=KINDS, scope="session")
def kind(request):
    return KINDS[request.param]()
