# All that a build needs but the CUDA toolkit, for a machine where you have no root. docs/building.md says how to use it.
name: graphsolve
channels: [conda-forge]
dependencies:
  - gxx=13 # CUDA 12.6 takes none that is newer.
  - conda-gcc-specs
  - cmake
  - ninja
  - cli11
  - eigen
  - fmt
  - libzip
  - nlohmann_json
  - yaml-cpp
  - zlib
