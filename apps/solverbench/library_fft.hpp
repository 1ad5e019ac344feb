#pragma once

#include "apps/solverbench/workbench.hpp"

namespace graphsolve::bench {

/// The milliseconds of one graph that solves a periodic box of this size in FP64: cuFFT, a product with stored
/// factors, and cuFFT again. It checks no residual.
double time_library_fft(Executor& gpu, const Grid& grid, const Workbench& vectors, const RunOptions& run);

}  // namespace graphsolve::bench
