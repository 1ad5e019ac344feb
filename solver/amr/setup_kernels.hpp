#pragma once

#include "graphs/core/accumulators.hpp"
#include "graphs/core/kernel.hpp"
#include "solver/amr/block_field.hpp"
#include "solver/amr/composite_rows.hpp"

namespace graphsolve {

/// Cells outside the leaves get zero.
struct SampleLeaves : StoresTotal<FirstFound> {
  static constexpr const char* name = "sample a field on the leaves";
  BlockMesh mesh;
  BlockField field;
  double t;
  bool must_be_positive;
  View<double> values;

  GS_HD void operator()(const Cell& cell, FirstFound& refused) const {
    values[cell.index] = 0;
    if (!mesh.block_of(cell.index).is_leaf()) return;
    const double value = values[cell.index] = field(mesh, cell.index, mesh.centre(cell.index, t));
    if (!is_allowed(value, must_be_positive)) refused.merge({cell.index, value});
  }
};

/// Adds one wall's boundary values to b. It has an item for each cell on that side of each slot.
struct AddLeafWallTerm : StoresTotal<FirstFound> {
  static constexpr const char* name = "add boundary values";
  CompositeRows rows;
  Side side;
  BlockField field;
  double t;
  View<double> b;

  GS_HD void operator()(const Cell& item, FirstFound& refused) const {
    const Index stride = BlockMesh::stride(side.axis);
    const Index cell =
        (item.index / stride * block_width + (side.upper ? block_width - 1 : 0)) * stride + item.index % stride;
    const Block& block = rows.mesh.block_of(cell);
    if (!block.is_leaf() || block.across[side.number()] != Across::wall) return;
    const double value = field(rows.mesh, cell, rows.mesh.wall_centre(cell, side, t));
    if (!std::isfinite(value)) refused.merge({cell, value});
    const double h = rows.mesh.spacing(side.axis, block.level);
    b[cell] += rows.walls[side.number()].weight(rows.diffusion_at(cell, side), h) * value;
  }
};

/// The diffusion on one level's faces along one axis, from that at the leaves' centres. Finer levels come
/// first: a face that has finer ones on it takes their mean.
struct MeasureLevelFaces {
  static constexpr const char* name = "face diffusion";
  BlockMesh mesh;
  LevelBlocks level;
  int axis;
  View<const double> at_centres;
  FaceValues faces;

  GS_HD void operator()(const Cell& position) const {
    const Index cell = level.cell(position);
    for (const bool upper : {false, true}) faces.at(cell, {axis, upper}) = on_face(cell, {axis, upper});
  }

  GS_HD double on_face(Index cell, Side side) const {
    if (mesh.block_of(cell).is_covered()) return mean_of_finer(cell, side);
    const Across across = mesh.across(cell, side);
    if (across == Across::wall) return at_centres[cell];
    const Index next = mesh.neighbour(cell, side);
    if (across == Across::covered) return mean_of_finer(next, side.opposite());
    // The two half cells are in series. Both sides of a face must round alike, or the operator would not
    // conserve.
    const double own = 0.5 / at_centres[cell];
    return across == Across::leaf ? 1 / (own + 0.5 / at_centres[next])
                                  : interface_distance / (own + 1 / at_centres[next]);
  }

  GS_HD double mean_of_finer(Index covered, Side side) const {
    double sum = 0;
    mesh.for_each_child_on(covered, side, [&](Index fine) { sum += faces.at(fine, side); });
    return 2 * sum / mesh.family_size();
  }
};

/// Gives one level's covered cells the mean of their children.
struct AverageDown {
  static constexpr const char* name = "average down";
  BlockMesh mesh;
  LevelBlocks level;
  View<double> values;

  GS_HD void operator()(const Cell& position) const {
    const Index cell = level.cell(position);
    if (mesh.block_of(cell).is_covered())
      values[cell] = mesh.mean_of_children(cell, [&](Index child) { return values[child]; });
  }
};

/// Copies the root blocks to an array in grid order.
struct GatherRoot {
  static constexpr const char* name = "gather the root grid";
  BlockMesh mesh;
  View<const double> values;
  View<double> on_grid;

  GS_HD void operator()(const Cell& cell) const { on_grid[mesh.root_index(cell.index)] = values[cell.index]; }
};

/// Does the same for the faces normal to one axis. Its extent is `Lattice::faces(axis)`.
struct GatherRootFaces {
  static constexpr const char* name = "gather the root faces";
  static constexpr int dimensions = 3;
  BlockMesh mesh;
  FaceValues faces;
  int axis;
  View<double> on_grid;

  GS_HD void operator()(const Cell& face) const {
    std::array<Index, 3> at = face.at;
    const bool is_last = at[axis] == mesh.root.cells[axis];
    if (is_last) --at[axis];
    on_grid[face.index] = faces.at(mesh.root_cell(at), {axis, is_last});
  }
};

}  // namespace graphsolve
