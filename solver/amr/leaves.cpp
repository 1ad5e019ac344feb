#include "solver/amr/leaves.hpp"

#include <map>
#include <set>

namespace graphsolve {
namespace {

std::vector<Block> download_blocks(Executor& executor, const Forest& forest) {
  return to_host(executor, View<Block>{forest.mesh().blocks, forest.slots()});
}

Patch patch_of(const BlockMesh& mesh, const Block& block) {
  Patch patch{mesh.root, block.level};
  for (int axis = 0; axis < mesh.dimensions(); ++axis) {
    const double width = block_width * mesh.spacing(axis, block.level);
    patch.grid.cells.counts.at(axis) = block_width;
    patch.first.at(axis) = Count{block.at.at(axis)} * block_width;
    patch.grid.lower.at(axis) = mesh.root.lower.at(axis) + block.at.at(axis) * width;
    patch.grid.upper.at(axis) = mesh.root.lower.at(axis) + (block.at.at(axis) + 1) * width;
  }
  return patch;
}

/// A block's level, and its first cell.
using Place = std::pair<int, std::array<Count, 3>>;

Place place_of(const Patch& patch) { return {patch.level, patch.first}; }

Place parent_of(Place place) {
  for (Count& first : place.second) first = first / block_width / 2 * block_width;
  return {place.first - 1, place.second};
}

}  // namespace

void grow_to_leaves(Executor& executor, Forest& forest, std::span<const Patch> leaves, RegridRule rule) {
  std::set<Place> wanted;
  std::set<Place> covered;
  for (const Patch& leaf : leaves) {
    wanted.insert(place_of(leaf));
    for (Place place = place_of(leaf); place.first > 0;) covered.insert(place = parent_of(place));
  }
  rule.split_above = std::numeric_limits<double>::infinity();
  rule.merge_below = 0;
  std::set<Place> found;
  RegridResult result;
  do {
    std::vector<BlockEstimate> estimates;
    found.clear();
    for (const Block& block : download_blocks(executor, forest)) {
      const Place place = block.is_free() ? Place() : place_of(patch_of(forest.mesh(), block));
      estimates.push_back({0, !block.is_free() && covered.contains(place) ? 1 : 0});
      if (block.is_leaf()) found.insert(place);
    }
    executor.copy(forest.estimates().data, estimates.data(), estimates.size() * sizeof(BlockEstimate));
    result = forest.regrid(rule, {});
  } while (result.changed);
  if (result.outcome == RegridOutcome::out_of_room)
    throw MachineError("the saved mesh does not fit into memory");
  if (found != wanted) {
    throw InputError(
        "time.initial: its mesh cannot be built here; it needs the grid and the periodic axes of the run that "
        "saved it, and that run's refinement.max_level and max_cells");
  }
}

void upload_leaves(Executor& executor, const Forest& forest, std::span<const Patch> leaves,
                   std::span<const double> values, View<double> vector) {
  const Index cells = forest.mesh().block_cells();
  std::map<Place, const double*> values_at;
  for (std::size_t n = 0; n < leaves.size(); ++n) values_at[place_of(leaves[n])] = &values[n * cells];
  std::vector<double> all;
  for (const Block& block : download_blocks(executor, forest)) {
    all.resize(all.size() + cells);
    if (block.is_leaf())
      std::copy_n(values_at.at(place_of(patch_of(forest.mesh(), block))), cells, all.end() - cells);
  }
  executor.copy(vector.data, all.data(), all.size() * sizeof(double));
}

PatchField download_leaves(Executor& executor, const Forest& forest, View<const double> values) {
  const BlockMesh& mesh = forest.mesh();
  const std::vector<double> all = to_host(executor, values);
  PatchField field;
  field.values.reserve(forest.leaf_cells());
  auto first = all.begin();
  for (const Block& block : download_blocks(executor, forest)) {
    if (block.is_leaf()) {
      field.patches.push_back(patch_of(mesh, block));
      field.values.insert(field.values.end(), first, first + mesh.block_cells());
    }
    first += mesh.block_cells();
  }
  return field;
}

SparseMatrix assemble_leaves(Executor& executor, const CompositeSystem& system) {
  const Count slots = system.forest().slots();
  CompositeRows rows = system.rows();
  const BlockMesh& mesh = rows.mesh;
  const auto fetch = [&](const double* array, Count per_slot) {
    return to_host(executor, View<const double>{array, array != nullptr ? slots * per_slot : 0});
  };
  std::vector<Block> blocks = download_blocks(executor, system.forest());
  std::vector<double> faces = fetch(rows.faces.values, Count{rows.faces.sides} * mesh.block_cells());
  const std::vector<double> reaction = fetch(rows.cell_reaction, mesh.block_cells());
  const std::vector<double> weights = fetch(rows.weights.weights, 1);
  rows.mesh.blocks = blocks.data();
  if (!faces.empty()) rows.faces.values = faces.data();
  if (!reaction.empty()) rows.cell_reaction = reaction.data();

  std::vector<Index> leaves_before{0};
  for (const Block& block : blocks) leaves_before.push_back(leaves_before.back() + (block.is_leaf() ? 1 : 0));
  const auto row_of = [&](Index cell) {
    return mesh.cell_in(leaves_before[mesh.slot_of(cell)], mesh.in_block(cell));
  };

  std::vector<MatrixEntry> entries;
  for (Index cell = 0; cell < slots * mesh.block_cells(); ++cell) {
    const double weight = weights[mesh.slot_of(cell)];
    if (weight == 0) continue;
    double diagonal = rows.reaction_at(cell);
    const double to_walls =
        rows.for_each_coupling<true>(cell, [&](double coupling, Index next, Depth /*depth*/) {
          diagonal += coupling;
          entries.push_back({row_of(cell), row_of(next), -weight * coupling});
        });
    entries.push_back({row_of(cell), row_of(cell), weight * (diagonal + to_walls)});
  }
  const Count size = system.forest().leaf_cells();
  return matrix_from_entries(size, size, entries);
}

std::vector<double> weighted_leaves(Executor& executor, const Forest& forest, View<const double> b) {
  const BlockMesh& mesh = forest.mesh();
  PatchField field = download_leaves(executor, forest, b);
  for (Index cell = 0; cell < std::ssize(field.values); ++cell) {
    field.values[cell] =
        std::ldexp(field.values[cell], -mesh.dimensions() * field.patches[mesh.slot_of(cell)].level);
  }
  return std::move(field.values);
}

}  // namespace graphsolve
