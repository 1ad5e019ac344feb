graphsolve_layer(graphs
  SOURCES core/errors.cpp core/executor.cpp core/growing_arrays.cpp core/launch_log.cpp core/program.cpp
          core/recorder.cpp cpu/cpu_executor.cpp cpu/host_range.cpp cpu/run_nested.cpp cpu/run_on_host.cpp
          cuda/tiling.cpp
  CUDA_SOURCES cuda/condition.cu cuda/cuda_executor.cpp cuda/device_range.cpp cuda/gpu.cpp cuda/handles.cpp
               cuda/patchable_graph.cpp cuda/runners.cpp cuda/step_launcher.cpp)
target_link_libraries(graphsolve_graphs PRIVATE OpenMP::OpenMP_CXX)
if(GRAPHSOLVE_HAS_CUDA)
  target_link_libraries(graphsolve_graphs PUBLIC CUDA::cudart_static)
else()
  target_sources(graphsolve_graphs PRIVATE cuda/no_gpu.cpp)
endif()
