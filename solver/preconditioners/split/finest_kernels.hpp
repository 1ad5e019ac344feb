#pragma once

#include "graphs/core/kernel.hpp"
#include "solver/linalg/hash.hpp"
#include "solver/linalg/numbering.hpp"
#include "solver/linalg/scaling.hpp"
#include "solver/preconditioners/split/graphs.hpp"

// The kernels that read a grid's own coefficients.
namespace graphsolve {

/// The symmetric matrix of a StencilOperator, without any negative reaction, which a smoother could not take.
struct DefiniteCells {
  static constexpr int dimensions = 3;
  Lattice lattice;
  StoredCoefficients<double> source;
  /// The weights are null if all are 1.
  const double* weights;

  GS_HD double sink(const Cell& cell) const {
    const double uniform = source.reaction * (weights != nullptr ? weights[cell.index] : 1);
    return std::max(0.0,
                    source.cell_reaction != nullptr ? uniform + source.cell_reaction[cell.index] : uniform);
  }
  GS_HD double conductance(const Cell& cell) const {
    double sum = 0;
    GS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (source.faces[axis] == nullptr) continue;
      const double* face = source.faces[axis] + lattice.lower_face(cell, axis);
      sum += face[0] + face[lattice.stride(axis)];
    }
    return sum;
  }
};

struct DiagonalRange {
  /// `smallest` holds the largest of the negated values.
  Maximum largest, smallest;

  GS_HD void merge(const DiagonalRange& other) {
    largest.merge(other.largest);
    smallest.merge(other.smallest);
  }
};

/// Chooses the scale that puts the diagonal in the middle of the range of floats.
struct FindSplitScale : DefiniteCells {
  static constexpr const char* name = "range of the diagonal";
  using Accumulator = DiagonalRange;
  double* scale;

  GS_HD void operator()(const Cell& cell, DiagonalRange& range) const {
    const double diagonal = conductance(cell) + sink(cell);
    if (!(diagonal > 0)) return;
    range.largest.add(diagonal);
    range.smallest.add(-diagonal);
  }
  GS_HD void finish(const DiagonalRange& range) const {
    // Coarse links are sums, so the large end needs room above it.
    constexpr double widest_half = 0x1p90;
    const double largest = range.largest.value();
    const double middle =
        std::max(std::sqrt(largest) * std::sqrt(-range.smallest.value()), largest / widest_half);
    *scale = 1 / power_of_two_near(middle);
  }
};

template <class T>
struct ScaleCells : DefiniteCells {
  static constexpr const char* name = "scale the finest level";
  const double* scale;
  InverseDiagonal<CompactCoefficients<T>> inverse_diagonal;

  GS_HD void operator()(const Cell& cell) const {
    const CompactCoefficients<T>& compact = inverse_diagonal.layout;
    const Index place = compact.place_of(cell);
    const double factor = *scale;
    const auto stored = [&](double value) { return static_cast<Stored<T>>(static_cast<T>(factor * value)); };
    double own = sink(cell);
    const double diagonal = conductance(cell) + own;
    GS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (source.faces[axis] == nullptr) continue;
      const double* face = source.faces[axis] + lattice.lower_face(cell, axis);
      const bool is_last = lattice.is_last(cell, axis);
      if (Lattice::is_first(cell, axis) && !lattice.wraps(axis)) {
        own += face[0];
      } else {
        compact.faces[axis][place] = stored(face[0]);
      }
      if (is_last && lattice.wraps(axis)) {
        compact.faces[axis][place + compact.stride(axis)] = stored(face[lattice.stride(axis)]);
      } else if (is_last) {
        own += face[lattice.stride(axis)];
      }
    }
    compact.sinks[place] = stored(own);
    inverse_diagonal.values[place] = static_cast<Stored<T>>(inverse_or_zero(static_cast<T>(factor * diagonal)));
  }
};

/// Counts the places where the diffusion jumps, and jumps back within a sixteenth of the axis. It samples one
/// row of each run, at an irregular place so that a regular pattern cannot hide.
struct CountThinLayers : StoresTotal<Tally> {
  static constexpr const char* name = "count thin layers";
  DefiniteCells cells;
  Selection own_cells;
  /// The cells along each axis of the whole grid.
  std::array<Index, 3> lengths;
  Spans spans;
  Index rows_a_run;
  bool counts_every_jump;

  GS_HD void operator()(const Cell& sample, Tally& layers) const {
    constexpr double jump = 5;
    const auto row_length = static_cast<Index>(own_cells.counts[0]);
    const Index run = sample.index / row_length;
    const Index row = run * rows_a_run + static_cast<Index>(shuffled(run)) % rows_a_run;
    const auto at = cell_from_index(row * row_length + sample.index % row_length, row_length,
                                    static_cast<Index>(own_cells.counts[1]))
                        .at;
    const Cell cell = cells.lattice.cell_at(
        {own_cells.first[0] + at[0], own_cells.first[1] + at[1], own_cells.first[2] + at[2]});
    const double own = cells.conductance(cell);
    GS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (spans.along[axis].global(cell.at[axis]) == lengths[axis] - 1) continue;
      Cell next = cells.lattice.above(cell, axis);
      const double inside = cells.conductance(next);
      const bool rises = inside > jump * own;
      if (!rises && !(own > jump * inside)) continue;
      if (counts_every_jump) layers.add(lengths[axis]);
      const Index end =
          counts_every_jump ? 0 : std::min(cells.lattice.cells[axis], next.at[axis] + 3 + lengths[axis] / 16);
      while (next.at[axis] + 1 < end) {
        next = cells.lattice.above(next, axis);
        const double beyond = cells.conductance(next);
        if (rises ? inside <= jump * beyond : beyond <= jump * inside) continue;
        // Weighed by the axis's length, the layers add up to their area in cross-sections, times the samples.
        layers.add(lengths[axis]);
        break;
      }
    }
  }
};

}  // namespace graphsolve
