#pragma once

#include <bit>

#include "graphs/core/accumulators.hpp"
#include "graphs/core/kernel.hpp"
#include "solver/linalg/numbering.hpp"
#include "solver/linalg/singularity.hpp"
#include "solver/preconditioners/multigrid/coarsening.hpp"
#include "solver/preconditioners/multigrid/level.hpp"

// The refresh of a hierarchy with stored coefficients. A coarse face is the sum of the fine faces in it, scaled
// by the distances between cell centres: half the Galerkin operator on an even grid. Harmonic means of the fine
// faces would double the iterations on a bubble.
namespace graphsolve {

/// The geometric mean of the positive values, to a few percent.
struct TypicalValue {
  /// The sum takes only the high word of each value, less that of 1, so that the total fits.
  static constexpr Count of_one = Count{1023} << 20U;
  Tally logarithms, count;

  GS_HD void add(double value) {
    if (!(value > 0)) return;
    // A double's bits are a piecewise linear logarithm: cheap, and the same on every device.
    logarithms.add((std::bit_cast<std::int64_t>(value) >> 32U) - of_one);
    count.add(1);
  }
  GS_HD void merge(const TypicalValue& other) {
    logarithms.merge(other.logarithms);
    count.merge(other.count);
  }
  GS_HD double value() const {
    if (count.value() == 0) return 0;
    const Count rounded_down =
        logarithms.value() / count.value() - (logarithms.value() % count.value() < 0 ? 1 : 0);
    return std::bit_cast<double>((rounded_down + of_one) << 32U);
  }
};

/// The typical values of the faces normal to each axis, and of the cells' reaction.
struct TypicalCoefficients {
  std::array<TypicalValue, 4> kinds;

  GS_HD void merge(const TypicalCoefficients& other) {
    GS_UNROLL
    for (int n = 0; n < 4; ++n) kinds[n].merge(other.kinds[n]);
  }
  GS_HD double reaction() const { return kinds[3].value(); }
  GS_HD void set_diffusion_of(std::array<UniformAxis, 3>& axes) const {
    for (int a = 0; a < 3; ++a) axes[a].diffusion = kinds[a].value() * axes[a].width * axes[a].width;
  }
};

/// Walls are left out, unless an axis has no other faces.
struct MeasureTypical : StoresTotal<TypicalCoefficients> {
  static constexpr const char* name = "typical coefficients";
  static constexpr int dimensions = 3;
  static constexpr int batch = 2;
  Lattice lattice;
  Spans spans;
  StoredCoefficients<double> given;

  using Values = std::array<double, 4>;
  GS_HD Values read(const Cell& cell) const {
    Values values{0, 0, 0, given.cell_reaction != nullptr ? given.cell_reaction[cell.index] : 0};
    GS_UNROLL
    for (int a = 0; a < 3; ++a) {
      if (given.faces[a] == nullptr) continue;
      const double* below = given.faces[a] + lattice.lower_face(cell, a);
      if (lattice.cells[a] == 1) {
        values[a] = std::max(*below, below[lattice.stride(a)]);
      } else if (spans.along[a].global(cell.at[a]) != 0) {
        values[a] = *below;
      }
    }
    return values;
  }
  GS_HD void operator()(const Cell& /*cell*/, const Values& values, TypicalCoefficients& typical) const {
    GS_UNROLL
    for (int n = 0; n < 4; ++n) typical.kinds[n].add(values[n]);
  }
};

/// Runs over the levels.
template <class T>
struct FindLevelScalars {
  static constexpr const char* name = "weights and scale";
  /// Each level halves an axis, and a grid has fewer than 2³¹ cells.
  static constexpr std::size_t most_levels = 40;
  std::array<UniformAxis, 3> grid;
  std::array<std::array<bool, 3>, most_levels> halves;
  Index level_count;
  /// Unless the cells have reactions of their own, the finest level takes this uniform part as a number.
  double reaction;
  bool has_cell_reaction;
  Singularity singularity;
  const TypicalCoefficients* typical;
  LevelScalars<T>* scalars;

