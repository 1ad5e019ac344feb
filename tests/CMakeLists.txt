find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
include(GoogleTest)

add_library(graphsolve_test_support OBJECT support/dense.cpp support/executors.cpp support/matrices.cpp)
target_link_libraries(graphsolve_test_support PUBLIC graphsolve_settings GTest::gtest_main)
# The library under test stays optimised; the tests themselves compile far faster without.
target_compile_options(graphsolve_test_support PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-O0>)
graphsolve_precompile(graphsolve_test_support gtest/gtest.h)

add_executable(graphsolve_tests
  support/meshes.cpp support/solving.cpp support/test_files.cpp
  graphs/executor_test.cpp graphs/fork_test.cpp graphs/growing_arrays_test.cpp graphs/interop_test.cpp
  graphs/reproducible_sum_test.cpp
  amr/adaptive_test.cpp amr/composite_test.cpp amr/forest_test.cpp amr/hidden_features_test.cpp
  solver/formula_test.cpp solver/grid_test.cpp solver/iterative_test.cpp solver/multigrid_test.cpp
  solver/algebraic_test.cpp solver/nonsymmetric_test.cpp solver/sparse_algebra_test.cpp solver/time_stepping_test.cpp
  solver/components_test.cpp solver/reordering_test.cpp solver/split_parts_test.cpp
  ranks/fault_test.cpp ranks/grid_test.cpp ranks/matrix_test.cpp ranks/parts.cpp ranks/thread_ranks.cpp
  io/config_test.cpp io/formats_test.cpp io/limits_test.cpp
  api/automatic_test.cpp api/c_interface_test.cpp api/csr_input_test.cpp api/solver_test.cpp api/array_test.cpp
  api/hard_systems_test.cpp api/misleading_test.cpp api/property_test.cpp api/singular_cases.cpp api/singular_test.cpp
  api/callers.cpp api/enqueue_update_test.cpp api/extrapolation_test.cpp api/float32_test.cpp api/pitfalls_test.cpp
  api/precondition_test.cpp api/rough_grid_test.cpp api/rough_reference.cpp api/separable_cases.cpp
  api/adaptive_amg_test.cpp api/bad_matrix_test.cpp api/columns_test.cpp api/direct_test.cpp api/schur_test.cpp
  ${PROJECT_SOURCE_DIR}/apps/solverbench/hard_matrices.cpp api/transform_test.cpp app/transform_study_test.cpp
  app/reproducible_test.cpp app/rough_study_test.cpp app/solverapp_test.cpp app/study_test.cpp app/watching_test.cpp)
if(GRAPHSOLVE_HAS_CUDA)
  target_sources(graphsolve_tests
    PRIVATE api/no_waiting_test.cpp api/streams_test.cpp graphs/capture_test.cpp graphs/gpu_choice_test.cpp
            graphs/gpu_memory_test.cpp graphs/test_kernels.cu graphs/waiting_test.cpp)
endif()
target_link_libraries(graphsolve_tests
  PRIVATE graphsolve_static graphsolve_test_support Threads::Threads nlohmann_json::nlohmann_json ZLIB::ZLIB)
target_compile_definitions(graphsolve_tests
  PRIVATE GRAPHSOLVE_TEST_DATA="${GRAPHSOLVE_TEST_DATA}" GRAPHSOLVE_PROGRAMS="${PROJECT_BINARY_DIR}")
add_dependencies(graphsolve_tests solverapp solverbench)

