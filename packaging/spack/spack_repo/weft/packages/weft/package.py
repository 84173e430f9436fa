from pathlib import Path

from spack.package import conflicts, depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.rocm import ROCmPackage


class Weft(CMakePackage, CudaPackage, ROCmPackage):
    """Sparse linear solvers on GPUs and CPU cores, in one process or across MPI ranks."""

    git = Path(__file__).resolve().parents[6].as_uri()  # the checkout that holds this recipe

    license("MIT")

    version("main", branch="main")

    variant("fortran", default=True, description="Build the Fortran module")
    variant("petsc", default=False, description="Build the PETSc plug-in")

    depends_on("c", type="build")
    depends_on("cxx", type="build", when="+cuda")
    depends_on("cxx", type="build", when="+rocm")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.21:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("cmocka", type="test")

    depends_on("blas", type="run")
    depends_on("hwloc@2.1:")
    depends_on("jansson")
    depends_on("mpi")
    depends_on("petsc@3.18: +mpi", when="+petsc")
    depends_on("rocprim", when="+rocm")
    depends_on("scotch@7: +mpi")
    depends_on("zlib-api")

    # Weft builds for the GPU that its StarPU drives.
    depends_on("starpu@1.4.7:1.4 +shared ~simgrid")
    for gpu in ("cuda", "rocm"):
        depends_on(f"starpu +{gpu}", when=f"+{gpu}")
        depends_on(f"starpu ~{gpu}", when=f"~{gpu}")

    conflicts("+cuda +rocm", msg="A StarPU holds one GPU driver")
    conflicts("cuda_arch=none", when="+cuda", msg="Name the GPU, such as cuda_arch=90")

    def cmake_args(self) -> list[str]:
        arguments = [
            self.define("MPI_C_COMPILER", self.spec["mpi"].mpicc),
            self.define("WEFT_BUNDLE_STARPU", False),
            self.define("WEFT_TESTS", bool(self.run_tests)),
            self.define_from_variant("WEFT_FORTRAN", "fortran"),
            self.define_from_variant("WEFT_PETSC", "petsc"),
        ]
        for gpu, architectures in (("+cuda", "cuda_arch"), ("+rocm", "amdgpu_target")):
            if self.spec.satisfies(gpu):
                arguments.append(self.define_from_variant("WEFT_GPU_ARCH", architectures))
        if self.spec.satisfies("+rocm"):
            arguments.append(self.define("WEFT_HIPCC", self.spec["hip"].hipcc))
        return arguments
