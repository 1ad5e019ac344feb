#include "solver/study/config/read_problem.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "graphsolve/matrices.hpp"

namespace graphsolve {
namespace {

Grid read_grid(const Setting& setting, const ValueReader& values) {
  const Setting& cells = setting.at("cells");
  Grid grid;
  grid.dimensions = static_cast<int>(items_of(cells).size());
  if (grid.dimensions < 1 || grid.dimensions > 3)
    cells.refuse("expected one, two or three counts, such as [256, 256]");
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    grid.cells.counts.at(axis) = values.count(items_of(cells)[axis]);
  }
  for (const auto& [name, corner] : {std::pair("lower", &grid.lower), std::pair("upper", &grid.upper)}) {
    const auto coordinates = items_of(setting.at(name));
    if (std::ssize(coordinates) != grid.dimensions) {
      setting.at(name).refuse(fmt::format("expected {} coordinates, one for each cell count", grid.dimensions));
    }
    for (int axis = 0; axis < grid.dimensions; ++axis) corner->at(axis) = values.number(coordinates[axis]);
  }
  try {
    grid.validate();
  } catch (const InputError& error) {
    setting.refuse(error.what());
  }
  return grid;
}

/// Empty for a periodic side.
std::optional<BoundaryCondition> read_condition(const Setting& setting, int dimensions,
                                                const ValueReader& values) {
  if (is_word(setting, "periodic")) return std::nullopt;
  if (!setting.is_map() || setting.children.size() != 1) {
    setting.refuse(
        "expected one of: periodic, {dirichlet: VALUE}, {neumann: VALUE}, {robin: {a: A, b: B, value: VALUE}}");
  }
  const Setting& given = setting.children.front();
  Setting kind = given;
  kind.text = given.name;
  const std::size_t chosen = choice_index(kind, condition_names);
  if (chosen == 0) return BoundaryCondition{1, 0, values.formula(given, dimensions)};
  if (chosen == 1) return BoundaryCondition{0, 1, values.formula(given, dimensions)};

  given.require_keys(robin_keys);
  const Setting* value = given.find("value");
  BoundaryCondition robin{values.formula(given.at("a"), 0).formula, values.formula(given.at("b"), 0).formula,
                          value != nullptr ? values.formula(*value, dimensions) : Field{}};
  robin.value.origin = given.origin();
  return robin;
}

void read_boundary(const Setting& boundary, const ValueReader& values, GridProblem& problem) {
  const int dimensions = problem.grid.dimensions;
  for (const Setting& entry : boundary.children) {
    if (entry.name != "all" && entry.name.front() - 'x' >= dimensions)
      entry.refuse(fmt::format("the grid is {}D", dimensions));
    read_condition(entry, dimensions, values);  // Checked even if something more specific beats it.
  }
  for (int axis = 0; axis < dimensions; ++axis) {
    const Setting* whole_axis = boundary.find(std::string(1, axis_names.at(axis)));
    const Setting* wall = nullptr;
    for (const Side side : {Side{axis, false}, Side{axis, true}}) {
      const Setting* given = boundary.find(side.name());
      if (given == nullptr) given = whole_axis != nullptr ? whole_axis : &boundary.at("all");
      if (const auto condition = read_condition(*given, dimensions, values)) {
        problem.boundary.at(side.number()) = *condition;
        wall = given;
      } else {
        problem.periodic.at(axis) = true;
      }
    }
    if (wall != nullptr && problem.periodic.at(axis)) {
      wall->refuse(fmt::format("one side of {} is periodic, so the other must be too", axis_names.at(axis)));
    }
  }
}

bool read_null_space(const Setting& setting, const InspectedMatrix& a) {
  const auto chosen = choice<NullSpace>(setting);
  return chosen == NullSpace::automatic ? a.traits.constant_null_space : chosen == NullSpace::constant;
}

}  // namespace

GridProblem read_grid_problem(const Setting& setting, const ValueReader& values) {
  GridProblem problem;
  const Grid& grid = problem.grid = read_grid(setting.at("grid"), values);
  const Setting& diffusion = setting.at("diffusion");
  if (diffusion.is_list() && std::ssize(diffusion.children) != grid.dimensions) {
    diffusion.refuse(fmt::format(
        "expected one field, or a list of {}, one for each axis; inside [ ], quote a formula that has commas",
        grid.dimensions));
  }
  problem.diffusion.clear();
  for (const Setting& item : items_of(diffusion)) problem.diffusion.push_back(values.field(item, grid));
  problem.reaction = values.field(setting.at("reaction"), grid);
  problem.source = values.field(setting.at("source"), grid);
  read_boundary(setting.at("boundary"), values, problem);
  if (const Setting* guess = setting.find("initial_guess")) problem.initial_guess = values.field(*guess, grid);
  if (const Setting* exact = setting.find("exact")) problem.exact = values.field(*exact, grid);
  return problem;
}

MatrixProblem read_matrix_problem(const Setting& setting, const ValueReader& values) {
  MatrixProblem problem;
  problem.a = values.files().matrix(setting.at("matrix"));
  const SparseMatrix& matrix = problem.a->matrix;
  problem.constant_null_space = read_null_space(setting.at("null_space"), *problem.a);
  if (const Setting* rhs = setting.find("rhs")) {
    problem.rhs = values.files().vectors(*rhs, matrix.rows);
  } else if (problem.a->rhs) {
    problem.rhs = problem.a->rhs;
  } else if (problem.a->traits.rows_sum_to_zero != 0) {
    setting.at("matrix").refuse(
        "its rows sum to zero, so the default right-hand side A·1 is zero; give problem.rhs or --rhs");
  } else {
    problem.rhs = std::make_shared<const std::vector<double>>(row_sums(matrix));
  }
  const Setting* guess = setting.find("initial_guess");
  if (guess == nullptr) problem.initial_guess = problem.a->initial_guess;
  if (guess != nullptr && guess->text != "0") {
    problem.initial_guess = values.files().vectors(*guess, matrix.rows);
    const Count guesses = std::ssize(*problem.initial_guess) / matrix.rows;
    if (guesses != 1 && guesses != problem.right_hand_sides()) {
      guess->refuse(fmt::format("has {} columns; it needs one, or one for each of the {} right-hand sides",
                                guesses, problem.right_hand_sides()));
    }
  }
  return problem;
}

TimeInterval read_time(const Setting& time, const Grid& grid, const ValueReader& values) {
  TimeInterval interval;
  interval.initial = values.field(time.at("initial"), grid);
  interval.start = values.number(time.at("start"));
  interval.end = values.number(time.at("end"));
  interval.step = values.formula(time.at("step"), 0);
  interval.scheme = choice<TimeScheme>(time.at("scheme"));
  if (interval.end <= interval.start)
    time.at("end").refuse(fmt::format("must come after the start, {}", interval.start));
  interval.step_at(interval.start);
  return interval;
}

}  // namespace graphsolve
