#pragma once

#include "graphs/core/kernel.hpp"
#include "solver/preconditioners/split/graphs.hpp"

// A K-cycle (Notay and Vassilevski, 2008) solves a coarse level by up to two steps of flexible CG, each with
// one cycle. The first gives the direction c, and the second d.
namespace graphsolve {

/// They live in device memory.
struct KScalars {
  /// The second step is being taken.
  Flag goes_on;
  /// c·Ac
  double curvature;
  /// Of c and of d in the solution.
  double first_share, second_share;
};

template <class T>
struct KStep {
  CoarseGraph<T> graph;
  KScalars* scalars;
  T* b;
  T* c;
  /// It holds d, and then the solution.
  T* x;
  /// Ac, until the second cycle.
  T* product;
};

template <class S>
struct KProducts {
  std::array<S, 5> sums;

  GS_HD void merge(const KProducts& other) {
    GS_UNROLL
    for (int n = 0; n < 5; ++n) sums[n].merge(other.sums[n]);
  }
};

template <class T>
struct MeasureFirstStep : KStep<T> {
  static constexpr const char* name = "K-cycle: first step";
  using Accumulator = KProducts<Sum>;
  /// The share of the residual's norm that may be left without a second step.
  double good_enough;

  GS_HD void operator()(const Cell& cell, auto& found) const {
    const Index node = cell.index;
    if (node >= this->graph.nodes()) return;
    const double ac = this->product[node] = this->graph.product(node, [&](Index at) { return this->c[at]; });
    const double rhs = this->b[node];
    const double inverse = this->graph.inverse_diagonal[node];
    found.sums[0].add_product(this->c[node], ac);
    found.sums[1].add_product(this->c[node], rhs);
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
struct TakeFirstStep : KStep<T> {
  static constexpr const char* name = "K-cycle: residual";

  GS_HD void operator()(const Cell& cell) const {
    const Index node = cell.index;
    if (node >= this->graph.nodes()) return;
    this->b[node] = std::fma(static_cast<T>(-this->scalars->first_share), this->product[node], this->b[node]);
  }
};

template <class T>
struct MeasureSecondStep : KStep<T> {
  static constexpr const char* name = "K-cycle: second step";
  using Accumulator = KProducts<Sum>;

  GS_HD void operator()(const Cell& cell, auto& found) const {
    const Index node = cell.index;
    if (node >= this->graph.nodes()) return;
    const double ad = this->graph.product(node, [&](Index at) { return this->x[at]; });
    found.sums[0].add_product(this->x[node], ad);
    found.sums[1].add_product(this->c[node], ad);
    found.sums[2].add_product(this->x[node], this->b[node]);
  }
  GS_HD void finish(const auto& found) const {
    // If d is so nearly parallel to c, what is left of it is rounding.
    constexpr double least_new_share = 1e-4;
    KScalars& shares = *this->scalars;
    const double along_c = found.sums[1].value() / shares.curvature;
    const double curvature = found.sums[0].value() - along_c * found.sums[1].value();
    if (!(curvature > least_new_share * found.sums[0].value())) return;
    shares.second_share = found.sums[2].value() / curvature;
    shares.first_share -= along_c * shares.second_share;
  }
};

/// It also clears `goes_on`, so that the second step does not run when the cycle around it is skipped.
template <class T>
struct CombineSteps : KStep<T> {
  static constexpr const char* name = "K-cycle: solution";

  GS_HD void operator()(const Cell& cell) const {
    const Index node = cell.index;
    if (node == 0) this->scalars->goes_on = 0;
    if (node >= this->graph.nodes()) return;
    const auto second_share = static_cast<T>(this->scalars->second_share);
    const T first = static_cast<T>(this->scalars->first_share) * this->c[node];
    this->x[node] = second_share != 0 ? std::fma(second_share, this->x[node], first) : first;
  }
};

}  // namespace graphsolve
