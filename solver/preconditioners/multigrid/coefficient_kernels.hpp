#pragma once

#include <bit>

#include "graphs/core/accumulators.hpp"
#include "graphs/core/kernel.hpp"
#include "graphs/core/view.hpp"
#include "solver/preconditioners/multigrid/level.hpp"

// Set-up of a hierarchy with stored coefficients. A coarse face is the sum of the fine faces in it, scaled by
// the distances between cell centres: half the Galerkin operator on an even grid.
namespace graphsolve {

/// The geometric mean of the positive values, to a few percent.
struct TypicalValue {
  /// Only the high word of each, so that the total fits.
  Tally logarithms, count;

  GS_HD void add(double value) {
    if (!(value > 0)) return;
    // A double's bits are a piecewise linear logarithm: cheap, and the same on every device.
    logarithms.add(std::bit_cast<std::int64_t>(value) >> 32U);
    count.add(1);
  }
  GS_HD void merge(const TypicalValue& other) {
    logarithms.merge(other.logarithms);
    count.merge(other.count);
  }
  double value() const {
    return count.value() == 0 ? 0 : std::bit_cast<double>(logarithms.value() / count.value() << 32U);
  }
};

/// Of an array with `lead` × `length` entries a slice, leaving out the first and last `lead` if `skip_ends`:
/// for faces, those are the walls.
struct MeasureTypical : StoresTotal<TypicalValue> {
  static constexpr const char* name = "typical coefficient";
  static constexpr int batch = 4;
  const double* values;
  Index lead = 1;
  Index length = 1;
  bool skip_ends = false;

  GS_HD double read(const Cell& cell) const { return values[cell.index]; }
  GS_HD void operator()(const Cell& cell, double value, TypicalValue& typical) const {
    const Index position = cell.index / lead % length;
    if (!skip_ends || (position != 0 && position != length - 1)) typical.add(value);
  }
};

/// to = scale·(from + offset), kept at or above zero and far from overflow.
template <class T>
struct ScaleCoefficients {
  static constexpr const char* name = "scale coefficients";
  static constexpr int batch = 4;
  const double* from;
  double offset;
  double scale;
  T* to;

  GS_HD double read(const Cell& cell) const { return from[cell.index]; }
  GS_HD void operator()(const Cell& cell, double value) const {
    to[cell.index] =
        static_cast<T>(std::clamp(scale * (value + offset), 0.0, std::numeric_limits<T>::max() * 0x1p-32));
  }
};

/// Cell widths along one axis, in cells of the finest level.
struct Widths {
  double inner = 1;
  double last = 1;
  Index cells = 1;

  GS_HD double operator[](Index position) const { return position == cells - 1 ? last : inner; }
  /// Between the centres on either side of a face; across the ends for the first and last face.
  GS_HD double distance(Index face) const {
    return ((*this)[face == 0 ? cells - 1 : face - 1] + (*this)[face == cells ? 0 : face]) / 2;
  }
};

/// Runs over the coarse faces normal to `axis`.
template <class T>
struct CoarsenFaces {
  static constexpr const char* name = "coarsen faces";
  static constexpr int dimensions = 3;
  int axis;
  bool periodic;
  Lattice fine;
  Aggregation aggregation;
  std::array<Widths, 3> fine_widths;
  Widths coarse_widths;
  /// The part of a finest-level wall face's resistance that is the Robin condition's own, and so does not grow
  /// with the cell.
  std::array<double, 2> film_resistance;
  const T* fine_faces;
  T* coarse_faces;

  GS_HD void operator()(const Cell& face) const {
    const Index at = face.at[axis];
    const bool upper = at == coarse_widths.cells;
    Cell parent = face;
    if (upper) --parent.at[axis];
    const Index layer = upper ? aggregation.last_child(parent, axis) : aggregation.first_child(parent, axis);
    const bool is_wall = !periodic && (upper || at == 0);
    const double stretch =
        is_wall ? coarse_widths[parent.at[axis]] / fine_widths[axis][layer]
                : coarse_widths.distance(at) / fine_widths[axis].distance(upper ? layer + 1 : layer);
    double sum = 0;
    aggregation.for_each_child(parent, [&](const std::array<Index, 3>& child) {
      if (child[axis] != layer) return;
      const double conductance =
          fine_faces[fine.lower_face(fine.cell_at(child), axis) + (upper ? fine.stride(axis) : 0)];
      const double film_share =
          is_wall ? std::min(1.0, conductance * film_resistance[upper ? 1 : 0] / area(child)) : 0;
      sum += conductance / (film_share + (1 - film_share) * stretch);
    });
    coarse_faces[face.index] = periodic && coarse_widths.cells == 1 ? 0 : static_cast<T>(sum);
  }

  GS_HD double area(const std::array<Index, 3>& cell) const {
    return fine_widths[0][cell[0]] * fine_widths[1][cell[1]] * fine_widths[2][cell[2]] /
           fine_widths[axis][cell[axis]];
  }
};

/// Runs over the coarse cells.
template <class T>
struct CoarsenReaction {
  static constexpr const char* name = "coarsen reaction";
  static constexpr int dimensions = 3;
  Lattice fine;
  Aggregation aggregation;
  StoredCoefficients<T> coefficients;
  T* coarse_reaction;

  GS_HD void operator()(const Cell& parent) const {
    T sum = 0;
    aggregation.for_each_child(parent, [&](const std::array<Index, 3>& child) {
      sum += coefficients.reaction_at(fine.cell_at(child));
    });
    coarse_reaction[parent.index] = sum;
  }
};

/// With walls counted half, every row's eigenvalue bound stays 2, and the diagonal is the same beside a
/// Dirichlet wall as inside.
template <class T, int D>
struct InvertSmootherDiagonal {
  static constexpr const char* name = "smoother diagonal";
  static constexpr int dimensions = D;
  Stencil<StoredCoefficients<T>, D> stencil;
  T wall_share;
  T least;
  T* inverse;

  GS_HD void operator()(const Cell& cell) const {
    const auto row = stencil.row(cell);
    const T diagonal = row.couplings() + wall_share * row.walls + row.reaction;
    inverse[cell.index] = 1 / (diagonal > least ? diagonal : least);
  }
};

}  // namespace graphsolve
