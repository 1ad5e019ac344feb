#include "apps/solverbench/library_fft.hpp"

#include <cufft.h>
#include <fmt/format.h>

#include "apps/solverbench/bench_kernels.hpp"

namespace graphsolve::bench {
namespace {

void check(cufftResult status) {
  if (status != CUFFT_SUCCESS)
    throw MachineError(fmt::format("cuFFT failed with the status {}", static_cast<int>(status)));
}

class FftPlan {
 public:
  FftPlan(const Grid& grid, cufftType type) {
    std::vector<int> counts(grid.cells.counts.rend() - grid.dimensions, grid.cells.counts.rend());
    check(cufftPlanMany(&handle_, grid.dimensions, counts.data(), nullptr, 1, 0, nullptr, 1, 0, type, 1));
  }
  FftPlan(const FftPlan&) = delete;
  FftPlan& operator=(const FftPlan&) = delete;
  ~FftPlan() { cufftDestroy(handle_); }

  cufftHandle on(void* stream) const {
    check(cufftSetStream(handle_, static_cast<cudaStream_t>(stream)));
    return handle_;
  }

 private:
  cufftHandle handle_ = 0;
};

}  // namespace

double time_library_fft(Executor& gpu, const Grid& grid, const Workbench& vectors, const RunOptions& run) {
  const Extent modes{grid.cells[0] / 2 + 1, grid.cells[1], grid.cells[2]};
  const Buffer<double> factors(gpu, modes.cells());
  const Buffer<double> amplitudes(gpu, 2 * modes.cells());
  run_now(gpu, modes, InvertEigenvalues{grid, factors.view()});
  const FftPlan forward(grid, CUFFT_D2Z);
  const FftPlan back(grid, CUFFT_Z2D);
  auto* complex = reinterpret_cast<cufftDoubleComplex*>(amplitudes.data());

  Recorder rec;
  rec.call("cuFFT", [&](void* stream) {
    check(
        cufftExecD2Z(forward.on(stream), const_cast<double*>(vectors.b().data), complex));  // It is only read.
  });
  rec.run(amplitudes.size(), ScaleAmplitudes{factors.view(), amplitudes.view()});
  rec.call("cuFFT", [&](void* stream) { check(cufftExecZ2D(back.on(stream), complex, vectors.x().data)); });
  const std::unique_ptr<Runner> runner = gpu.make_runner(run);
  runner->load(rec.finish());
  return vectors.time([&] { runner->run(); });
}

}  // namespace graphsolve::bench
