from pathlib import Path

from spack.package import conflicts, depends_on, requires, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class Graphsolve(CMakePackage, CudaPackage):
    """Iterative solvers for pressure and diffusion problems, built around CUDA graph replay."""

    # The package lies in the repository that it builds.
    git = Path(__file__).resolve().parents[5].as_uri()

    version("main", branch="main")

    variant("mpi", default=True, description="Let solverapp run under a launcher")
    variant("fortran", default=False, description="Build the Fortran module")
    variant("petsc", default=False, description="Build the plug-in for PETSc")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.22:", type="build")
    depends_on("pkgconfig", type="build", when="+petsc")
    depends_on("cli11@2.1:", type="build")
    depends_on("eigen@3.4:", type="build")
    depends_on("nlohmann-json@3.10.5:", type="build")
    depends_on("fmt@8.1: +pic")
    depends_on("libzip@1.7:")
    depends_on("yaml-cpp@0.6.3: +shared")
    depends_on("zlib-api")
    depends_on("cuda@12.6:", when="+cuda")
    depends_on("mpi", when="+mpi")
    depends_on("petsc@3.15: +double ~complex +mpi +shared", when="+petsc")

    conflicts("%gcc@:10")
    conflicts("cuda_arch=none", when="+cuda", msg="Name the GPUs, as in cuda_arch=80,90")
    requires("+mpi", when="+petsc")

    def cmake_args(self) -> list[str]:
        arguments = [
            self.define_from_variant(f"GRAPHSOLVE_{name.upper()}", name)
            for name in ("cuda", "mpi", "fortran", "petsc")
        ]
        arguments.append(self.define("GRAPHSOLVE_TESTS", False))
        arguments.append(self.define("GRAPHSOLVE_AVX2", "avx2" in self.spec.target))
        if self.spec.satisfies("+cuda"):
            arguments.append(self.define("CMAKE_CUDA_ARCHITECTURES", self.spec.variants["cuda_arch"].value))
        return arguments
