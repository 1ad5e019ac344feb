add_executable(solverapp solverapp/command_line.cpp solverapp/main.cpp solverapp/summary.cpp)
target_link_libraries(solverapp PRIVATE graphsolve_api CLI11::CLI11)
target_compile_definitions(solverapp PRIVATE GRAPHSOLVE_VERSION="${PROJECT_VERSION}")

add_executable(solverbench solverbench/cg_tables.cpp solverbench/main.cpp solverbench/multigrid_table.cpp
                           solverbench/refinement_table.cpp solverbench/table.cpp solverbench/workbench.cpp)
target_link_libraries(solverbench PRIVATE graphsolve_api CLI11::CLI11 nlohmann_json::nlohmann_json)
if(GRAPHSOLVE_HAS_CUDA)
  target_sources(solverbench PRIVATE solverbench/kernels.cu solverbench/library_cg.cpp)
  target_link_libraries(solverbench PRIVATE CUDA::cublas)
endif()

# Argument parsing and printing gain nothing from optimisation, and CLI11 is slow to optimise.
set_source_files_properties(solverapp/command_line.cpp solverbench/main.cpp solverbench/table.cpp
                            PROPERTIES COMPILE_OPTIONS -O0)
