# The layers, from the bottom up. scripts/check_layers keeps includes pointing down this list.

find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nlohmann_json REQUIRED)
find_path(GRAPHSOLVE_YAML_INCLUDE_DIR yaml-cpp/yaml.h REQUIRED)
find_path(GRAPHSOLVE_ZIP_INCLUDE_DIR zip.h REQUIRED)

graphsolve_layer(text
  SOURCES text/markup.cpp text/text.cpp)

graphsolve_layer(linalg
  SOURCES linalg/block_algebra.cpp linalg/callers_array.cpp linalg/component.cpp linalg/layout.cpp linalg/matrix_traits.cpp
          linalg/long_rows.cpp linalg/prefix_sum.cpp linalg/region_fragments.cpp linalg/sealed_regions.cpp linalg/share.cpp
          linalg/sparse_algebra.cpp linalg/sparse_matrix.cpp linalg/verdict.cpp
  CUDA_SOURCES linalg/kernels.cu linalg/sparse_kernels.cu)

graphsolve_layer(operators
  SOURCES operators/custom_operator.cpp operators/linear_operator.cpp operators/csr/csr_import.cpp
          operators/csr/csr_operator.cpp operators/csr/matrix_regions.cpp
          operators/grid/coefficients.cpp operators/grid/grid.cpp
          operators/grid/grid_operator.cpp operators/grid/rough_operator.cpp operators/grid/separation.cpp
          operators/grid/grid_share.cpp operators/grid/padded_coefficients.cpp operators/grid/partition.cpp
          operators/grid/stencil_operator.cpp operators/grid/stretching.cpp
  CUDA_SOURCES operators/kernels.cu operators/csr/cusparse_spmv.cpp operators/grid/kernels.cu
               operators/grid/rough_kernels.cu)

graphsolve_layer(krylov
  SOURCES krylov/bicgstab.cpp krylov/conjugate_gradient.cpp krylov/extrapolation.cpp krylov/gmres.cpp
          krylov/iterative_method.cpp krylov/lockstep.cpp krylov/preconditioner.cpp krylov/shared_passes.cpp
          krylov/status_names.cpp krylov/weighted_jacobi.cpp
  CUDA_SOURCES krylov/general_kernels.cu krylov/kernels.cu)

graphsolve_layer(preconditioners
  SOURCES preconditioners/chebyshev.cpp preconditioners/incomplete_lu.cpp preconditioners/matrix_preconditioner.cpp
          preconditioners/amg/aggregation.cpp preconditioners/amg/algebraic_multigrid.cpp
          preconditioners/amg/hierarchy.cpp preconditioners/amg/reordering.cpp preconditioners/amg/transfer.cpp
          preconditioners/amg/character.cpp preconditioners/amg/classical.cpp preconditioners/amg/hints.cpp
          preconditioners/amg/lanczos.cpp preconditioners/amg/recipe_search.cpp
          preconditioners/amg/recorded_cycle.cpp preconditioners/amg/rigid_body.cpp
          preconditioners/direct/balancing.cpp preconditioners/direct/direct_solve.cpp
          preconditioners/direct/sparse_factorisation.cpp
          preconditioners/schur/crossings.cpp preconditioners/schur/saddle_blocks.cpp preconditioners/schur/schur.cpp
          preconditioners/schur/submatrix.cpp
          preconditioners/multigrid/coarsening.cpp preconditioners/multigrid/geometric_multigrid.cpp
          preconditioners/multigrid/hierarchy.cpp preconditioners/multigrid/tuned/columns.cpp
          preconditioners/multigrid/shared_levels.cpp preconditioners/amg/regrouping.cpp
          preconditioners/amg/shared_rows.cpp
          preconditioners/split/ragged_traffic.cpp preconditioners/split/tiled_level.cpp
          preconditioners/split/hierarchy.cpp preconditioners/split/split_multigrid.cpp
          preconditioners/transform/axis_operator.cpp preconditioners/transform/dense_axis.cpp
          preconditioners/transform/eigenvectors.cpp preconditioners/transform/fourier_axis.cpp
          preconditioners/transform/fourier_tables.cpp preconditioners/transform/host_kernels.cpp
          preconditioners/transform/host_product.cpp preconditioners/transform/line_solver.cpp
          preconditioners/transform/routes.cpp preconditioners/transform/spectrum.cpp
          preconditioners/transform/transform.cpp
  CUDA_SOURCES preconditioners/kernels.cu preconditioners/amg/kernels.cu preconditioners/multigrid/kernels.cu
               preconditioners/amg/cycle_kernels.cu preconditioners/direct/dense_factorisation.cpp
               preconditioners/direct/kernels.cu
               preconditioners/multigrid/tuned/coarse_cycle.cu preconditioners/multigrid/tuned/legs.cu
               preconditioners/split/kernels.cu preconditioners/split/legs.cu
               preconditioners/transform/kernels.cu preconditioners/transform/libraries.cpp
               preconditioners/transform/tiles.cu)
