find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
add_compile_options("${GRAPHSOLVE_WARNINGS}")

# solverapp sees only the public headers.
add_executable(solverapp solverapp/command_line.cpp solverapp/main.cpp solverapp/progress_line.cpp)
target_link_libraries(solverapp PRIVATE GraphSolve::graphsolve_static Threads::Threads CLI11::CLI11)
add_executable(GraphSolve::solverapp ALIAS solverapp)

add_executable(solverbench
  solverbench/algebraic_table.cpp solverbench/cg_tables.cpp solverbench/embedding_table.cpp solverbench/floor.cpp
  solverbench/host_table.cpp solverbench/main.cpp solverbench/multigrid_table.cpp solverbench/refinement_table.cpp
  solverbench/reproducible_table.cpp solverbench/rough_problems.cpp solverbench/rough_tables.cpp
  solverbench/separable_tables.cpp solverbench/table.cpp solverbench/timed_calls.cpp solverbench/update_tables.cpp
  solverbench/workbench.cpp)
target_link_libraries(solverbench
  PRIVATE graphsolve_static graphsolve_settings CLI11::CLI11 nlohmann_json::nlohmann_json)
graphsolve_precompile(solverbench)
if(GRAPHSOLVE_HAS_CUDA)
  target_sources(solverbench PRIVATE solverbench/kernels.cu solverbench/library_cg.cpp solverbench/library_fft.cpp)
  target_link_libraries(solverbench PRIVATE CUDA::cublas CUDA::cufft CUDA::cusparse)
endif()

# Argument parsing and printing gain nothing from optimisation, and CLI11 is slow to optimise.
set_source_files_properties(solverapp/command_line.cpp solverbench/main.cpp solverbench/table.cpp
                            PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)

set(EXAMPLES_USE_CUDA ${GRAPHSOLVE_HAS_CUDA})
set(EXAMPLES_USE_FORTRAN ${GRAPHSOLVE_HAS_FORTRAN})
add_subdirectory(examples)
