graphsolve_layer(graphs
  SOURCES api/array.cpp api/device_choice.cpp api/replay.cpp api/ranks.cpp
          core/errors.cpp core/executor.cpp core/fork_mark.cpp core/growing_arrays.cpp core/interop.cpp
          core/launch_log.cpp core/phase.cpp core/program.cpp core/recorder.cpp
          cpu/cpu_executor.cpp cpu/cpu_interop.cpp cpu/host_access.cpp cpu/host_memory.cpp cpu/host_range.cpp
          cpu/pretended_capture.cpp cpu/pieces.cpp cpu/run_nested.cpp cuda/tiling.cpp
          ranks/communicator.cpp ranks/mailbox.cpp ranks/network.cpp ranks/node.cpp
          ranks/recorded_messages.cpp
  CUDA_SOURCES cuda/condition.cu cuda/cuda_executor.cpp cuda/cuda_interop.cpp cuda/device_range.cpp
               cuda/device_scope.cpp cuda/driver_call.cpp cuda/gpu.cpp cuda/handles.cpp cuda/memory_pool.cpp
               cuda/ordered_memory.cpp cuda/patchable_graph.cpp cuda/runners.cpp cuda/shared_device_memory.cpp
               cuda/shared_library.cpp
               cuda/handle_pool.cpp cuda/step_launcher.cpp cuda/virtual_memory.cpp cuda/nccl_channel.cpp ranks/route_kernels.cu)
set_source_files_properties(cpu/cpu_executor.cpp cpu/pieces.cpp
                            PROPERTIES COMPILE_FLAGS "${OpenMP_CXX_FLAGS}" SKIP_PRECOMPILE_HEADERS ON)
set_source_files_properties(cuda/shared_library.cpp
                            PROPERTIES COMPILE_DEFINITIONS GRAPHSOLVE_CUDA_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}")
target_include_directories(graphsolve_layer_graphs SYSTEM PRIVATE ${OpenMP_CXX_INCLUDE_DIRS})
if(NOT GRAPHSOLVE_HAS_CUDA)
  target_sources(graphsolve_layer_graphs PRIVATE cuda/no_gpu.cpp)
endif()

graphsolve_libraries(graphsolve_graphs EXPORT_NAME graphs LAYERS graphs)
