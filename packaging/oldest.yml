# The oldest tools and libraries that are tested, all at once. scripts/check_oldest builds with them.
channels: [conda-forge]
dependencies:
  - gxx_linux-64=11.4
  - sysroot_linux-64=2.28
  - cmake=3.22
  - ninja
  - cli11=2.3.1
  - eigen=3.4.0
  - fmt=8.1.1
  - gtest=1.11.0
  - gmock=1.11.0
  - libzip=1.7.3
  - nlohmann_json=3.10.5
  - yaml-cpp=0.6.3
  - zlib=1.2.11
  - cuda-version=12.6
  - cuda-nvcc-impl
  - cuda-cudart-dev
  - cuda-cudart-static
  - libcublas-dev
  - libcufft-dev
  - libcusolver-dev
  - libcusparse-dev
