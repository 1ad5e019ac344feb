# Sets GRAPHSOLVE_HAS_CUDA, and enables the CUDA language if a recent toolkit is there.

set(GRAPHSOLVE_HAS_CUDA 0)
if(NOT GRAPHSOLVE_CUDA)
  message(STATUS "GraphSolve: building for the CPU only, because GRAPHSOLVE_CUDA is off")
  return()
endif()

find_package(CUDAToolkit QUIET)
if(NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
  message(STATUS "GraphSolve: building for the CPU only, because no CUDA toolkit was found")
  return()
elseif(CUDAToolkit_VERSION VERSION_LESS 12.6)
  message(STATUS "GraphSolve: building for the CPU only, because CUDA ${CUDAToolkit_VERSION} is older than 12.6")
  return()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  # CMake's own "native" fails on a machine with no GPU.
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE capabilities RESULT_VARIABLE query_failed ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" capabilities "${capabilities}")
  list(TRANSFORM capabilities REPLACE "\\." "")
  list(FILTER capabilities EXCLUDE REGEX "^([1-6].|7[0-4])$") # The kernels need sm_75.
  list(REMOVE_DUPLICATES capabilities)
  if(query_failed OR NOT capabilities)
    # Machine code for Hopper, and PTX that the driver compiles for any other card.
    set(capabilities 75-virtual 90)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES "${capabilities}")
  if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_CUDA_ARCHITECTURES "${capabilities}" CACHE STRING "CUDA architectures")
  endif()
endif()

if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
endif()
enable_language(CUDA)
if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION)
  # CMake before 3.25.2 does not know nvcc's flag for C++20.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
set(GRAPHSOLVE_HAS_CUDA 1)
message(STATUS "GraphSolve: building with CUDA ${CUDAToolkit_VERSION} for ${CMAKE_CUDA_ARCHITECTURES}")
