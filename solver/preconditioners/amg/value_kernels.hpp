#pragma once

#include "solver/linalg/csr_view.hpp"
#include "solver/linalg/region_view.hpp"
#include "solver/linalg/row_survey.hpp"
#include "solver/linalg/scaling.hpp"
#include "solver/preconditioners/amg/level_size.hpp"
#include "solver/preconditioners/jacobi_kernels.hpp"

// The kernels that turn a level's FP64 matrix into what the cycle reads. Sums run in one thread, so that every
// executor gets the same bits.
namespace graphsolve {

/// Which sealed region each row of a level lies in; zero for none. A region's constant is in the null space of
/// every level, but P is rounded, so no size of a pivot could tell.
struct LevelRegions {
  Singularity singularity{};
  RegionView finest{};
  /// Every level but the finest has labels of its own. On several ranks the finest has too.
  const Index* coarse = nullptr;

  GS_HD bool are_labelled() const { return finest.has_any(); }
  GS_HD Index label_of(Index row) const {
    if (are_labelled()) return coarse != nullptr ? coarse[row] : finest.label_of(row);
    return singularity.holds() ? ~0 : 0;
  }
};

/// A row's magnitude is what its diagonal would be if nothing had cancelled on the way from the finest level.
/// A coarse row lies in a region if all that it interpolates does.
template <class T>
struct CoarsenMagnitudes {
  static constexpr const char* name = "coarsen magnitudes";
  CsrView<T> r;
  const double* fine;
  double* coarse;
  LevelRegions regions;
  Index* coarse_labels;

  GS_HD void operator()(const Cell& row) const {
    double sum = 0;
    const Index end = r.end(row.index);
    for (Index n = r.begin(row.index); n < end; ++n)
      sum = std::fma(static_cast<double>(r.values[n]) * r.values[n], fine[r.columns[n]], sum);
    coarse[row.index] = sum;
    if (regions.are_labelled()) coarse_labels[row.index] = common_label(row.index);
  }

  GS_HD Index common_label(Index row) const {
    Index label = RegionView::empty_row;
    for (Index n = r.begin(row); n < r.end(row); ++n) {
      const Index other = regions.label_of(r.columns[n]);
      if (other != RegionView::empty_row && r.values[n] != 0)
        label = label == RegionView::empty_row || label == other ? other : 0;
    }
    return label;
  }
};

/// ±1/√|aᵢᵢ|. It is zero where the diagonal is only rounding: that row stands for a vector in the null space.
struct FindInverseRoots {
  static constexpr const char* name = "inverse roots of the diagonal";
  CsrView<double> a;
  bool is_finest;
  LevelRegions regions;
  double* magnitudes;
  double* inverse_roots;

  GS_HD void operator()(const Cell& cell) const {
    const double diagonal = a.at(cell.index, cell.index);
    const double size = std::fabs(diagonal);
    if (is_finest) magnitudes[cell.index] = size;
    const bool is_whole_region =
        regions.label_of(cell.index) != 0 && !a.is_dense(cell.index) && a.off_diagonal_sum(cell.index) == 0;
    const bool counts = size > 1e-13 * magnitudes[cell.index] && (is_finest || !is_whole_region);
    inverse_roots[cell.index] = counts ? std::copysign(1 / std::sqrt(size), diagonal) : 0;
  }
};

/// dᵢ = Σ|aᵢⱼ|·√|aᵢᵢ/aⱼⱼ|. By Gershgorin's theorem no eigenvalue of D⁻¹A exceeds 1, so no estimate can be
/// wrong. Without symmetry the root is left out, because rows are then often scaled on their own.
struct InvertRowNorms {
  static constexpr const char* name = "smoother's diagonal";
  CsrView<double> a;
  bool symmetric;
  const double* inverse_roots;
  double* inverse_diagonal;

  GS_HD void operator()(const Cell& cell) const {
    const Index row = cell.index;
    const double own = inverse_roots[row];
    const double sum = sparse_dot(a.values, a.begin(row), a.end(row), 1, [&](Index n) {
      const double other = inverse_roots[a.columns[n]];
      return std::copysign(symmetric || other == 0 ? other : own, a.values[n]);
    });
    // The sweeps over a row that appears empty add up to about four times its inverse diagonal.
    const double norm = a.is_dense(row) ? 4 / std::fabs(own) : sum;
    inverse_diagonal[row] = own != 0 ? own / norm : 0;
  }
};

/// to = diag(row_divisors)⁻¹ · from · diag(column_factors), where null is the identity.
template <class From, class T>
struct ScaleEntries {
  static constexpr const char* name = "scale entries";
  int lanes;
  CsrView<From> from;
  const double* row_divisors;
  const double* column_factors;
  /// Entries in the columns of dense rows become zero.
  bool has_dense_rows;
  T* to;

