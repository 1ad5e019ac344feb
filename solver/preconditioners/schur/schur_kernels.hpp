#pragma once

#include "solver/krylov/apply_kernels.hpp"
#include "solver/linalg/csr_view.hpp"

// In the blocks' order the matrix is [K E; F C], and S = C − F·K⁻¹·E. With D as K's diagonal, the *reach* u =
// K⁻¹·D·1 says how much more a row of K yields to a smooth load than to its own. It is 1 for a mass, and large
// for a viscous flow. −S⁻¹ is taken as (F·W·E − C)⁻¹ + V·(N − C)⁻¹. The *far* part has W = u/D, and is Darcy's
// law. In the *near* part, the diagonal N of F·D⁻¹·E is the pressure's mass over the viscosity, and V is its
// viscous share.
namespace graphsolve {

struct GatherEntries {
  static constexpr const char* name = "gather a block's entries";
  /// A row for each entry, with the positions that add up to it.
  PatternView sources;
  const double* from;
  double* to;

  GS_HD void operator()(const Cell& entry) const {
    double sum = 0;
    for (Index n = sources.begin(entry.index); n < sources.end(entry.index); ++n)
      sum += from[sources.columns[n]];
    to[entry.index] = sum;
  }
};

/// Nested preconditioners divide by the diagonal, so a zero becomes 1.
struct MendDiagonal {
  static constexpr const char* name = "mend a block's diagonal";
  PatternView pattern;
  double* values;
  double* diagonal;

  GS_HD void operator()(const Cell& row) const {
    double& value = values[pattern.find(row.index, row.index)];
    if (value == 0) value = 1;
    diagonal[row.index] = value;
  }
};

struct SchurKernel {
  /// The matrix keeps its own order, and its dense rows appear empty.
  CsrView<double> a;
  /// The original of each row in the blocks' order, and the way back.
  const Index* order;
  const Index* places;
  Index first_rows;
  /// [E; C], without C's entries off its diagonal.
  CsrView<double> right;
  const double* diagonal;
  const double* reach;
  /// The weights are in the original order. They scale K to a unit diagonal, and then each row of F to a length
  /// of 1.
  double* row_weights;

  GS_HD double reach_of(Index row) const { return reach[row] > 1 ? reach[row] : 1; }
  GS_HD bool is_dense_constraint(Index number) const { return a.is_dense(order[first_rows + number]); }
};

/// [W·E; −I], so that one product with [F C] gives F·W·E − C. Dense constraints are left out.
struct WeighCouplings : SchurKernel {
  static constexpr const char* name = "weigh the couplings";
  double* weighted;

  GS_HD void operator()(const Cell& cell) const {
    const Index row = cell.index;
    if (row < first_rows) row_weights[order[row]] = 1 / std::sqrt(std::fabs(diagonal[row]));
    for (Index n = right.begin(row); n < right.end(row); ++n) {
      if (row >= first_rows) {
        weighted[n] = -1;
      } else {
        weighted[n] =
            is_dense_constraint(right.columns[n]) ? 0 : right.values[n] / diagonal[row] * reach_of(row);
      }
    }
  }
};

/// Finds V and the near part's diagonal, and a dense constraint's one entry in the far part.
struct ShapeComplement : SchurKernel {
  static constexpr const char* name = "shape the Schur complement";
  int lanes;
  PatternView far;
  double* far_values;
  /// These hold C, and become C − N.
  PatternView near;
  double* near_values;
  double* viscous_shares;

  /// The diagonals of F·D⁻¹·E, of its viscous share, of F·W·E, and of F·|D|⁻¹·Fᵀ.
  struct Diagonals {
    double near = 0, viscous = 0, far = 0, squares = 0;
    /// A dense constraint on other constraints alone takes this for its diagonal, which has their sign.
    double beyond = 0;

    GS_HD void merge(const Diagonals& other) {
      near += other.near;
      viscous += other.viscous;
      far += other.far;
      squares += other.squares;
      beyond += other.beyond;
    }
  };

  template <class Group>
  GS_HD void operator()(Index number, const Group& group) const {
    const Diagonals sums = group.merge([&](int lane) { return sum(number, lane); });
    if (!group.leads()) return;
    const double own = right.values[right.begin(first_rows + number)];
    const double square = sums.squares + std::fabs(own);
    row_weights[order[first_rows + number]] = square > 0 ? 1 / std::sqrt(square) : 0;
    const bool is_dense = is_dense_constraint(number);
    viscous_shares[number] = sums.near != 0 && !is_dense ? sums.viscous / sums.near : 0;
    near_values[near.find(number, number)] = own != sums.near ? own - sums.near : -sums.beyond;
    if (is_dense) far_values[far.find(number, number)] = own != sums.far ? sums.far - own : sums.beyond;
  }

  GS_HD double share_beyond(Index other, double coupling) const {
    const double pivot = is_dense_constraint(other) ? 0 : far_values[far.find(other, other)];
    return pivot != 0 ? coupling / pivot * coupling : 0;
  }

  GS_HD Diagonals sum(Index number, int lane) const {
    const Index row = order[first_rows + number];
    Diagonals sums;
    for (Index n = a.offsets[row] + lane; n < a.offsets[row + 1]; n += lanes) {
      const Index other = places[a.columns[n]];
      if (other >= first_rows) {
        if (a.is_dense(row)) sums.beyond += share_beyond(other - first_rows, a.values[n]);
        continue;
      }
      const Index mirror = right.find(other, number);
      const double ratio = a.values[n] / diagonal[other];
      const double term = mirror != nowhere ? ratio * right.values[mirror] : 0;
      sums.merge(
          {term, term * (1 - 1 / reach_of(other)), term * reach_of(other), std::fabs(ratio * a.values[n])});
    }
    return sums;
  }
};

struct TakeSecondBlock {
  static constexpr const char* name = "take r₂";
  const Index* order;
  const double* r;
  double* second;

  GS_HD void operator()(const Cell& cell) const { second[cell.index] = r[order[cell.index]]; }
};

struct FinishSecondBlock {
  static constexpr const char* name = "z₂ = S⁻¹r₂";
  ScaledVector far, near;
  const double* viscous_shares;
  double* second;

  GS_HD void begin() {
    far.begin();
    near.begin();
  }
  GS_HD void operator()(const Cell& cell) const {
    second[cell.index] = std::fma(viscous_shares[cell.index], near[cell.index], -far[cell.index]);
  }
};

struct TakeFirstBlock {
  static constexpr const char* name = "r₁ − E·z₂";
  int lanes;
  CsrView<double> right;
  const Index* order;
  const double* r;
  const double* second;
  double* first;

  template <class Group>
  GS_HD void operator()(Index row, const Group& group) const {
    const double rest = r[order[row]] - right.times(row, second, group);
    if (group.leads()) first[row] = rest;
  }
};

struct JoinBlocks {
  static constexpr const char* name = "join z, r·z";
  using Accumulator = Sum;
  ScaledVector first;
  const double* second;
  const Index* places;
  Index first_rows;
  const double* r;
  double* z;
  double* rho;

  GS_HD void begin() { first.begin(); }
  GS_HD void operator()(const Cell& cell, auto& sum) const {
    const Index place = places[cell.index];
    sum.add_product(r[cell.index],
                    z[cell.index] = place < first_rows ? first[place] : second[place - first_rows]);
  }
  GS_HD void finish(const auto& sum) const { *rho = sum.value(); }
};

}  // namespace graphsolve
