#include "solver/amr/composite_system.hpp"

#include <algorithm>

#include "solver/amr/setup_kernels.hpp"
#include "solver/operators/row_operator.hpp"

namespace graphsolve {

ForestFields::ForestFields(Executor& executor, const Forest& forest, const GridProblem& problem)
    : reaction(executor, forest, problem.reaction), source(executor, forest, problem.source) {
  problem.validate();
  for (const Field& field : problem.diffusion) diffusion.emplace_back(executor, forest, field, Sign::positive);
  for (const Side side : problem.walls()) {
    wall_values.emplace_back(side, BlockSampler(executor, forest, problem.boundary.at(side.number()).value));
  }
}

CompositeSystem::CompositeSystem(Executor& executor, Forest& forest, GridProblem problem, double t)
    : RowOperator(executor),
      forest_(forest),
      problem_(std::move(problem)),
      fields_(executor, forest, problem_),
      t_(t) {
  if (problem_.grid != forest.mesh().root || problem_.periodic != forest.mesh().periodic) {
    throw InputError("the problem's grid must be the forest's root grid");
  }
  plan();
}

void CompositeSystem::follow_mesh() {
  if (sampled_generation_ != forest_.generation()) plan();
}

bool CompositeSystem::set_time(double t) {
  const bool matrix_changes = std::exchange(t_, t) != t && problem_.matrix_varies_in_time();
  if (matrix_changes) plan();
  return matrix_changes;
}

void CompositeSystem::set_shift(double shift) {
  shift_ = shift;
  root_->set_shift(shift);
  Layout on_mesh = forest_.layout();
  on_mesh.singularity = root_->singularity_with(rows().reaction);
  set_layout(on_mesh);
  use_rows(rows());
}

void CompositeSystem::compute_rhs(View<double> b) {
  fields_.source.sample(t_, b);
  for (auto& [side, value] : fields_.wall_values) value.add_wall_term(t_, side, rows_, b);
}

void CompositeSystem::plan() {
  const Grid& grid = problem_.grid;
  GridCoefficients root;
  root.periodic = problem_.periodic;
  for (const Side side : problem_.walls()) root.walls.at(side.number()) = problem_.wall_at(side, t_);
  rows_ = {};
  rows_.mesh = forest_.mesh();
  rows_.weights = std::get<BlockWeights>(forest_.layout().weights);
  rows_.walls = root.walls;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    rows_.inverse_squares.at(axis) = 1 / (grid.spacing(axis) * grid.spacing(axis));
    rows_.diffusion.at(axis) = root.diffusion.at(axis).constant = fields_.diffusion_along(axis).at(t_).constant;
  }
  if (!std::ranges::all_of(problem_.diffusion, &Field::is_uniform)) sample_faces(root);
  sample_reaction(root);

  run_now(executor(), [&](Recorder& rec) { record_means(rec); });
  root.arrays_last = true;
  if (root_) {
    root_->plan(root);
  } else {
    root_ = std::make_unique<GridOperator>(executor(), grid, root);
  }
  set_shift(shift_);
  sampled_generation_ = forest_.generation();
}

void CompositeSystem::sample_faces(GridCoefficients& root) {
  const BlockMesh& mesh = forest_.mesh();
  const int sides = 2 * mesh.dimensions();
  forest_.arrays().fit(faces_, Count{sides} * mesh.block_cells());
  rows_.faces = {faces_.data(), mesh.slot_shift(), sides};
  for (int axis = 0; axis < mesh.dimensions(); ++axis) {
    if (axis < std::ssize(fields_.diffusion)) {
      forest_.layout().fit(executor(), centre_diffusion_.at(axis));
      fields_.diffusion_along(axis).sample(t_, centre_diffusion_.at(axis).view());
    }
    Buffer<double>& on_root = root_faces_.at(axis);
    on_root.ensure_size(executor(), Lattice(mesh.root.cells, {}).faces(axis).cells());
    root.face_diffusion.at(axis) = on_root.data();
  }
}

void CompositeSystem::record_means(Recorder& rec) const {
  const BlockMesh& mesh = forest_.mesh();
  for (int axis = 0; rows_.faces.values != nullptr && axis < mesh.dimensions(); ++axis) {
    const View<const double> at_centres = centre_diffusion_.at(fields_.diffusion.size() == 1 ? 0 : axis).view();
    for (int level = forest_.levels() - 1; level >= 0; --level)
      rec.run(forest_.level(level).extent(),
              MeasureLevelFaces{mesh, forest_.level(level), axis, at_centres, rows_.faces});
    rec.run(Lattice(mesh.root.cells, {}).faces(axis),
            GatherRootFaces{mesh, rows_.faces, axis, root_faces_.at(axis).view()});
  }
  if (rows_.cell_reaction != nullptr)
    average_to_root(rec, forest_, cell_reaction_.view(), root_reaction_.view());
}

void CompositeSystem::record_refresh(Recorder& rec, Verdict* verdict) const {
  record_means(rec);
  root_->record_refresh(rec, verdict);
}

double CompositeSystem::bytes(const GridShape& shape) {
  const int faces = shape.has_stored_coefficients ? 3 * shape.grid.dimensions + 1 : 0;
  return GridOperator::bytes(shape) +
         vector_bytes(faces + (shape.has_cell_reaction ? 2 : 0), shape.grid.cells.cells());
}

void CompositeSystem::sample_reaction(GridCoefficients& root) {
  if (problem_.reaction.is_uniform()) {
    rows_.reaction = root.reaction.constant = fields_.reaction.at(t_).constant;
    return;
  }
  forest_.layout().fit(executor(), cell_reaction_);
  root_reaction_.ensure_size(executor(), problem_.grid.cells.cells());
  fields_.reaction.sample(t_, cell_reaction_.view());
  rows_.cell_reaction = cell_reaction_.data();
  root.reaction.array = StridedView<const double>::dense(root_reaction_.data(), problem_.grid.cells);
}

CompositeRows CompositeSystem::rows() const {
  CompositeRows shifted = rows_;
  shifted.reaction += shift_;
  return shifted;
}

void CompositeSystem::record_unshifted(Recorder& rec, View<const double> x, View<double> y) const {
  layout().read_neighbours(rec, ApplyRows<CompositeRows>{{rows_}, x, y});
}

}  // namespace graphsolve
