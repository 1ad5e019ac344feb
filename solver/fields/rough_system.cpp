#include "solver/fields/rough_system.hpp"

#include <fmt/format.h>

#include "solver/fields/sampling_kernels.hpp"
#include "solver/linalg/vector_kernels.hpp"
#include "solver/operators/grid/refresh_kernels.hpp"

namespace graphsolve {
namespace {

/// Adds the time to the message of any InputError, if the time matters.
void at_time(bool matters, double t, const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError& error) {
    if (!matters) throw;
    throw InputError(fmt::format("{} (t = {:.6g})", error.what(), t));
  }
}

}  // namespace

RoughGridSystem::RoughGridSystem(Executor& executor, GridProblem problem, double t)
    : executor_(executor), geometry_(executor, problem.grid, problem.stretching) {
  set_problem(std::move(problem), t);
}

void RoughGridSystem::set_problem(GridProblem problem, double t) {
  problem.validate();
  problem_ = std::move(problem);
  t_ = t;
  source_ = unchecked(problem_.source, {problem_.box()});
  add_inputs();
  sample_inputs(false);
  plan_matrix();
  // The operator has all that it needs.
  if (!problem_.varies_in_time()) inputs_.clear();
}

void RoughGridSystem::add_inputs() {
  const Grid& grid = problem_.grid;
  const Sites cells{problem_.box()};
  RoughCoefficients& given = coefficients_ = {};
  inputs_.clear();
  names_ = {};
  given.periodic = problem_.periodic;
  given.uniform_along = problem_.uniform_along();
  given.has_faces = !problem_.face_diffusion.empty();
  for (int axis = 0; axis < std::ssize(problem_.face_diffusion); ++axis) {
    add_input(problem_.face_diffusion[axis], {faces_of(cells.box, axis), axis}, given.faces.at(axis),
              first_face_field + axis);
  }
  for (int axis = 0; axis < std::ssize(problem_.diffusion); ++axis)
    add_input(problem_.diffusion[axis], cells, given.diffusion.at(axis), first_diffusion_field + axis);
  add_input(problem_.reaction, cells, given.reaction, reaction_field);
  if (problem_.solid) add_input(*problem_.solid, cells, given.solid, solid_field);
  if (problem_.fixed) {
    add_input(problem_.fixed->where, cells, given.fixed, fixed_field);
    add_input(problem_.fixed->value, cells, given.fixed_value, fixed_value_field);
  }
  for (const Side side : problem_.walls()) {
    const int number = side.number();
    const BoundaryCondition& condition = problem_.boundary.at(number);
    Sites wall{wall_part(cells.box, grid, side), side.axis};
    for (auto* corner : {&wall.box.lower, &wall.box.upper})
      corner->at(side.axis) += side.upper ? static_cast<Index>(grid.cells[side.axis]) : 0;
    add_input(condition.value, wall, given.wall_values.at(number), first_wall_value_field + number);
    if (!condition.varying) continue;
    add_input(condition.varying->at(0), wall, given.wall_a.at(number), first_wall_field + number);
    add_input(condition.varying->at(1), wall, given.wall_b.at(number), first_wall_field + number);
    names_.at(first_wall_field + number) = condition.value.origin.c_str();
  }
}

void RoughGridSystem::add_input(const Field& field, const Sites& sites, CellValues& place, Index name) {
  inputs_.push_back({unchecked(field, sites), sites, &place});
  names_.at(name) = field.origin.c_str();
}

CheckedField RoughGridSystem::unchecked(const Field& field, const Sites& sites) const {
  return {executor_, {problem_.grid.dimensions, sites.box.extent()}, field, Sign::unchecked};
}

void RoughGridSystem::sample_inputs(bool only_changes) {
  for (Input& input : inputs_) {
    const Field& field = input.field.field();
    if (only_changes && !field.varies_in_time()) continue;
    // What changes is an array even if it is uniform, so that the operator can read it again.
    if (field.is_uniform() && !field.varies_in_time()) {
      *input.place = {{}, input.field.uniform_value(t_)};
      continue;
    }
    // A rank without cells must have an array too, to take the steps of the others.
    input.samples.ensure_size(executor_, std::max<Count>(input.sites.box.extent().cells(), 1));
    sample_anywhere(input.field, input.sites, t_, input.samples.view());
    *input.place = {StridedView<const double>::dense(input.samples.data(), input.sites.box.extent())};
  }
}

