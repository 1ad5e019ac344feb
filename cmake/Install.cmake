include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/GraphSolve)

install(TARGETS graphsolve_shared graphsolve_graphs_shared EXPORT GraphSolveTargets)
install(TARGETS graphsolve_static graphsolve_graphs_static EXPORT GraphSolveStaticTargets)
install(DIRECTORY include/ TYPE INCLUDE)
if(GRAPHSOLVE_HAS_FORTRAN)
  install(TARGETS graphsolve_fortran EXPORT GraphSolveTargets)
  install(FILES ${PROJECT_BINARY_DIR}/fortran/graphsolve.mod DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/graphsolve/fortran)
endif()
if(TARGET graphsolve_fortran_mpi)
  install(TARGETS graphsolve_fortran_mpi EXPORT GraphSolveTargets)
  install(FILES ${PROJECT_BINARY_DIR}/fortran/graphsolve_mpi.mod DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/graphsolve/fortran)
endif()
# A module file suits one compiler only; others compile the source.
install(FILES bindings/fortran/graphsolve.f90 bindings/fortran/graphsolve_mpi.f90 bindings/fortran/mpi_ranks.c
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/graphsolve/fortran)

if(TARGET graphsolve_petsc)
  install(TARGETS graphsolve_petsc LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()

if(TARGET solverapp)
  install(TARGETS solverapp EXPORT GraphSolveTargets)
  if(TARGET graphsolve_mpi_world)
    install(TARGETS graphsolve_mpi_world LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
  endif()
  install(DIRECTORY configs apps/examples DESTINATION ${CMAKE_INSTALL_DATADIR}/graphsolve PATTERN .* EXCLUDE)
  install(DIRECTORY docs/ TYPE DOC)
endif()

foreach(targets GraphSolveTargets GraphSolveStaticTargets)
  install(EXPORT ${targets} NAMESPACE GraphSolve:: DESTINATION ${package_folder})
endforeach()
configure_package_config_file(cmake/GraphSolveConfig.cmake.in GraphSolveConfig.cmake
                              INSTALL_DESTINATION ${package_folder} NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(GraphSolveConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/GraphSolveConfig.cmake ${PROJECT_BINARY_DIR}/GraphSolveConfigVersion.cmake
              cmake/Dependencies.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
if(GRAPHSOLVE_HAS_CUDA)
  set(pc_cuda_libraries "-L${CUDAToolkit_LIBRARY_DIR} -lcudadevrt -lcudart_static")
endif()
configure_file(cmake/graphsolve.pc.in graphsolve.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/graphsolve.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME graphsolve-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
