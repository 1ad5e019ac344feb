# What the libraries link to. It is installed too, because users of the static ones need the same.

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(ZLIB REQUIRED)

function(graphsolve_import target)
  find_library(GRAPHSOLVE_${target}_LIBRARY NAMES ${ARGN} HINTS ${CUDAToolkit_LIBRARY_DIR} REQUIRED)
  if(NOT TARGET GraphSolve::${target})
    add_library(GraphSolve::${target} UNKNOWN IMPORTED GLOBAL)
    set_target_properties(GraphSolve::${target} PROPERTIES IMPORTED_LOCATION ${GRAPHSOLVE_${target}_LIBRARY})
  endif()
endfunction()

# By name, because the CMake target of yaml-cpp differs between its versions. Its archive may not be fit for a
# shared library.
graphsolve_import(yaml_for_static libyaml-cpp.a yaml-cpp)
graphsolve_import(yaml_for_shared yaml-cpp)
# The CMake package of libzip fails unless its programs are installed too.
graphsolve_import(zip zip)

if(GRAPHSOLVE_HAS_CUDA)
  find_package(CUDAToolkit 12.6 REQUIRED)
  graphsolve_import(device_runtime cudadevrt)
endif()
