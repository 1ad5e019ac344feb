find_package(nlohmann_json REQUIRED)
find_path(GRAPHSOLVE_YAML_INCLUDE_DIR yaml-cpp/yaml.h REQUIRED)

graphsolve_layer(text SOURCES text/markup.cpp text/text.cpp)

graphsolve_layer(linalg
  SOURCES linalg/callers_array.cpp linalg/csr_import.cpp linalg/csr_matrix.cpp linalg/custom_operator.cpp
          linalg/matrix_traits.cpp linalg/sparse_algebra.cpp linalg/sparse_matrix.cpp linalg/vector_space.cpp
  CUDA_SOURCES linalg/kernels.cu linalg/sparse_kernels.cu linalg/cusparse_operator.cpp linalg/cusparse_spmv.cpp)

graphsolve_layer(iterative
  SOURCES iterative/bicgstab.cpp iterative/chebyshev.cpp iterative/conjugate_gradient.cpp iterative/gmres.cpp
          iterative/incomplete_lu.cpp iterative/iterative_method.cpp iterative/preconditioner.cpp
          iterative/status_names.cpp iterative/weighted_jacobi.cpp
  CUDA_SOURCES iterative/general_kernels.cu iterative/kernels.cu)

graphsolve_layer(grid
  SOURCES grid/checked_field.cpp grid/field_sampler.cpp grid/formula.cpp grid/grid.cpp grid/grid_operator.cpp
          grid/grid_problem.cpp grid/grid_system.cpp grid/patch.cpp grid/time_stepper.cpp
  CUDA_SOURCES grid/kernels.cu)

graphsolve_layer(multigrid
  SOURCES multigrid/coarsening.cpp multigrid/geometric_multigrid.cpp multigrid/hierarchy.cpp
          multigrid/algebraic/aggregation.cpp multigrid/algebraic/algebraic_multigrid.cpp
          multigrid/algebraic/reordering.cpp multigrid/algebraic/transfer.cpp multigrid/tuned/columns.cpp
  CUDA_SOURCES multigrid/kernels.cu multigrid/algebraic/kernels.cu multigrid/tuned/coarse_cycle.cu
               multigrid/tuned/legs.cu)

graphsolve_layer(amr
  SOURCES amr/block_sampler.cpp amr/composite_multigrid.cpp amr/composite_system.cpp amr/estimator.cpp
          amr/forest.cpp amr/leaves.cpp amr/refiner.cpp
  CUDA_SOURCES amr/kernels.cu
  NESTED_SOURCES amr/regrid_kernels.cu)

graphsolve_layer(io
  SOURCES io/amgx_extension.cpp io/array_files.cpp io/files.cpp io/gzip.cpp io/line_reader.cpp io/matrix_market.cpp
          io/npy.cpp io/report.cpp io/summary.cpp io/vtk.cpp
          io/page/chart.cpp io/page/graph_drawing.cpp io/page/page.cpp
          io/picture/canvas.cpp io/picture/png.cpp io/picture/slices.cpp)
target_link_libraries(graphsolve_layer_io PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)

graphsolve_layer(config
  SOURCES config/config_file.cpp config/input_files.cpp config/keys.cpp config/options.cpp config/read_config.cpp
          config/read_options.cpp config/read_problem.cpp config/schema.cpp config/setting.cpp
          config/setting_yaml.cpp config/value_reader.cpp)
target_link_libraries(graphsolve_layer_config PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(graphsolve_layer_config SYSTEM PRIVATE ${GRAPHSOLVE_YAML_INCLUDE_DIR})

graphsolve_layer(api
  SOURCES api/c_interface.cpp api/callers_grid.cpp api/devices.cpp api/diagnosis.cpp api/linear_solver.cpp
          api/loaded_forest.cpp api/loaded_grid.cpp api/loaded_matrix.cpp api/loaded_problem.cpp
          api/memory_estimate.cpp api/method_choice.cpp api/operands.cpp api/outputs.cpp api/preconditioner_slot.cpp
          api/progress_meter.cpp api/session.cpp api/solution_files.cpp api/solver.cpp api/study.cpp
          api/study_run.cpp)
set_source_files_properties(api/study.cpp PROPERTIES COMPILE_DEFINITIONS GRAPHSOLVE_VERSION="${PROJECT_VERSION}")

graphsolve_libraries(graphsolve EXPORT_NAME graphsolve HEADERS graphs/include solver/api/include
                     LAYERS graphs text linalg iterative grid multigrid amr io config api)
foreach(kind static shared)
  target_link_libraries(graphsolve_${kind} PRIVATE GraphSolve::yaml_for_${kind} ZLIB::ZLIB)
  if(GRAPHSOLVE_HAS_CUDA)
    target_link_libraries(graphsolve_${kind} PRIVATE CUDA::cusparse)
  endif()
endforeach()

if(GRAPHSOLVE_HAS_FORTRAN)
  add_library(graphsolve_fortran STATIC api/graphsolve.f90)
  add_library(GraphSolve::fortran ALIAS graphsolve_fortran)
  set_target_properties(graphsolve_fortran PROPERTIES EXPORT_NAME fortran POSITION_INDEPENDENT_CODE ON
                        Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/fortran)
  target_include_directories(graphsolve_fortran INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/fortran>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/graphsolve/fortran>)
  target_compile_options(graphsolve_fortran PRIVATE "${GRAPHSOLVE_WARNINGS}")
  target_link_libraries(graphsolve_fortran PUBLIC graphsolve_shared)
endif()
