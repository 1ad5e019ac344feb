graphsolve_layer(text SOURCES text/text.cpp)

graphsolve_layer(linalg USES graphs
  SOURCES linalg/csr_matrix.cpp linalg/sparse_matrix.cpp linalg/vector_space.cpp
  CUDA_SOURCES linalg/kernels.cu linalg/cusparse_operator.cpp linalg/cusparse_spmv.cpp)
if(GRAPHSOLVE_HAS_CUDA)
  target_link_libraries(graphsolve_linalg PUBLIC CUDA::cusparse)
endif()

graphsolve_layer(iterative USES linalg
  SOURCES iterative/conjugate_gradient.cpp iterative/iterative_method.cpp iterative/preconditioner.cpp
          iterative/weighted_jacobi.cpp
  CUDA_SOURCES iterative/kernels.cu)

graphsolve_layer(grid USES linalg text
  SOURCES grid/checked_field.cpp grid/field_sampler.cpp grid/formula.cpp grid/grid.cpp grid/grid_operator.cpp
          grid/grid_problem.cpp grid/grid_system.cpp grid/time_stepper.cpp
  CUDA_SOURCES grid/kernels.cu)

graphsolve_layer(multigrid USES grid iterative
  SOURCES multigrid/coarsening.cpp multigrid/geometric_multigrid.cpp multigrid/hierarchy.cpp
  CUDA_SOURCES multigrid/kernels.cu)

graphsolve_layer(amr USES multigrid
  SOURCES amr/block_sampler.cpp amr/composite_multigrid.cpp amr/composite_system.cpp amr/estimator.cpp
          amr/forest.cpp amr/leaves.cpp amr/refiner.cpp
  CUDA_SOURCES amr/kernels.cu)
graphsolve_nested_kernels(graphsolve_amr amr/regrid_kernels.cu)

graphsolve_layer(io USES amr
  SOURCES io/array_files.cpp io/files.cpp io/line_reader.cpp io/matrix_market.cpp io/npy.cpp io/report.cpp
          io/vtu.cpp)
target_link_libraries(graphsolve_io PRIVATE nlohmann_json::nlohmann_json)

graphsolve_layer(config USES io
  SOURCES config/config_file.cpp config/input_files.cpp config/keys.cpp config/read_config.cpp
          config/read_problem.cpp config/setting.cpp config/setting_yaml.cpp config/value_reader.cpp)
target_link_libraries(graphsolve_config PRIVATE graphsolve_yaml)

graphsolve_layer(api USES config
  SOURCES api/device_choice.cpp api/diagnosis.cpp api/linear_solver.cpp api/loaded_forest.cpp api/loaded_grid.cpp
          api/loaded_matrix.cpp api/loaded_problem.cpp api/memory_estimate.cpp api/outputs.cpp api/session.cpp
          api/study.cpp)
