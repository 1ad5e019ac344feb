#pragma once

#include "graphs/core/kernel.hpp"
#include "solver/preconditioners/split/cycle_kernels.hpp"

// A K-cycle (Notay and Vassilevski, 2008) solves a coarse level by up to two cycles. The first turns b into c,
// and the second b − Ac into d. The solution is the mix of c and d that leaves the error the least energy. A
// V-cycle takes twice the iterations on a swarm of bubbles, and a W-cycle, which would need no sums, is often
// indefinite.
namespace graphsolve {

/// A K-cycle's scalars live in device memory.
struct KScalars {
  /// The second cycle is being taken.
  Flag goes_on;
  /// c·Ac
  double curvature;
  /// The solution takes these multiples of c and of d.
  double first_share, second_share;
};

template <class T>
struct KStep {
  KScalars* scalars;
  T* b;
  T* c;
  /// This vector holds d, and then the solution.
  T* x;
  /// Only a level that ranks share has these, one for each node.
  const std::uint8_t* is_owned = nullptr;

  GS_HD bool is_summed(Index node) const { return is_owned == nullptr || is_owned[node] != 0; }
};

template <class S, int Size>
struct KProducts {
  std::array<S, Size> sums;

  GS_HD void merge(const KProducts& other) {
    GS_UNROLL
    for (int n = 0; n < Size; ++n) sums[n].merge(other.sums[n]);
  }
};

template <class S>
struct FirstProducts : KProducts<S, 5> {};
template <class S>
struct SecondProducts : KProducts<S, 3> {};

/// Measures c, replaces b with b − Ac, and starts the second cycle.
template <class T>
struct MeasureFirstStep : NodeRowKernel<T>, KStep<T> {
  static constexpr const char* name = "K-cycle: first step";
  using Accumulator = FirstProducts<Sum>;
  FirstSweep<T> first_sweep;
  /// The share of the residual's norm that the best multiple of c may leave, without a second cycle.
  double good_enough;

  GS_HD void operator()(Index node, const auto& group, const auto& fetched, auto& found) const {
    const T own = this->c[node];
    const T rhs = this->b[node];
    const T inverse = this->graph.inverse_diagonal[node];
    const T ac = this->product(group, fetched, own, NodeValues<T>{this->c});
    if (!group.leads()) return;
    this->b[node] = rhs - ac;
    first_sweep.take(node, inverse, rhs - ac);
    if (!this->is_summed(node)) return;
    found.sums[0].add_product(own, ac);
    found.sums[1].add_product(own, rhs);
    found.sums[2].add_product(inverse * rhs, rhs);
    found.sums[3].add_product(inverse * rhs, ac);
    found.sums[4].add_product(inverse * ac, ac);
  }
  GS_HD void finish(const auto& found) const {
    const double curvature = found.sums[0].value();
    const double step = curvature > 0 ? found.sums[1].value() / curvature : 0;
    const double before = found.sums[2].value();
    const double after = before - step * (2 * found.sums[3].value() - step * found.sums[4].value());
    *this->scalars = {step > 0 && after > good_enough * good_enough * before ? 1 : 0, curvature, step, 0};
  }
};

template <class T>
struct MeasureSecondStep : NodeRowKernel<T>, KStep<T> {
  static constexpr const char* name = "K-cycle: second step";
  using Accumulator = SecondProducts<Sum>;

  GS_HD void operator()(Index node, const auto& group, const auto& fetched, auto& found) const {
    const T own = this->x[node];
    const T first = this->c[node];
    const T rhs = this->b[node];
    const T ad = this->product(group, fetched, own, NodeValues<T>{this->x});
    if (!group.leads() || !this->is_summed(node)) return;
    found.sums[0].add_product(own, ad);
    found.sums[1].add_product(first, ad);
    found.sums[2].add_product(own, rhs);
  }
  GS_HD void finish(const auto& found) const {
    // If d is so nearly parallel to c, what is left of it is rounding.
    constexpr double least_new_share = 1e-4;
    KScalars& shares = *this->scalars;
    const double c_ad = found.sums[1].value();
    const double along_c = c_ad / shares.curvature;
    const double curvature = found.sums[0].value() - along_c * c_ad;
    if (!(curvature > least_new_share * found.sums[0].value())) return;
    shares.second_share = (found.sums[2].value() + (1 - shares.first_share) * c_ad) / curvature;
    shares.first_share -= along_c * shares.second_share;
  }
};

/// Mixes c and d. It also clears `goes_on`, so that the second cycle does not run when the cycle around it is
/// skipped.
template <class T>
struct CombineSteps : NodeKernel<T>, KStep<T> {
  static constexpr const char* name = "K-cycle: solution";
  static constexpr int batch = 4;
  T first_share = 0, second_share = 0;

  GS_HD void begin() {
    NodeKernel<T>::begin();
    first_share = static_cast<T>(this->scalars->first_share);
    second_share = static_cast<T>(this->scalars->second_share);
  }
  GS_HD T read(const Cell& node) const {
    if (node.index >= this->nodes) return 0;
    const T first = first_share * this->c[node.index];
    return second_share != 0 ? std::fma(second_share, this->x[node.index], first) : first;
  }
  GS_HD void operator()(const Cell& node, T solution) const {
    if (node.index == 0) this->scalars->goes_on = 0;
    if (node.index < this->nodes) this->x[node.index] = solution;
  }
};

}  // namespace graphsolve
