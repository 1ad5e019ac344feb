// Captures, replays and patches kernels of your own, with no solver.
#include <iostream>

#include "kernels.hpp"

namespace {

struct Add {
  double* values;
  double amount;

  HOST_DEVICE void operator()(int i, int /*j*/) const { values[i] += amount; }
};

}  // namespace

int main() try {
  const graphsolve::Device device = example_device();
  graphsolve::Array values(device, 1000);
  graphsolve::Replay replay(device);
  for (const double amount : {1.0, 0.25}) {
    const Add add{values.data(), amount};
    replay.record([=](graphsolve::StreamHandle stream) { for_each_cell(device, stream, 1000, 1, add); });
    for (int launch = 0; launch < 100; ++launch) replay.launch();
  }
  const double sum = values.download().back();
  const graphsolve::GraphCounts counts = replay.graph_counts();
  std::cout << sum << " on " << device.name() << ", with " << counts.instantiations << " instantiation and "
            << counts.updates << " update\n";
  return sum == 125 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