  GS_HD void operator()(const Cell& level) const {
    LevelPlan finest{grid, halves[0]};
    typical->set_diffusion_of(finest.axes);
    const double scale = finest.scale(reaction + typical->reaction());
    LevelPlan plan = finest;
    GS_ROLLED
    for (Index l = 1; l <= level.index; ++l) plan = {plan.coarser().axes, halves[l]};
    LevelScalars<T> found{plan.smoother_weights<T>(reaction, /*uniform=*/false),
                          level.index == 0 && !has_cell_reaction ? static_cast<T>(scale * reaction) : T{0},
                          std::numeric_limits<T>::min(), scale};
    if (level.index == level_count - 1) {
      const auto volume = static_cast<double>(grid[0].cells * grid[1].cells * grid[2].cells);
      found.weights = {singularity.holds() ? T{0} : T{1}, 0};
      found.least_diagonal = static_cast<T>(volume * least_coarsest_diagonal<T>(finest, plan, scale));
    }
    scalars[level.index] = found;
  }
};

/// Where a refresh writes one level's coefficients. A cell stores its lower faces, and a last cell its upper
/// one too.
template <class T>
struct LevelArrays {
  static constexpr int dimensions = 3;
  Lattice lattice;
  /// An axis that the grid does not have has no array.
  std::array<T*, 3> faces{};
  /// A level without a reaction has no array.
  T* reaction = nullptr;
  T* inverse_diagonal = nullptr;
  /// With walls counted half, every row's eigenvalue bound stays 2, and the diagonal is the same beside a
  /// Dirichlet wall as inside. The coarsest level, which is solved, counts them whole.
  T wall_share = 0.5;
  const LevelScalars<T>* scalars = nullptr;
  LevelScalars<T> now{};

  /// The lower and the upper face along each axis, and the reaction.
  struct Values {
    std::array<std::array<T, 2>, 3> faces;
    T reaction;
  };

  GS_HD void begin() { now = *scalars; }

  GS_HD void operator()(const Cell& cell, const Values& values) const {
    T couplings = 0;
    T walls = 0;
    GS_UNROLL
    for (int a = 0; a < 3; ++a) {
      if (faces[a] == nullptr) continue;
      const auto [below, above] = values.faces[a];
      const Index face = lattice.lower_face(cell, a);
      faces[a][face] = below;
      if (lattice.is_last(cell, a)) faces[a][face + lattice.stride(a)] = above;
      const bool wall_below = Lattice::is_first(cell, a) && !lattice.wraps(a);
      const bool wall_above = lattice.is_last(cell, a) && !lattice.wraps(a);
      couplings += (wall_below ? 0 : below) + (wall_above ? 0 : above);
      walls += (wall_below ? below : 0) + (wall_above ? above : 0);
    }
    if (reaction != nullptr) reaction[cell.index] = values.reaction;
    const T diagonal = couplings + wall_share * walls + (now.reaction + values.reaction);
    inverse_diagonal[cell.index] = 1 / (diagonal > now.least_diagonal ? diagonal : now.least_diagonal);
  }
};

/// The operator's coefficients times the scale, kept at or above zero and far from overflow.
template <class T>
struct ScaleFinest : LevelArrays<T> {
  static constexpr const char* name = "scale coefficients";
  StoredCoefficients<double> given;

  GS_HD typename LevelArrays<T>::Values read(const Cell& cell) const {
    const auto scaled = [&](double value) {
      return static_cast<T>(std::clamp(this->now.scale * value, 0.0, std::numeric_limits<T>::max() * 0x1p-32));
    };
    typename LevelArrays<T>::Values values{{}, this->reaction != nullptr ? scaled(given.reaction_at(cell)) : 0};
    GS_UNROLL
    for (int a = 0; a < 3; ++a) {
      if (given.faces[a] == nullptr) continue;
      const double* below = given.faces[a] + this->lattice.lower_face(cell, a);
      values.faces[a] = {scaled(*below), scaled(below[this->lattice.stride(a)])};
    }
    return values;
  }
};

/// Cell widths along one axis, in cells of the finest level.
struct Widths {
  double inner = 1;
  double last = 1;
  Index cells = 1;

