#pragma once

#include "graphs/cuda/cuda_executor.hpp"

namespace graphsolve {

/// In Mode::loop the whole program is one graph.
std::unique_ptr<Runner> make_loop_runner(CudaExecutor& executor);

/// In Mode::replay and Mode::stream the host reads each loop's condition.
std::unique_ptr<Runner> make_host_driven_runner(CudaExecutor& executor, const RunOptions& options);

/// It launches the steps outside any graph, and does not wait unless the program holds a loop.
void launch_program(CudaExecutor& executor, const Program& program);

}  // namespace graphsolve
