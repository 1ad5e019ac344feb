# A project of its own: copy this folder and point CMAKE_PREFIX_PATH at an installed GraphSolve, or set
# GRAPHSOLVE_GIT_URL and GRAPHSOLVE_GIT_TAG to fetch one.
cmake_minimum_required(VERSION 3.22)
project(GraphSolveExamples LANGUAGES C CXX)

option(EXAMPLES_USE_CUDA "Compile the examples' own kernels for the GPU; otherwise those examples use the CPU" OFF)
option(EXAMPLES_USE_FORTRAN "Build the Fortran example" OFF)
if(EXAMPLES_USE_CUDA AND NOT CMAKE_CUDA_COMPILER_LOADED)
  enable_language(CUDA)
endif()
if(EXAMPLES_USE_FORTRAN)
  enable_language(Fortran)
endif()

if(GRAPHSOLVE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(GraphSolve GIT_REPOSITORY ${GRAPHSOLVE_GIT_URL} GIT_TAG ${GRAPHSOLVE_GIT_TAG})
  FetchContent_MakeAvailable(GraphSolve)
elseif(NOT TARGET GraphSolve::graphsolve)
  find_package(GraphSolve REQUIRED COMPONENTS static)
endif()

enable_testing()
if(NOT EXAMPLES_USE_CUDA)
  set_source_files_properties(cavity.cu custom_operator.cu moving_blob.cu replay.cu rising_bubble.cu
                              PROPERTIES LANGUAGE CXX)
endif()

# Each example checks its own answer. Further arguments go to it.
function(example name source library)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE GraphSolve::${library})
  add_test(NAME examples/${name} COMMAND example_${name} ${ARGN})
endfunction()

example(csr csr.cpp graphsolve)
example(csr_static csr.cpp graphsolve_static)
example(grid grid.c graphsolve)
example(custom_operator custom_operator.cu graphsolve)
example(live_view live_view.cpp graphsolve)
example(replay replay.cu graphs)
example(cavity cavity.cu graphsolve 48)
example(moving_blob moving_blob.cu graphsolve 40)
example(rising_bubble rising_bubble.cu graphsolve 32)
if(EXAMPLES_USE_FORTRAN)
  example(poisson poisson.f90 fortran)
endif()
