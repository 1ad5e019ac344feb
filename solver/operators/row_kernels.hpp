#pragma once

#include "graphs/core/kernel.hpp"
#include "solver/linalg/row_scales.hpp"
#include "solver/operators/direction.hpp"
#include "solver/operators/product.hpp"
#include "solver/operators/residual.hpp"

// The kernels of every operator that can compute one row at a time. A `Rows` type has `dimensions`, `batch`,
// `product(cell, x)`, `magnitude(cell, x)` and `diagonal(cell)`, where x is a function of a cell. If its
// cells differ in volume, it has `weights` too. It may have a more accurate `residual(cell, b, x)`, and an
// `rhs(cell, b)` that gives the part of b that can be solved for.
namespace graphsolve {

template <class Rows>
concept HasWeights = requires(Rows rows) { rows.weights; };

template <class Rows>
concept HasResidual = requires(Rows rows) { rows.residual(Cell{}, 0.0, ValueAt<double>{}); };

template <class Rows>
concept HasRhs = requires(Rows rows) { rows.rhs(Cell{}, 0.0); };

template <class Rows>
struct RowKernel {
  static constexpr int dimensions = Rows::dimensions;
  static constexpr int batch = Rows::batch;
  Rows rows;

  GS_HD double weight([[maybe_unused]] const Cell& cell) const {
    if constexpr (HasWeights<Rows>) {
      return rows.weights.in_product(cell);
    } else {
      return 1;
    }
  }
};

template <class Rows>
struct ApplyRows : RowKernel<Rows> {
  static constexpr const char* name = "y = Ax";
  View<const double> x;
  View<double> y;

  GS_HD double read(const Cell& cell) const { return this->rows.product(cell, ValueAt<double>{x.data}); }
  GS_HD void operator()(const Cell& cell, double product) const { y[cell.index] = product; }
};

template <class Rows, class Z>
struct ApplyToDirection : RowKernel<Rows> {
  static constexpr const char* name = "p = z + βp, q = Ap, p·q";
  using Accumulator = Sum;
  NextDirection<Z> direction;
  View<double> q;
  double* curvature;

  struct Values {
    Z p;
    double q;
  };

  GS_HD void begin() { direction.begin(); }
  GS_HD const std::uint8_t* busy_cells() const
    requires HasWeights<Rows>
  {
    return this->rows.weights.busy;
  }
  GS_HD Values read(const Cell& cell) const { return {direction(cell), this->rows.product(cell, direction)}; }
  GS_HD void operator()(const Cell& cell, const Values& values, auto& sum) const {
    direction.new_p[cell.index] = values.p;
    if constexpr (!IsAppliedAgain<Rows>) q[cell.index] = values.q;
    sum.add_product(this->weight(cell) * values.p, values.q);
  }
  GS_HD void finish(const auto& sum) const { *curvature = sum.value(); }
};

template <class Rows>
struct FreshResidual : RowKernel<Rows> {
  static constexpr const char* name = "r = b − Ax, norms";
  static constexpr int batch = 1;  // The ten sums already fill the registers.
  using Accumulator = ResidualSums<Sum>;
  ResidualArguments arguments;
  double b_mean = 0;

  struct Values {
    RowResidual r;
    double b, magnitude;
  };

  GS_HD void begin() { b_mean = arguments.b_mean != nullptr ? *arguments.b_mean : 0; }
  GS_HD Values read(const Cell& cell) const {
    const ValueAt<double> x{arguments.x.data};
    double b = arguments.b[cell.index] - b_mean;
    if constexpr (HasRhs<Rows>) b = this->rows.rhs(cell, b);
    return {residual(cell, b, x), b, this->rows.magnitude(cell, x)};
  }
  GS_HD void operator()(const Cell& cell, const Values& values, auto& norms) const {
    arguments.r[cell.index] = values.r.value;
    const double weight = this->weight(cell);
    norms.add(std::sqrt(weight), weight, values.r, values.b, values.magnitude);
  }
  GS_HD RowResidual residual(const Cell& cell, double b, const ValueAt<double>& x) const {
    if constexpr (HasResidual<Rows>) {
      return this->rows.residual(cell, b, x);
    } else {
      const double r = b - this->rows.product(cell, x);
      return {r, r};
    }
  }
  GS_HD void finish(const auto& norms) const { *arguments.norms = norms.value(); }
};

template <class Rows>
struct ExtractDiagonal : RowKernel<Rows> {
  static constexpr const char* name = "diagonal";
  static constexpr int batch = 1;
  View<double> d;

  GS_HD void operator()(const Cell& cell) const { d[cell.index] = this->rows.diagonal(cell); }
};

template <class Rows>
struct MeasureRowScales : RowKernel<Rows> {
  static constexpr const char* name = "range of the rows' scales";
  using Accumulator = ScaleRange;
  RowScales* scales;

  struct Ones {
    GS_HD double operator()(const Cell& /*cell*/) const { return 1; }
  };

  GS_HD double read(const Cell& cell) const {
    const double weight = this->weight(cell);
    return weight != 0 ? std::sqrt(weight) * this->rows.magnitude(cell, Ones{}) : 0;
  }
  GS_HD void operator()(const Cell& /*cell*/, double size, ScaleRange& range) const { range.add(size); }
  GS_HD void finish(const ScaleRange& range) const { *scales = range.value(); }
};

/// A rank updates the ghosts of p itself, so that only z travels.
template <class Z>
struct UpdateDirection {
  static constexpr const char* name = "p = z + βp in ghosts";
  static constexpr int batch = 4;
  static constexpr bool wants_whole_batches = true;
  NextDirection<Z> direction;

  const Index* ghosts;

  struct Values {
    Index ghost;
    Z p;
  };

  GS_HD void begin() { direction.begin(); }
  GS_HD Values read(const Cell& entry) const {
    const Index ghost = ghosts[entry.index];
    return {ghost, direction({{}, ghost})};
  }
  GS_HD void operator()(const Cell& /*entry*/, const Values& values) const {
    direction.new_p[values.ghost] = values.p;
  }
};

/// It also copies p, for operators that need their input in one fixed array.
template <class Z>
struct StoreDirection {
  static constexpr const char* name = "p = z + βp";
  static constexpr int batch = 4;
  NextDirection<Z> direction;
  View<double> copy;

  GS_HD void begin() { direction.begin(); }
  GS_HD Z read(const Cell& cell) const { return direction(cell); }
  GS_HD void operator()(const Cell& cell, Z p) const {
    direction.new_p[cell.index] = p;
    copy[cell.index] = p;
  }
};

}  // namespace graphsolve

/// The device entries that a RowOperator over this `Rows` type needs.
#define GS_DEVICE_ROW_KERNELS(...)                         \
  GS_DEVICE_KERNEL(ApplyRows<__VA_ARGS__>);                \
  GS_DEVICE_KERNEL(ApplyToDirection<__VA_ARGS__, double>); \
  GS_DEVICE_KERNEL(ApplyToDirection<__VA_ARGS__, float>);  \
  GS_DEVICE_KERNEL(FreshResidual<__VA_ARGS__>);            \
  GS_DEVICE_KERNEL(MeasureRowScales<__VA_ARGS__>);         \
  GS_DEVICE_KERNEL(ExtractDiagonal<__VA_ARGS__>)