void RoughGridSystem::plan_matrix() {
  if (problem_.diffusion.size() == 1) {
    coefficients_.diffusion.fill(coefficients_.diffusion[0]);
    std::fill_n(names_.begin() + first_diffusion_field, 3, names_[first_diffusion_field]);
  }
  for (const Side side : problem_.walls()) {
    const int number = side.number();
    // The number stands for whichever of a and b does not vary.
    coefficients_.walls.at(number) =
        problem_.boundary.at(number).varying
            ? Wall{coefficients_.wall_a.at(number).constant, coefficients_.wall_b.at(number).constant}
            : problem_.wall_at(side, t_);
  }
  at_time(problem_.varies_in_time(), t_, [&] {
    if (matrix_) {
      matrix_->plan(coefficients_, names_);
    } else {
      matrix_ = std::make_unique<RoughGridOperator>(executor_, problem_.grid, problem_.stretching,
                                                    coefficients_, names_, problem_.partition(executor_));
    }
  });
}

bool RoughGridSystem::set_time(double t) {
  const auto varies = [](const Input& input) { return input.field.field().varies_in_time(); };
  if (std::exchange(t_, t) == t) return false;
  sample_inputs(true);
  if (problem_.matrix_varies_in_time()) {
    plan_matrix();
    return true;
  }
  if (std::ranges::any_of(inputs_, varies)) at_time(true, t, [&] { matrix_->refresh_values(); });
  return false;
}

void RoughGridSystem::compute_rhs(View<double> b) {
  sample_unknowns(source_.value(), t_, b);  // NOLINT(bugprone-unchecked-optional-access)
  if (matrix_->added_to_b() == nullptr) return;
  run_now(executor_, [&](Recorder& rec) {
    rec.run(b.size, Combine{1, {matrix_->added_to_b(), b.size}, 1, b});
    matrix_->layout().clear_gaps(rec, b);
  });
}

void RoughGridSystem::sample(const Field& field, double t, View<double> values) {
  CheckedField on_cells = unchecked(field, {problem_.box()});
  sample_unknowns(on_cells, t, values);
  run_now(executor_, [&](Recorder& rec) { matrix_->layout().fill_gaps(rec, values); });
}

void RoughGridSystem::sample_anywhere(CheckedField& field, const Sites& sites, double t,
                                      View<double> values) const {
  if (const auto& from_file = field.field().values) {
    executor_.copy(values.data, from_file->data(), from_file->size() * sizeof(double));
    return;
  }
  run_now(executor_, sites.box.extent(),
          SampleOnGeometry{geometry_.view(), sites.face_axis, sites.box.lower, field.code(), t, values});
}

void RoughGridSystem::sample_unknowns(CheckedField& field, double t, View<double> values) {
  const CellBox box = problem_.box();
  fill_box(values, [&](View<double> dense) { sample_anywhere(field, {box}, t, dense); });
  at_time(field.field().varies_in_time(), t, [&] {
    run_judged(executor_, [&](Recorder& rec, Verdict* verdict) {
      matrix_->layout().clear_gaps(rec, values);
      rec.run(box.extent(), CheckCells{Lattice(box.extent(), {}),
                                       {box_of(values)},
                                       {Fault::Kind::cell_not_finite,
                                        problem_.grid.dimensions,
                                        field.field().origin.c_str(),
                                        {box.lower[0], box.lower[1], box.lower[2]}},
                                       verdict});
    });
  });
}

std::vector<bool> RoughGridSystem::solid_cells() {
  if (!problem_.solid) return {};
  const Sites cells{problem_.box()};
  CheckedField field = unchecked(*problem_.solid, cells);
  const Buffer<double> samples(executor_, cells.box.extent().cells());
  sample_anywhere(field, cells, t_, samples.view());
  std::vector<bool> solid;
  for (const double value : samples.download()) solid.push_back(value > 0);
  return solid;
}

std::vector<double> RoughGridSystem::symmetric_rhs(View<const double> b) const {
  const Layout& layout = matrix_->layout();
  const Buffer<double> balanced(executor_, b.size);
  run_now(executor_, [&](Recorder& rec) {
    layout.run(rec, Combine{1, b, 0, balanced.view()});
    layout.regions->record_removal(rec, balanced.view());
    layout.fill_gaps(rec, balanced.view());
  });
  std::vector<double> rhs = balanced.download();
  const std::vector<double> weights = to_host(executor_, View<const double>{matrix_->weights(), b.size});
  for (std::size_t n = 0; n < rhs.size(); ++n) rhs[n] *= weights[n] != 0 ? weights[n] : 1;
  return rhs;
}

}  // namespace graphsolve
