#pragma once

#include "graphs/core/accumulators.hpp"
#include "solver/linalg/csr_view.hpp"
#include "solver/linalg/hash.hpp"

// Rows vote on what kind of matrix they form, so that no sum depends on its order.
namespace graphsolve {

template <int N>
struct Votes {
  std::array<Tally, N> of;

  GS_HD void merge(const Votes& other) {
    GS_UNROLL
    for (int n = 0; n < N; ++n) of[n].merge(other.of[n]);
  }
};

/// Spreads its items over the rows, out of step with any mesh.
struct SampleKernel {
  CsrView<double> a;
  Index samples;

  GS_HD Index row_of(const Cell& sample) const {
    const Index stride = a.rows / samples;
    return sample.index * stride + static_cast<Index>(shuffled(sample.index) % static_cast<unsigned>(stride));
  }
};

}  // namespace graphsolve