# A program can hold only one device link with dynamic parallelism, and the library above has its own.
add_executable(graphsolve_nested_tests support/executors.cpp graphs/nested_test.cpp)
target_link_libraries(graphsolve_nested_tests PRIVATE graphsolve_graphs_static graphsolve_settings GTest::gtest_main)
target_compile_options(graphsolve_nested_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
if(GRAPHSOLVE_HAS_CUDA)
  target_sources(graphsolve_nested_tests PRIVATE graphs/nested_kernels.cu)
  set_target_properties(graphsolve_nested_tests PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
endif()

# The linker diverts allocations and CUDA calls, so the library needs no hooks for failing.
add_executable(graphsolve_fault_tests faults/fault_test.cpp faults/injection.cpp)
target_link_libraries(graphsolve_fault_tests PRIVATE graphsolve_static graphsolve_test_support)
set(wrapped _Znwm _ZnwmSt11align_val_tRKSt9nothrow_t _ZdlPvSt11align_val_t)
if(GRAPHSOLVE_HAS_CUDA)
  target_sources(graphsolve_fault_tests PRIVATE faults/cuda_injection.cpp graphs/gpu_faults_test.cpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS faults/cuda_injection.cpp)
  file(STRINGS faults/cuda_injection.cpp cuda_calls REGEX "^GS_WRAP_[A-Z]+\\(cuda")
  list(TRANSFORM cuda_calls REPLACE "^GS_WRAP_[A-Z]+\\(([A-Za-z]+).*" "\\1")
  if(CUDAToolkit_VERSION VERSION_LESS 13)
    list(TRANSFORM cuda_calls APPEND _v2 REGEX "AddNode|GetEdges|CaptureDependencies")
    list(TRANSFORM cuda_calls APPEND _v3 REGEX GetCaptureInfo)
  endif()
  list(APPEND wrapped ${cuda_calls} cudaStreamEndCapture)
endif()
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
target_link_options(graphsolve_fault_tests PRIVATE ${wrapped})

# Every build compiles the fuzz targets; scripts/fuzz links them with libFuzzer.
add_library(graphsolve_fuzz_targets OBJECT fuzz/formula.cpp fuzz/gzip.cpp fuzz/matrix_market.cpp fuzz/npy.cpp
  fuzz/npz.cpp fuzz/petsc_binary.cpp fuzz/text_table.cpp)
target_link_libraries(graphsolve_fuzz_targets PRIVATE graphsolve_settings)

# Tests run side by side, so idle OpenMP threads must not spin.
set(test_properties TIMEOUT 600 ENVIRONMENT OMP_WAIT_POLICY=passive)
foreach(program graphsolve_tests graphsolve_nested_tests graphsolve_fault_tests)
  target_precompile_headers(${program} REUSE_FROM graphsolve_test_support)
  gtest_discover_tests(${program} TEST_FILTER -*LeakNothing DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES ${test_properties})
endforeach()
if(GRAPHSOLVE_HAS_CUDA)
  # It watches the card's free memory, which other tests would disturb.
  add_test(NAME GpuStreams.TwoThousandSolversLeakNothing COMMAND graphsolve_tests --gtest_filter=*LeakNothing)
  set_tests_properties(GpuStreams.TwoThousandSolversLeakNothing
                       PROPERTIES RUN_SERIAL ON SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]" ${test_properties})
endif()

if(GRAPHSOLVE_HAS_FORTRAN)
  foreach(program module stream)
    add_executable(graphsolve_fortran_${program}_test fortran/${program}_test.f90)
    target_link_libraries(graphsolve_fortran_${program}_test PRIVATE graphsolve_fortran)
    target_compile_options(graphsolve_fortran_${program}_test PRIVATE "${GRAPHSOLVE_WARNINGS}")
  endforeach()
  foreach(case grid_update csr_update copied_values real32_arrays real32_pointers precondition extrapolation csr_shapes
               rough_grid)
    add_test(NAME fortran/${case} COMMAND graphsolve_fortran_module_test ${case})
    set_tests_properties(fortran/${case} PROPERTIES ${test_properties})
  endforeach()
  target_link_options(graphsolve_fortran_stream_test
    PRIVATE LINKER:--wrap=graphsolve_enqueue_typed LINKER:--wrap=graphsolve_enqueue_update)
  add_test(NAME fortran/stream COMMAND graphsolve_fortran_stream_test)
endif()

add_test(NAME layers/faults_are_named
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run_layers ${PROJECT_SOURCE_DIR}/scripts/check_layers)

# Other projects' readers judge what solverapp writes.
foreach(module data_files foreign_files lost_work page pictures schema terminal)
  add_test(NAME python/${module} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run_python test_${module})
  set_tests_properties(python/${module} PROPERTIES SKIP_RETURN_CODE 77 ${test_properties}
                       ENVIRONMENT_MODIFICATION GRAPHSOLVE_PROGRAMS=set:${PROJECT_BINARY_DIR})
endforeach()

foreach(module hard_matrices rough_grids singular_systems)
  add_test(NAME python/${module} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run_python test_${module})
  set_tests_properties(python/${module} PROPERTIES SKIP_RETURN_CODE 77 ${test_properties} ENVIRONMENT_MODIFICATION
                       "GRAPHSOLVE_PROGRAMS=set:${PROJECT_BINARY_DIR};GRAPHSOLVE_TEST_DATA=set:${GRAPHSOLVE_TEST_DATA}")
endforeach()

# Every configuration is a regression case, on the CPU and in each GPU mode.
function(add_config_tests prefix config_folder)
  file(GLOB_RECURSE configs CONFIGURE_DEPENDS RELATIVE ${config_folder} ${config_folder}/*.yaml ${config_folder}/*.yml)
  foreach(config IN LISTS configs)
    foreach(where cpu loop replay stream)
      set(name ${prefix}/${config}/gpu_${where})
      if(where STREQUAL cpu)
        set(name ${prefix}/${config}/cpu)
      endif()
      set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name})
      file(MAKE_DIRECTORY ${folder})
      add_test(NAME ${name} WORKING_DIRECTORY ${folder}
               COMMAND ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/run_config $<TARGET_FILE:solverapp>
                       ${config_folder}/${config} ${where})
      set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 ${test_properties})
    endforeach()
  endforeach()
endfunction()
add_config_tests(configs ${PROJECT_SOURCE_DIR}/configs)

if(GRAPHSOLVE_HAS_MPI)
  add_subdirectory(ranks)
endif()
if(GRAPHSOLVE_HAS_PETSC)
  add_subdirectory(petsc)
endif()
add_subdirectory(release)
