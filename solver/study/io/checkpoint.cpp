#include "solver/study/io/checkpoint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "solver/amr/blocks.hpp"

namespace graphsolve {
namespace {

Shape leaves_shape(Count blocks, const Grid& root) {
  Shape shape(root.dimensions + 1, block_width);
  shape.front() = blocks;
  return shape;
}

std::vector<double> finite_values(const Npz& archive, const std::string& name, const Shape& shape) {
  NpyArray array = archive.array(name);
  if (array.shape != shape ||
      !std::ranges::all_of(array.values, [](double value) { return std::isfinite(value); }))
    archive.refuse(fmt::format("its '{}' must be finite, and of shape {}", name, to_string(shape)));
  return std::move(array.values);
}

PatchField parse_leaves(const Npz& archive, const Grid& root) {
  const std::vector<Count> levels = archive.integers("levels", 0, deepest_level);
  const std::vector<Count> corners = archive.integers("corners", 0, max_kernel_cells);
  if (levels.empty() || corners.size() != levels.size() * root.dimensions)
    archive.refuse(fmt::format("it needs {} 'corners' for each of its 'levels'", root.dimensions));
  PatchField leaves{{}, finite_values(archive, "leaves", leaves_shape(std::ssize(levels), root))};
  for (auto corner = corners.begin(); const Count level : levels) {
    Patch& patch = leaves.patches.emplace_back(Patch{{}, static_cast<int>(level)});
    for (int axis = 0; axis < root.dimensions; ++axis) patch.first.at(axis) = *corner++;
  }
  return leaves;
}

}  // namespace

void add_leaves(NpzWriter& archive, const Grid& root, const PatchField& leaves) {
  std::vector<double> levels;
  std::vector<double> corners;
  for (const Patch& patch : leaves.patches) {
    levels.push_back(patch.level);
    for (int axis = 0; axis < root.dimensions; ++axis)
      corners.push_back(static_cast<double>(patch.first.at(axis)));
  }
  const Count blocks = std::ssize(levels);
  archive.add("levels", {blocks}, levels);
  archive.add("corners", {blocks, root.dimensions}, corners);
  archive.add("leaves", leaves_shape(blocks, root), leaves.values);
}

void add_position(NpzWriter& archive, double t, const RunPosition& position) {
  archive.add("t", t);
  archive.add("steps", static_cast<double>(position.steps));
  archive.add("start", position.start);
  if (position.is_regridded) archive.add("rate", {std::ssize(position.rate)}, position.rate);
}

Checkpoint parse_checkpoint(const Npz& archive, const Grid& root) {
  constexpr Count most_steps = Count{1} << 53;
  Checkpoint saved;
  if (archive.has("leaves")) saved.leaves = parse_leaves(archive, root);
  if (!archive.has("t") || !archive.has("steps") || !archive.has("start")) return saved;
  saved.t = archive.number("t");
  const std::vector<Count> steps = archive.integers("steps", 0, most_steps);
  saved.position = {steps.empty() ? 0 : steps[0], archive.number("start"), archive.has("rate")};
  if (saved.position.start > *saved.t) archive.refuse("its 'start' comes after its 't'");
  if (saved.position.is_regridded && !archive.array("rate").values.empty())
    saved.position.rate = finite_values(archive, "rate", {std::ssize(saved.leaves.values)});
  return saved;
}

}  // namespace graphsolve
