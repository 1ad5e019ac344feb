graphsolve_layer(c SOURCES c/c_interface.cpp c/matrices.cpp c/solves.cpp)

if(GRAPHSOLVE_HAS_FORTRAN)
  add_library(graphsolve_fortran STATIC fortran/graphsolve.f90)
  add_library(GraphSolve::fortran ALIAS graphsolve_fortran)
  set_target_properties(graphsolve_fortran PROPERTIES EXPORT_NAME fortran POSITION_INDEPENDENT_CODE ON
                        Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/fortran)
  target_include_directories(graphsolve_fortran INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/fortran>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/graphsolve/fortran>)
  target_compile_options(graphsolve_fortran PRIVATE "${GRAPHSOLVE_WARNINGS}")
  target_link_libraries(graphsolve_fortran PUBLIC graphsolve_shared)
endif()

if(GRAPHSOLVE_HAS_FORTRAN AND GRAPHSOLVE_HAS_MPI)
  add_library(graphsolve_fortran_mpi STATIC fortran/graphsolve_mpi.f90 fortran/mpi_ranks.c)
  add_library(GraphSolve::fortran_mpi ALIAS graphsolve_fortran_mpi)
  set_target_properties(graphsolve_fortran_mpi PROPERTIES EXPORT_NAME fortran_mpi POSITION_INDEPENDENT_CODE ON
                        Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/fortran)
  target_compile_options(graphsolve_fortran_mpi PRIVATE "${GRAPHSOLVE_WARNINGS}")
  # Its users link MPI themselves.
  target_link_libraries(graphsolve_fortran_mpi PUBLIC graphsolve_fortran PRIVATE $<BUILD_INTERFACE:MPI::MPI_C>)
endif()

if(GRAPHSOLVE_HAS_PETSC)
  add_library(graphsolve_petsc MODULE
    petsc/arrays.cpp petsc/hints.cpp petsc/own_rows.cpp petsc/plugin.cpp petsc/preconditioner.cpp)
  target_compile_options(graphsolve_petsc PRIVATE "${GRAPHSOLVE_WARNINGS}")
  target_link_libraries(graphsolve_petsc PRIVATE graphsolve_shared fmt::fmt PkgConfig::GRAPHSOLVE_PETSC_PC MPI::MPI_C)
  # PETSc closes the library at its end, while OpenMP's threads still wait in code that came with it.
  target_link_options(graphsolve_petsc PRIVATE LINKER:-z,nodelete)
  set_target_properties(graphsolve_petsc PROPERTIES CXX_VISIBILITY_PRESET hidden INSTALL_RPATH $ORIGIN
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