  template <class Group>
  GS_HD void operator()(Index row, const Group& group) const {
    const double divisor = row_divisors != nullptr ? row_divisors[row] : 1;
    const double row_factor = divisor != 0 ? 1 / divisor : 0;
    for_each_entry(from, row, group, [&](Index n) {
      const Index column = from.columns[n];
      const double factor =
          has_dense_rows && column < from.rows && from.is_dense(column) ? 0 : column_factors[column];
      to[n] = static_cast<T>(from.values[n] * (row_factor * factor));
    });
  }
};

/// Refuses a zero on the diagonal, and finds the power of two by which the inverse diagonal is divided to bring
/// it near 1, within reach of FP32.
struct ChooseGain {
  static constexpr const char* name = "choose the gain";
  const RowSurvey* survey;
  DiagonalRule rule;
  double* gain;

  GS_HD void operator()() const {
    if (survey->has_zero_diagonal()) rule.refuse(survey->zero_diagonal_row);
    const double typical = std::sqrt(survey->smallest_diagonal) * std::sqrt(survey->largest_diagonal);
    *gain = typical > 0 ? 1 / power_of_two_near(typical) : 1;
  }
};

template <class T>
struct NarrowVector {
  static constexpr const char* name = "scale a vector";
  const double* from;
  const double* gain;
  T* to;
  double scale = 1;

  GS_HD void begin() { scale = 1 / *gain; }

  GS_HD void operator()(const Cell& cell) const { to[cell.index] = static_cast<T>(scale * from[cell.index]); }
};

/// D·A⁻¹ by Gauss-Jordan elimination. The last unknown of a sealed region is fixed at zero, and so is any whose
/// pivot is only rounding. So a singular matrix gets a generalised inverse.
struct InvertCoarsest {
  static constexpr const char* name = "invert the coarsest level";
  static constexpr Index most_rows = most_coarsest_rows;
  static constexpr std::size_t scratch_bytes = std::size_t{3} * most_rows * sizeof(double);
  CsrView<double> a;
  const double* magnitudes;
  const double* inverse_diagonal;
  Singularity singularity;
  LevelRegions regions;
  double* inverse;
  /// The level is a coarse one of a system, whose sealed regions are bodies that float.
  bool has_modes;
  RegionView bodies;

  struct FindLeastPivots {
    const InvertCoarsest& all;
    double* least;

    GS_HD void operator()(const Cell& cell) const {
      const Index k = cell.index;
      const Index label = all.regions.label_of(k);
      bool ends_region = label != 0 && all.inverse_diagonal[k] != 0;
      for (Index later = k + 1; ends_region && later < all.a.rows; ++later)
        ends_region = all.regions.label_of(later) != label || all.inverse_diagonal[later] == 0;
      const double rounding = k == all.a.rows - 1 && all.singularity.holds() ? 1e-8 : 2e-12;
      least[k] = ends_region || (label != 0 && all.inverse_diagonal[k] == 0)
                     ? std::numeric_limits<double>::infinity()
                     : rounding * all.magnitudes[k];
    }
  };

  struct Load {
    static constexpr int dimensions = 2;
    const InvertCoarsest& all;

    GS_HD void operator()(const Cell& cell) const {
      // A floating body's modes are only nearly null here. Inverting them would add a huge rigid motion to x.
      constexpr double stiffening = 1 + 1e-4;
      const bool stiffens =
          cell.at[0] == cell.at[1] && all.has_modes && (all.singularity.holds() || all.bodies.has_any());
      all.inverse[cell.index] = (stiffens ? stiffening : 1) * all.a.at(cell.at[1], cell.at[0]);
    }
  };

  struct Pivot {
    const InvertCoarsest& all;
    Index k;
    double* row;
    double* column;
    const double* least;

    GS_HD void operator()(const Cell& cell) const {
      const Index size = all.a.rows;
      const double pivot = all.inverse[k * size + k];
      const double scale = std::fabs(pivot) > least[k] ? 1 / pivot : 0;
      row[cell.index] = cell.index == k ? scale : scale * all.inverse[k * size + cell.index];
      column[cell.index] = all.inverse[cell.index * size + k];
    }
  };

  /// The lanes go along a row.
  struct Eliminate : Pivot {
    int lanes;

    template <class Group>
    GS_HD void operator()(Index i, const Group& group) const {
      double* values = all.inverse + Count{i} * all.a.rows;
      group.run([&](int lane) {
        for (Index j = lane; j < all.a.rows; j += lanes)
          values[j] = i == k ? row[j] : std::fma(-column[i], row[j], j == k ? 0 : values[j]);
      });
    }
  };

  struct Unscale {
    static constexpr int dimensions = 2;
    const InvertCoarsest& all;

    GS_HD void operator()(const Cell& cell) const {
      const double divisor = all.inverse_diagonal[cell.at[1]];
      all.inverse[cell.index] = divisor != 0 ? all.inverse[cell.index] / divisor : 0;
    }
  };

  template <class Team>
  GS_HD void operator()(const Team& team) const {
    auto* scratch = static_cast<double*>(team.scratch);
    double* least = scratch + std::ptrdiff_t{2} * most_rows;
    team.run(a.rows, FindLeastPivots{*this, least});
    team.run({a.rows, a.rows}, Load{*this});
    for (Index k = 0; k < a.rows; ++k) {
      const Pivot pivot{*this, k, scratch, scratch + most_rows, least};
      team.run(a.rows, pivot);
      team.run(a.rows, Eliminate{pivot, 16});
    }
    team.run({a.rows, a.rows}, Unscale{*this});
  }
};

}  // namespace graphsolve
