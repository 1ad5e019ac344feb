# Builds this checkout with rattler-build; docs/building.md has the commands.
context:
  cuda: ${{ env.get("GRAPHSOLVE_CUDA_VERSION", default="none") }}

package:
  name: graphsolve
  version: 0.1.0

source:
  path: ../..

build:
  number: 0
  string: ${{ "cpu" if cuda == "none" else "cuda" ~ (cuda | replace(".", "")) }}_h${{ hash }}_0
  script:
    # The package must run on other processors than the builder's.
    - >-
      cmake -S . -B conda-build -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX=$PREFIX
      -DCMAKE_INSTALL_LIBDIR=lib -DGRAPHSOLVE_TESTS=OFF -DGRAPHSOLVE_MPI=OFF -DGRAPHSOLVE_FORTRAN=OFF
      -DGRAPHSOLVE_PETSC=OFF -DGRAPHSOLVE_AVX2=OFF -DGRAPHSOLVE_CUDA=${{ "OFF" if cuda == "none" else "ON" }}
      "-DCMAKE_CUDA_ARCHITECTURES=75-virtual;80-real;90"
    - cmake --build conda-build --parallel $CPU_COUNT --target solverapp graphsolve_shared graphsolve_graphs_shared graphsolve_graphs_static
    - cmake --install conda-build

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake >=3.22
    - ninja
    - if: cuda != "none"
      then: cuda-nvcc_${{ target_platform }} ${{ cuda }}.*
  host:
    - cli11 >=2.1
    - eigen >=3.4
    - fmt >=8.1
    - libgomp
    - libzip >=1.7
    - nlohmann_json >=3.10.5
    - yaml-cpp >=0.6.3
    - zlib
    - if: cuda != "none"
      then:
        - cuda-version ${{ cuda }}.*
        - cuda-cudart-dev
        - cuda-cudart-static
        - libcublas-dev
        - libcufft-dev
        - libcusolver-dev
        - libcusparse-dev

tests:
  - script:
      - solverapp --config $PREFIX/share/graphsolve/configs/poisson.yaml
      - test -e $PREFIX/lib/cmake/GraphSolve/GraphSolveConfig.cmake

about:
  summary: Iterative solvers built around CUDA graph replay
