#pragma once

#include "graphs/core/accumulators.hpp"
#include "graphs/core/kernel.hpp"
#include "solver/linalg/box_view.hpp"
#include "solver/linalg/weights.hpp"

namespace graphsolve {

struct Fill {
  static constexpr const char* name = "fill";
  View<double> x;
  double value;

  GS_HD void operator()(const Cell& cell) const { x[cell.index] = value; }
};

/// Sets the entries of weight zero.
struct FillGaps {
  static constexpr const char* name = "fill solid and fixed cells";
  RuntimeWeights weights;
  /// Null stands for zero.
  const double* values;
  View<double> x;

  GS_HD void operator()(const Cell& cell) const {
    if (weights.at(cell) == 0) x[cell.index] = values != nullptr ? values[cell.index] : 0;
  }
};

/// y = a·x + b·y. With b = 0, y is not read.
struct Combine {
  static constexpr const char* name = "y = a·x + b·y";
  double a;
  View<const double> x;
  double b;
  View<double> y;

  GS_HD void operator()(const Cell& cell) const {
    const double term = a * x[cell.index];
    y[cell.index] = b == 0 ? term : std::fma(b, y[cell.index], term);
  }
};

template <class T>
struct CopyToFp64 {
  static constexpr const char* name = "copy to FP64";
  static constexpr int batch = 4;
  const T* from;
  View<double> to;

  GS_HD T read(const Cell& cell) const { return from[cell.index]; }
  GS_HD void operator()(const Cell& cell, T value) const { to[cell.index] = value; }
};

struct DotProduct {
  static constexpr const char* name = "dot product";
  static constexpr int batch = 4;
  using Accumulator = Sum;
  RuntimeWeights weights;
  View<const double> x, y;
  double* result;

  GS_HD std::array<double, 2> read(const Cell& cell) const {
    return {weights.at(cell) * x[cell.index], y[cell.index]};
  }
  GS_HD void operator()(const Cell& /*cell*/, const std::array<double, 2>& pair, auto& sum) const {
    sum.add_product(pair[0], pair[1]);
  }
  GS_HD void finish(const auto& sum) const { *result = sum.value(); }
};

/// With `refine`, it measures what is left after taking out the mean found before.
template <class Weights>
struct MeasureMean {
  static constexpr const char* name = "mean";
  static constexpr int batch = 4;
  using Accumulator = Sum;
  Weights weights;
  BoxView<const double> x;
  double* mean;
  bool refine = false;
  double estimate = 0;

  GS_HD void begin() { estimate = refine ? *mean : 0; }
  GS_HD double read(const Cell& cell) const { return weights.at(cell) * (x[cell.index] - estimate); }
  GS_HD void operator()(const Cell& /*cell*/, double value, auto& sum) const { sum.add(value); }
  GS_HD void finish(const auto& sum) const { *mean = estimate + sum.value() / weights.total; }
};

/// Sums a value that each rank has found for itself.
struct AddUp {
  static constexpr const char* name = "add up the ranks' parts";
  using Accumulator = Sum;
  const double* part;
  double* total;

  GS_HD void operator()(const Cell& /*only*/, auto& sum) const { sum.add(*part); }
  GS_HD void finish(const auto& sum) const { *total = sum.value(); }
};

/// Sets a flag on all ranks if any has set it.
struct SpreadFlag {
  static constexpr const char* name = "spread a flag";
  using Accumulator = Tally;
  Flag* flag;

  GS_HD void operator()(const Cell& /*only*/, Tally& set) const { set.add(*flag != 0 ? 1 : 0); }
  GS_HD void finish(const Tally& set) const { *flag = set.value() > 0 ? 1 : 0; }
};

struct SubtractMean {
  static constexpr const char* name = "subtract mean";
  static constexpr int batch = 4;
  View<double> x;
  const double* mean;

  GS_HD double read(const Cell& cell) const { return x[cell.index] - *mean; }
  GS_HD void operator()(const Cell& cell, double value) const { x[cell.index] = value; }
};

struct Distance {
  Norm<ReproducibleSum> norm;
  Maximum largest;

  GS_HD void merge(const Distance& other) {
    norm.merge(other.norm);
    largest.merge(other.largest);
  }
};

template <class Weights>
struct MeasureDistance : StoresTotal<Distance> {
  static constexpr const char* name = "distance";
  Weights weights;
  View<const double> x, y;

  GS_HD void operator()(const Cell& cell, Distance& distance) const {
    const double weight = weights.at(cell);
    if (weight == 0) return;
    const double difference = x[cell.index] - y[cell.index];
    distance.norm.add(std::sqrt(weight) * difference);
    distance.largest.add(std::fabs(difference));
  }
};

}  // namespace graphsolve
