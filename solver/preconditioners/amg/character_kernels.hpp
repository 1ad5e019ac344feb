#pragma once

#include "solver/preconditioners/amg/upwinding.hpp"
#include "solver/preconditioners/vote_kernels.hpp"

// What kind of matrix AMG has been given.
namespace graphsolve {

struct CountSigns : StoresTotal<Votes<6>> {
  static constexpr const char* name = "count the rows' signs";
  /// Only a coupled row, which has neighbours, votes. A balanced one nearly sums to zero, an overdrawn one's
  /// sum opposes its diagonal, a mixed one has entries of the diagonal's sign, and a negative one has such a
  /// diagonal.
  enum Kind { coupled, balanced, overdrawn, mixed, negative, oblique };
  CsrView<double> a;

  /// A row's diagonal, and the sum and the extreme of its other entries of each sign.
  struct Entries {
    double diagonal = 0, above = 0, below = 0, highest = 0, lowest = 0;
  };

  GS_HD Entries entries_of(Index row) const {
    Entries found;
    const Index end = a.end(row);
    for (Index n = a.begin(row); n < end; ++n) {
      const double other = a.columns[n] != row ? a.values[n] : 0;
      found.diagonal += a.values[n] - other;
      found.above += std::max(other, 0.0);
      found.below += std::min(other, 0.0);
      found.highest = std::max(found.highest, other);
      found.lowest = std::min(found.lowest, other);
    }
    return found;
  }

  GS_HD void operator()(const Cell& cell, Votes<6>& votes) const {
    const Index row = cell.index;
    const auto [diagonal, above, below, highest, lowest] = entries_of(row);
    if (above == below) return;
    const double size = std::fabs(diagonal) + above - below;
    const double sum = (diagonal < 0 ? -1 : 1) * (diagonal + above + below);
    votes.of[coupled].add(1);
    votes.of[balanced].add(std::fabs(sum) <= 0.002 * size ? 1 : 0);
    votes.of[overdrawn].add(sum < -0.02 * size ? 1 : 0);
    votes.of[mixed].add((diagonal < 0 ? -below : above) > 0.01 * size ? 1 : 0);
    votes.of[negative].add(diagonal < 0 ? 1 : 0);
    votes.of[oblique].add(
        is_oblique(row, diagonal < 0 ? highest : lowest, diagonal < 0 ? lowest : highest) ? 1 : 0);
  }

  /// An oblique row is a stencil in 2D with strong couplings along two lines, and a large one of the wrong
  /// sign.
  GS_HD bool is_oblique(Index row, double strongest, double most_wrong) const {
    if (a.end(row) - a.begin(row) > 9 || std::fabs(most_wrong) <= 0.15 * std::fabs(strongest)) return false;
    int strong = 0;
    for (Index n = a.begin(row); n < a.end(row); ++n)
      strong += a.columns[n] != row && a.values[n] / strongest > 0.3 ? 1 : 0;
    return strong >= 4;
  }
};

/// Ghosts are left out.
struct CountDisagreement : StoresTotal<Votes<2>> {
  static constexpr const char* name = "count disagreeing couplings";
  enum Kind { coupled, disagreeing };
  CsrView<double> a;
  const double* mode;

  GS_HD void operator()(const Cell& cell, Votes<2>& votes) const {
    const Index row = cell.index;
    const double diagonal = a.at(row, row);
    double all = 0;
    double alike = 0;
    for (Index n = a.begin(row); n < a.end(row); ++n) {
      if (a.columns[n] == row || a.columns[n] >= a.rows) continue;
      const double term = a.values[n] * mode[a.columns[n]];
      all += std::fabs(term);
      alike += (term < 0) == (diagonal * mode[row] < 0) ? std::fabs(term) : 0;
    }
    votes.of[coupled].add(all != 0 ? 1 : 0);
    votes.of[disagreeing].add(alike > 0.4 * all ? 1 : 0);
  }
};

struct CountFlow : SampleKernel, StoresTotal<Votes<3>> {
  static constexpr const char* name = "look for flow";
  /// A coupled row has neighbours. Flow outweighs diffusion in a one-sided row, and is not upwinded in a
  /// central one.
  enum Kind { coupled, one_sided, central };

  GS_HD void operator()(const Cell& sample, Votes<3>& votes) const {
    const Index i = row_of(sample);
    const double diagonal = a.at(i, i);
    double all = 0;
    double skew = 0;
    double lacking = 0;
    for (Index n = a.begin(i); n < a.end(i) && diagonal != 0; ++n) {
      const Index j = a.columns[n];
      if (j == i || j >= a.rows || a.is_dense(j)) continue;
      const CouplingPair pair = CouplingPair::of(a, i, j, diagonal);
      // Neither a jump in the coefficients nor a row's own scale is a flow.
      const double unscaled_mirror = a.at(j, i) / diagonal;
      all += std::fabs(pair.own);
      // A flow comes with some diffusion. Entries that cancel couple two fields.
      if (std::fabs(pair.own + unscaled_mirror) <= 1e-9 * std::fabs(pair.own)) continue;
      skew += std::fabs(pair.own) *
              std::min(difference(pair.own, pair.mirror), difference(pair.own, unscaled_mirror));
      lacking += pair.lacking_diffusion();
    }
    if (all == 0) return;
    votes.of[coupled].add(1);
    votes.of[one_sided].add(skew > 0.15 * all ? 1 : 0);
    votes.of[central].add(lacking > 0.1 * all ? 1 : 0);
  }

  GS_HD static double difference(double x, double y) {
    return x != y ? std::fabs(x - y) / (std::fabs(x) + std::fabs(y)) : 0;
  }
};

/// In elasticity a row is coupled to every component, but a shift of one of them exerts no force.
struct CountElasticRows : SampleKernel, StoresTotal<Votes<2>> {
  static constexpr const char* name = "look for elasticity";
  enum Kind { coupled, elastic };
  /// A node has 2 or 3 rows.
  Index block;
  /// Unless it is zero, each component has so many rows in one piece.
  Count nodes_by_component;
  const Count* numbers;

  GS_HD Count number_of(Index entry) const { return numbers != nullptr ? numbers[entry] : entry; }
  GS_HD Index component_of(Index entry) const {
    const Count number = number_of(entry);
    return static_cast<Index>(nodes_by_component != 0 ? number / nodes_by_component : number % block);
  }

  GS_HD void operator()(const Cell& sample, Votes<2>& votes) const {
    const Index row = row_of(sample);
    const double all = a.off_diagonal_sum(row);
    if (all == 0) return;
    votes.of[coupled].add(1);
    double across = 0;
    for (Index other = 0; other < block; ++other) {
      const Index component = (component_of(row) + other) % block;
      double sum = 0;
      double size = 0;
      for (Index n = a.begin(row); n < a.end(row); ++n) {
        const double value = component_of(a.columns[n]) == component ? a.values[n] : 0;
        sum += value;
        size += std::fabs(value);
      }
      // A mass adds to the row's own component.
      if (std::fabs(sum) > (other == 0 ? 0.05 : 2e-4) * size + 1e-12 * all) return;
      across += other == 0 ? 0 : size;
    }
    if (across > 0.01 * all) votes.of[elastic].add(1);
  }
};

}  // namespace graphsolve
