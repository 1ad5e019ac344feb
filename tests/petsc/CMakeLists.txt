add_executable(petsc_solve_files solve_files.c)
target_link_libraries(petsc_solve_files PRIVATE PkgConfig::GRAPHSOLVE_PETSC_PC MPI::MPI_C)
target_compile_options(petsc_solve_files PRIVATE "${GRAPHSOLVE_WARNINGS}")
add_dependencies(petsc_solve_files graphsolve_petsc)

foreach(suite OneRank ThreeRanks OneRankWithCudaTypes ThreeRanksWithCudaTypes)
  add_test(NAME petsc/${suite} COMMAND ${PROJECT_SOURCE_DIR}/tests/run_python test_petsc.${suite})
  set_tests_properties(petsc/${suite} PROPERTIES SKIP_RETURN_CODE 77 SKIP_REGULAR_EXPRESSION "Ran 0 tests"
                       ${test_properties} ENVIRONMENT_MODIFICATION GRAPHSOLVE_PROGRAMS=set:${PROJECT_BINARY_DIR})
endforeach()
