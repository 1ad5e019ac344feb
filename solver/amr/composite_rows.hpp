#pragma once

#include <algorithm>
#include <cmath>

#include "solver/amr/blocks.hpp"
#include "solver/linalg/weights.hpp"
#include "solver/operators/grid/coefficients.hpp"

// The operator over all leaves, per unit volume and in flux form: (Au)ᵢ = sinkᵢ·uᵢ + Σ couplingᵢⱼ·(uᵢ − uⱼ).
//
// Where levels meet, a coarse face has one gradient, between the coarse cell and the mean of the fine cells on
// it (Losasso, Fedkiw and Osher, 2006). Each fine face carries its share of that flux, so the operator
// conserves, and is symmetric in the volume-weighted inner product.
namespace graphsolve {

/// The distance from a fine cell's centre to that of its coarser neighbour, along the normal, in fine cells.
inline constexpr double interface_distance = 1.5;

/// The level of a neighbouring cell.
enum class Depth { same, coarser, finer };

/// The diffusion on every face of every cell; at a wall, the cell's own.
struct FaceValues {
  double* values;
  int slot_shift;
  int sides;

  GS_HD double& at(Index cell, Side side) const {
    const Count layer = Count{cell >> slot_shift} * sides + side.number();
    return values[layer << slot_shift | (cell & ((1 << slot_shift) - 1))];
  }
};

/// A `Rows` type for row_kernels.hpp. Rows outside the leaves are zero, with a diagonal of 1.
struct CompositeRows {
  static constexpr int dimensions = 1;
  static constexpr int batch = 1;

  BlockMesh mesh;
  BlockWeights weights;
  /// 1/h² on the root grid.
  std::array<double, 3> inverse_squares;
  /// This diffusion holds everywhere if `faces` has no values.
  std::array<double, 3> diffusion;
  FaceValues faces;
  /// Unless it is null, it adds to `reaction`.
  const double* cell_reaction;
  double reaction;
  std::array<Wall, 6> walls;

  GS_HD double reaction_at(Index cell) const {
    return cell_reaction != nullptr ? reaction + cell_reaction[cell] : reaction;
  }
  GS_HD double diffusion_at(Index cell, Side side) const {
    return faces.values != nullptr ? faces.at(cell, side) : diffusion[side.axis];
  }
  GS_HD double inverse_square(int axis, Index level) const {
    return inverse_squares[axis] * static_cast<double>(Count{1} << 2 * level);
  }

  /// Calls `visit(coupling, neighbour, depth)` for each term, and returns the conductance to the walls. Without
  /// `Finer` the cell's level is taken to be the finest, and covered cells are neighbours like any other.
  template <bool Finer, class Visit>
  GS_HD double for_each_coupling(Index cell, const Visit& visit) const {
    const Index level = mesh.block_of(cell).level;
    double to_walls = 0;
    mesh.for_each_side([&](Side side) {
      const Across across = mesh.across(cell, side);
      const double k = diffusion_at(cell, side);
      const double scale = inverse_square(side.axis, level);
      if (across == Across::wall) {
        to_walls += walls[side.number()].conductance(k, mesh.spacing(side.axis, level));
      } else if (across == Across::coarser) {
        couple_to_coarser(cell, side, k * scale / interface_distance, visit);
      } else if (Finer && across == Across::covered) {
        couple_to_finer(cell, side, 4 * scale / (interface_distance * mesh.family_size()), visit);
      } else {
        visit(k * scale, mesh.neighbour(cell, side), Depth::same);
      }
    });
    return to_walls;
  }

  /// −div(diffusion·grad u) with zero boundary values, where `u(cell, depth)` gives the values.
  template <bool Finer, class U>
  GS_HD double outflow(Index cell, const U& u) const {
    const double centre = u(cell, Depth::same);
    double sum = 0;
    const double to_walls = for_each_coupling<Finer>(cell, [&](double coupling, Index next, Depth depth) {
      sum = std::fma(coupling, centre - u(next, depth), sum);
    });
    return std::fma(to_walls, centre, sum);
  }

  template <class X>
  GS_HD double product(const Cell& cell, const X& x) const {
    if (weights.at(cell) == 0) return 0;
    return std::fma(reaction_at(cell.index), x(cell),
                    outflow<true>(cell.index, [&](Index next, Depth /*depth*/) { return x(Cell{{}, next}); }));
  }

  template <class X>
  GS_HD double magnitude(const Cell& cell, const X& x) const {
    if (weights.at(cell) == 0) return 0;
    double own = reaction_at(cell.index);
    double others = 0;
    const double to_walls =
        for_each_coupling<true>(cell.index, [&](double coupling, Index next, Depth /*depth*/) {
          own += coupling;
          others += std::fabs(coupling * x(Cell{{}, next}));
        });
    return std::fabs((own + to_walls) * x(cell)) + others;
  }

  GS_HD double diagonal(const Cell& cell) const {
    if (weights.at(cell) == 0) return 1;
    return product(cell, [&](const Cell& other) { return other.index == cell.index ? 1.0 : 0.0; });
  }

 private:
  /// The flux is coupling·(mean − coarse), with a mean weighted by the faces' diffusion.
  template <class Visit>
  GS_HD void couple_to_coarser(Index cell, Side side, double coupling, const Visit& visit) const {
    double total = 0;
    mesh.for_each_sibling_on(cell, side.axis, [&](Index fine) { total += diffusion_at(fine, side); });
    mesh.for_each_sibling_on(cell, side.axis, [&](Index fine) {
      if (fine != cell) visit(-coupling * (diffusion_at(fine, side) / total), fine, Depth::same);
    });
    visit(coupling, mesh.neighbour(cell, side), Depth::coarser);
  }

  template <class Visit>
  GS_HD void couple_to_finer(Index cell, Side side, double scale, const Visit& visit) const {
    mesh.for_each_child_on(mesh.neighbour(cell, side), side.opposite(), [&](Index fine) {
      visit(diffusion_at(fine, side.opposite()) * scale, fine, Depth::finer);
    });
  }
};

}  // namespace graphsolve
