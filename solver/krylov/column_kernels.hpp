#pragma once

#include "graphs/core/accumulators.hpp"
#include "graphs/core/kernel.hpp"
#include "solver/linalg/csr_view.hpp"
#include "solver/operators/direction.hpp"

// The kernels of solves that share their passes over a matrix. Null vectors are left out.
namespace graphsolve {

struct IsAnyRunning {
  static constexpr const char* name = "is any solve running?";
  PerColumn<const Flag*> flags;
  Flag* any;

  GS_HD void operator()() const {
    Flag found = 0;
    for (const Flag* flag : flags) found |= flag != nullptr && *flag != 0 ? 1 : 0;
    *any = found;
  }
};

struct PackDirections {
  static constexpr const char* name = "pack p = z + βp";
  PerColumn<NextDirection<float>> directions;
  RowPack<float>* packed;

  GS_HD void operator()(const Cell& cell) const {
    RowPack<float> pack{};
    PerColumn<float*> places{};
    GS_UNROLL
    for (int n = 0; n < pack_width; ++n) {
      if (directions[n].z == nullptr) continue;
      const NextDirection<float> direction = detail::begun(directions[n]);
      pack.of[n] = direction(cell);
      places[n] = direction.new_p;
    }
    GS_UNROLL
    for (int n = 0; n < pack_width; ++n) {
      if (places[n] != nullptr) places[n][cell.index] = pack.of[n];
    }
    packed[cell.index] = pack;
  }
};

/// y = Ax, and x·y.
template <class X>
struct MultiplyPack {
  static constexpr const char* name = "product with a pack";
  using Accumulator = PackOfSums<Sum>;
  int lanes;
  CsrView<double> a;
  const RowPack<X>* x;
  PerColumn<double*> y;
  PerColumn<double*> dots;

  template <class Group>
  GS_HD void operator()(Index row, const Group& group, auto& sums) const {
    const RowPack<double> product = a.times(row, x, group);
    if (!group.leads()) return;
    const RowPack<X> own = x[row];
    GS_UNROLL
    for (int n = 0; n < pack_width; ++n) {
      if (y[n] != nullptr) sums.of[n].add_product(own.of[n], y[n][row] = product.of[n]);
    }
  }
  GS_HD void finish(const auto& sums) const { sums.store(dots); }
};

}  // namespace graphsolve
