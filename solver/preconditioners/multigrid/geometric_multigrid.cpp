#include "solver/preconditioners/multigrid/geometric_multigrid.hpp"

#include <algorithm>

namespace graphsolve {

void GeometricMultigrid::refresh(const GridOperator& a, Precision precision) {
  const int dimensions = a.grid().dimensions;
  const bool stored = a.stored().has_value();
  if (const std::tuple kind{precision, dimensions, stored}; !hierarchy_ || kind != kind_) {
    hierarchy_ = (precision == Precision::mixed ? make_hierarchy<float>
                                                : make_hierarchy<double>)(executor_, dimensions, stored);
    kind_ = kind;
  }
  plan_ = plan_for(a);
  hierarchy_->refresh(plan_, a);
}

HierarchyPlan GeometricMultigrid::plan_for(const GridOperator& a) const {
  HierarchyPlan plan;
  plan.reaction = std::max(a.uniform_reaction(), 0.0);
  plan.singular = a.linear_operator().has_constant_null_space();
  std::array axes{a.axis(0), a.axis(1), a.axis(2)};
  double typical_reaction = plan.reaction;
  if (const auto stored = a.stored()) {
    const Lattice& lattice = a.lattice();
    for (int axis = 0; axis < a.grid().dimensions; ++axis) {
      const Index cells = lattice.cells.at(axis);
      const MeasureTypical faces{{}, stored->faces.at(axis), lattice.stride(axis), cells + 1, cells > 1};
      const double width = axes.at(axis).width;
      axes.at(axis).diffusion = measure_(lattice.faces(axis).cells(), faces).value() * width * width;
    }
    if (stored->cell_reaction != nullptr) {
      typical_reaction += measure_(a.grid().cells.cells(), MeasureTypical{{}, stored->cell_reaction}).value();
    }
  }
  plan.levels = plan_levels(axes);
  const double diagonal = plan.levels.front().smoother_diagonal(typical_reaction);
  if (std::isnormal(diagonal)) plan.scale = std::ldexp(1.0, -std::ilogb(diagonal));
  return plan;
}

double estimate_multigrid_bytes(const GridProblem& problem, Precision precision) {
  const Grid& grid = problem.grid;
  const bool uniform = std::ranges::all_of(problem.diffusion, &Field::is_uniform);
  std::array<UniformAxis, 3> axes;
  for (int a = 0; a < grid.dimensions; ++a) {
    const Field& diffusion = problem.diffusion.at(problem.diffusion.size() == 1 ? 0 : a);
    axes.at(a) = {
        grid.cells[a], grid.spacing(a), grid.spacing(a), uniform ? diffusion.formula.at_time(0) : 1, false, {}};
  }
  double cells = 0;
  for (const LevelPlan& level : plan_levels(axes)) cells += static_cast<double>(level.extent().cells());
  double values = 3 * cells;
  if (!problem.has_uniform_coefficients()) {
    values += (grid.dimensions + 2) * cells -
              (problem.reaction.is_uniform() ? static_cast<double>(grid.cells.cells()) : 0);
  }
  return values * (precision == Precision::mixed ? sizeof(float) : sizeof(double));
}

}  // namespace graphsolve
