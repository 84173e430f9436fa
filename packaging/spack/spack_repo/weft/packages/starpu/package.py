from spack.package import conflicts, depends_on, variant
from spack_repo.builtin.packages.starpu.package import Starpu as BuiltinStarpu


class Starpu(BuiltinStarpu):
    """Spack's StarPU, with a variant for its HIP driver."""

    variant("rocm", default=False, description="Build the HIP driver", when="@1.4:")

    depends_on("hip +rocm", when="+rocm")

    conflicts("+rocm +cuda", msg="A StarPU holds one GPU driver")
    conflicts("+rocm +opencl", msg="The headers of HIP and OpenCL clash")
    conflicts("^cuda@13:", when="@:1.4.10 +cuda", msg="It reads a field that CUDA 13 dropped")

    def configure_args(self) -> list[str]:
        switch = "enable" if self.spec.satisfies("+rocm") else "disable"
        return [*super().configure_args(), f"--{switch}-hip"]
