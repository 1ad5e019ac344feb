find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
add_compile_options("${GRAPHSOLVE_WARNINGS}")

# The programs load MPI through a plugin, and only under a launcher.
file(RELATIVE_PATH library_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
add_library(graphsolve_world OBJECT solverapp/world.cpp)
target_include_directories(graphsolve_world PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(graphsolve_world PRIVATE GRAPHSOLVE_LIBRARY_FOLDER="${library_folder}"
                           GRAPHSOLVE_MPI_PLUGIN="libgraphsolve_mpi_world.so")
if(GRAPHSOLVE_HAS_MPI)
  add_library(graphsolve_mpi_world MODULE solverapp/mpi_world.c)
  target_include_directories(graphsolve_mpi_world PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(graphsolve_mpi_world PRIVATE MPI::MPI_C)
  set_target_properties(graphsolve_mpi_world PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(graphsolve_world graphsolve_mpi_world)
endif()

# solverapp sees only the public headers.
add_executable(solverapp solverapp/command_line.cpp solverapp/main.cpp solverapp/progress_line.cpp)
target_link_libraries(solverapp PRIVATE GraphSolve::graphsolve_static graphsolve_world Threads::Threads CLI11::CLI11)
add_executable(GraphSolve::solverapp ALIAS solverapp)

add_executable(solverbench
  solverbench/algebraic_table.cpp solverbench/cg_tables.cpp solverbench/embedding_table.cpp solverbench/floor.cpp
  solverbench/host_table.cpp solverbench/main.cpp solverbench/multigrid_table.cpp solverbench/refinement_table.cpp
  solverbench/reproducible_table.cpp solverbench/rough_problems.cpp solverbench/rough_tables.cpp
  solverbench/separable_tables.cpp solverbench/table.cpp solverbench/timed_calls.cpp solverbench/update_table.cpp
  solverbench/calls_table.cpp solverbench/hard_matrices.cpp solverbench/scaling_table.cpp solverbench/workbench.cpp
  solverbench/extrapolation_table.cpp)
target_link_libraries(solverbench
  PRIVATE graphsolve_static graphsolve_settings graphsolve_world CLI11::CLI11 nlohmann_json::nlohmann_json)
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
set(EXAMPLES_USE_MPI ${GRAPHSOLVE_HAS_MPI})
add_subdirectory(examples)
