# The native parts of pygraphsolve. pip reaches this through the root, and scripts/wheel directly, with the library
# already installed.

cmake_minimum_required(VERSION 3.22)
if(NOT TARGET GraphSolve::graphsolve)
  project(pygraphsolve LANGUAGES CXX)
  include(GNUInstallDirs)
  find_package(GraphSolve REQUIRED)
  set(GRAPHSOLVE_HAS_CUDA ${GraphSolve_cuda_FOUND})
  if(GRAPHSOLVE_HAS_CUDA)
    find_package(CUDAToolkit 12.6 REQUIRED)
  endif()
  set(GRAPHSOLVE_WARNINGS -Wall -Wextra $<$<BOOL:${GRAPHSOLVE_WERROR}>:-Werror>)
  set(plugin ${GraphSolve_DIR}/../../libgraphsolve_mpi_world.so)
elseif(TARGET graphsolve_mpi_world)
  set(plugin $<TARGET_FILE:graphsolve_mpi_world>)
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS NOMINSIZE native/arrays.cpp native/descriptions.cpp
                    native/interrupts.cpp native/module.cpp native/ranks.cpp native/solver.cpp)
target_compile_features(_core PRIVATE cxx_std_20)
target_compile_options(_core PRIVATE "${GRAPHSOLVE_WARNINGS}")
target_compile_definitions(_core PRIVATE GRAPHSOLVE_CUDA=$<BOOL:${GRAPHSOLVE_HAS_CUDA}>)
target_link_libraries(_core PRIVATE GraphSolve::graphsolve OpenMP::OpenMP_CXX
                      $<$<BOOL:${GRAPHSOLVE_HAS_CUDA}>:CUDA::cudart_static>)
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(_core PROPERTIES INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH OFF)

install(TARGETS _core DESTINATION pygraphsolve)
# A wheel holds no links, so the library gets the name that the module asks for.
install(PROGRAMS $<TARGET_FILE:GraphSolve::graphsolve> DESTINATION pygraphsolve
        RENAME $<TARGET_SONAME_FILE_NAME:GraphSolve::graphsolve>)
install(PROGRAMS $<TARGET_FILE:GraphSolve::solverapp> DESTINATION pygraphsolve/bin)
if(plugin)
  install(PROGRAMS ${plugin} DESTINATION pygraphsolve/bin OPTIONAL)
endif()

# The benchmark and the examples are left unbuilt.
add_custom_target(pygraphsolve)
add_dependencies(pygraphsolve _core GraphSolve::solverapp)
