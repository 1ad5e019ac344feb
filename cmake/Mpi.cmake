# Only the launcher's plugin, the Fortran adapter, PETSc's plug-in, an example and tests link MPI. The library itself never does.

set(GRAPHSOLVE_HAS_MPI 0)
if(GRAPHSOLVE_MPI)
  enable_language(C)
  find_package(MPI QUIET COMPONENTS C)
  if(MPI_C_FOUND)
    set(GRAPHSOLVE_HAS_MPI 1)
  endif()
endif()
