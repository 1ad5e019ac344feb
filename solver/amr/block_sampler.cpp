#include "solver/amr/block_sampler.hpp"

#include <fmt/format.h>

#include "solver/amr/setup_kernels.hpp"

namespace graphsolve {

BlockSampler::BlockSampler(Executor& executor, const Forest& forest, Field field, Sign sign)
    : executor_(&executor),
      forest_(&forest),
      field_(executor, forest.mesh().root, std::move(field), sign),
      find_refused_(executor) {}

BlockField BlockSampler::at(double t) {
  if (field().values) return {.root_values = field_.uploaded_values()};
  if (field().is_uniform()) return {.constant = field_.uniform_value(t)};
  return {.formula = field_.code(), .variables = field().formula.on_host().variables()};
}

void BlockSampler::sample(double t, View<double> values) {
  const FirstFound refused = find_refused_(
      values.size, SampleLeaves{{}, forest_->mesh(), at(t), t, field_.must_be_positive(), values});
  if (!refused.found()) return;
  Block block;
  const BlockMesh mesh = fetch_block(refused.index, block);
  const SpaceTime point = mesh.centre(mesh.in_block(static_cast<Index>(refused.index)), t);
  field_.refuse(refused.value, fmt::format(" at {} (level {})", mesh.root.describe(point), block.level), t);
}

void BlockSampler::add_wall_term(double t, Side side, const CompositeRows& rows, View<double> b) {
  if (field_.is_zero_on_wall(t)) return;
  const FirstFound refused = find_refused_(b.size / block_width, AddLeafWallTerm{{}, rows, side, at(t), t, b});
  if (!refused.found()) return;
  Block block;
  const BlockMesh mesh = fetch_block(refused.index, block);
  field_.refuse_on_wall(refused.value, side,
                        mesh.wall_centre(mesh.in_block(static_cast<Index>(refused.index)), side, t));
}

BlockMesh BlockSampler::fetch_block(Count cell, Block& copy) const {
  BlockMesh mesh = forest_->mesh();
  executor_->copy(&copy, mesh.blocks + mesh.slot_of(static_cast<Index>(cell)), sizeof(Block));
  mesh.blocks = &copy;
  return mesh;
}

void average_to_root(Recorder& rec, const Forest& forest, View<double> values, View<double> on_grid) {
  for (int level = forest.levels() - 2; level >= 0; --level)
    rec.run(forest.level(level).extent(), AverageDown{forest.mesh(), forest.level(level), values});
  rec.run(on_grid.size, GatherRoot{forest.mesh(), values, on_grid});
}

}  // namespace graphsolve