target_link_libraries(graphsolve_layer_preconditioners PRIVATE Eigen3::Eigen)
# Without optimisation, GCC 12 cannot compile Eigen's intrinsics after a precompiled header.
set_source_files_properties(preconditioners/transform/eigenvectors.cpp preconditioners/transform/host_product.cpp
                            preconditioners/amg/lanczos.cpp preconditioners/direct/sparse_factorisation.cpp
                            PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

graphsolve_layer(fields
  SOURCES fields/checked_field.cpp fields/field_sampler.cpp fields/formula.cpp fields/grid_problem.cpp
          fields/grid_system.cpp fields/patch.cpp fields/pulses.cpp fields/rough_system.cpp fields/time_stepper.cpp
  CUDA_SOURCES fields/kernels.cu)

graphsolve_layer(amr
  SOURCES amr/block_sampler.cpp amr/composite_multigrid.cpp amr/composite_system.cpp amr/estimator.cpp
          amr/forest.cpp amr/leaves.cpp amr/refiner.cpp
  CUDA_SOURCES amr/kernels.cu
  NESTED_SOURCES amr/regrid_kernels.cu)

graphsolve_layer(engine
  SOURCES engine/callers_graphs.cpp engine/callers_grid.cpp engine/catalog.cpp engine/diagnosis.cpp
          engine/fallback.cpp engine/graph_cache.cpp engine/left_null_vector.cpp engine/linear_solver.cpp
          engine/linear_solver_columns.cpp engine/method_choice.cpp engine/rank_rules.cpp
          engine/operands.cpp engine/option_rules.cpp engine/plan.cpp engine/solver.cpp engine/solver_state.cpp
  CUDA_SOURCES engine/kernels.cu)

graphsolve_layer(study
  SOURCES study/assessment.cpp study/devices.cpp study/loaded_forest.cpp study/loaded_grid.cpp
          study/loaded_matrix.cpp study/loaded_problem.cpp study/memory_estimate.cpp study/outputs.cpp
          study/progress_meter.cpp study/session.cpp study/snapshots.cpp
          study/solution_files.cpp study/study.cpp study/study_run.cpp
          study/config/config_file.cpp study/config/input_files.cpp study/config/keys.cpp study/config/options.cpp
          study/config/read_config.cpp study/config/read_options.cpp study/config/read_problem.cpp
          study/config/schema.cpp study/config/setting.cpp study/config/setting_yaml.cpp
          study/config/value_reader.cpp study/io/amgx_extension.cpp study/io/array_files.cpp study/io/files.cpp
          study/io/gzip.cpp study/io/line_reader.cpp study/io/matrix_market.cpp study/io/npy.cpp study/io/report.cpp
          study/io/foreign_formats.cpp study/io/npz.cpp study/io/petsc_binary.cpp study/io/scipy_matrix.cpp
          study/io/array_parts.cpp study/io/text_table.cpp study/io/zip.cpp study/io/checkpoint.cpp study/io/mapped_file.cpp
          study/io/summary.cpp study/io/vtk.cpp study/io/page/chart.cpp study/io/page/graph_drawing.cpp
          study/io/page/page.cpp study/io/picture/canvas.cpp study/io/picture/png.cpp study/io/picture/slices.cpp)
target_link_libraries(graphsolve_layer_study PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)
target_include_directories(graphsolve_layer_study SYSTEM PRIVATE ${GRAPHSOLVE_YAML_INCLUDE_DIR} ${GRAPHSOLVE_ZIP_INCLUDE_DIR})
set_source_files_properties(study/study.cpp PROPERTIES COMPILE_DEFINITIONS GRAPHSOLVE_VERSION="${PROJECT_VERSION}")