  GS_HD double operator[](Index position) const { return position == cells - 1 ? last : inner; }
  /// The distance between the centres on either side of a face. For the first and the last face it leads across
  /// the ends.
  GS_HD double distance(Index face) const {
    return ((*this)[face == 0 ? cells - 1 : face - 1] + (*this)[face == cells ? 0 : face]) / 2;
  }
};

/// Runs over the coarse cells.
template <class T>
struct CoarsenLevel : LevelArrays<T> {
  static constexpr const char* name = "coarsen coefficients";
  Lattice fine;
  StoredCoefficients<T> fine_coefficients;
  const LevelScalars<T>* fine_scalars;
  Parentage parentage;
  std::array<Widths, 3> fine_widths, coarse_widths;
  std::array<bool, 3> periodic;
  /// Each wall has the part of a finest-level face's resistance that is the Robin condition's own, and so does
  /// not grow with the cell. It is not yet scaled.
  std::array<std::array<double, 2>, 3> film_resistance;

  GS_HD void begin() {
    LevelArrays<T>::begin();
    fine_coefficients.reaction = fine_scalars->reaction;
  }

  GS_HD typename LevelArrays<T>::Values read(const Cell& parent) const {
    std::array<std::array<double, 2>, 3> sums{};
    typename LevelArrays<T>::Values values{};
    parentage.for_each_child(parent, [&](const std::array<Index, 3>& at) {
      const Cell child = fine.cell_at(at);
      if (this->reaction != nullptr) values.reaction += fine_coefficients.reaction_at(child);
      GS_UNROLL
      for (int side = 0; side < 6; ++side) {
        const int a = side / 2;
        const bool upper = side % 2 != 0;
        if (this->faces[a] != nullptr && parentage.is_outer_child(at[a], parent, a, upper))
          sums[a][side % 2] += share_of(child, parent, a, upper);
      }
    });
    GS_UNROLL
    for (int side = 0; side < 6; ++side) {
      const int a = side / 2;
      const bool leads_to_itself = periodic[a] && coarse_widths[a].cells == 1;
      if (this->faces[a] != nullptr && !leads_to_itself)
        values.faces[a][side % 2] = static_cast<T>(sums[a][side % 2] / stretch(parent, a, side % 2 != 0));
    }
    return values;
  }

  GS_HD bool is_wall(const Cell& parent, int axis, bool upper) const {
    return !periodic[axis] && (upper ? this->lattice.is_last(parent, axis) : Lattice::is_first(parent, axis));
  }

  /// How many times longer the way through a coarse face is than through the fine ones in it.
  GS_HD double stretch(const Cell& parent, int axis, bool upper) const {
    const Index layer = upper ? parentage.last_child(parent, axis) : parentage.first_child(parent, axis);
    const Index side = upper ? 1 : 0;
    return is_wall(parent, axis, upper) ? coarse_widths[axis][parent.at[axis]] / fine_widths[axis][layer]
                                        : coarse_widths[axis].distance(parent.at[axis] + side) /
                                              fine_widths[axis].distance(layer + side);
  }

  /// A fine face's part in the coarse one, before the division by the stretch.
  GS_HD double share_of(const Cell& child, const Cell& parent, int axis, bool upper) const {
    const double conductance =
        fine_coefficients.faces[axis][fine.lower_face(child, axis) + (upper ? fine.stride(axis) : 0)];
    const double film = upper ? film_resistance[axis][1] : film_resistance[axis][0];
    if (film == 0 || !is_wall(parent, axis, upper)) return conductance;
    const double area = fine_widths[0][child.at[0]] * fine_widths[1][child.at[1]] *
                        fine_widths[2][child.at[2]] / fine_widths[axis][child.at[axis]];
    const double film_share = std::min(1.0, conductance * (film / this->now.scale) / area);
    return conductance / (film_share / stretch(parent, axis, upper) + (1 - film_share));
  }
};

}  // namespace graphsolve
