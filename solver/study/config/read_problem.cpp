#include "solver/study/config/read_problem.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "graphsolve/matrices.hpp"
#include "solver/study/io/array_parts.hpp"

namespace graphsolve {
namespace {

void validate(const Grid& grid, const Setting& setting, const ValueReader& values) {
  try {
    grid.validate(values.files().is_shared());
  } catch (const InputError& error) {
    setting.refuse(error.what());
  }
}

Grid read_grid(const Setting& setting, const ValueReader& values, Stretching& stretching) {
  const Setting& cells = setting.at("cells");
  Grid grid;
  grid.dimensions = static_cast<int>(items_of(cells).size());
  if (grid.dimensions < 1 || grid.dimensions > 3)
    cells.refuse("expected one, two or three counts, such as [256, 256]");
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    grid.cells.counts.at(axis) = values.count(items_of(cells)[axis]);
  }
  validate(grid, setting, values);
  for (const auto& [name, corner] : {std::pair("lower", &grid.lower), std::pair("upper", &grid.upper)}) {
    const auto coordinates = items_of(setting.at(name));
    if (std::ssize(coordinates) != grid.dimensions) {
      setting.at(name).refuse(fmt::format("expected {} coordinates, one for each cell count", grid.dimensions));
    }
    for (int axis = 0; axis < grid.dimensions; ++axis) corner->at(axis) = values.number(coordinates[axis]);
  }
  if (const Setting* edges = setting.find("edges")) {
    for (const Setting& along : edges->children) {
      const int axis = along.name.front() - 'x';
      stretching.set_edges(grid, axis, values.edges(along, grid.cells[axis]), along.origin());
    }
  }
  if (const Setting* coordinates = setting.find("coordinates"))
    stretching.coordinates = choice<Coordinates>(*coordinates);
  validate(grid, setting, values);
  return grid;
}

/// A periodic side has no condition. Without a side, files are not read.
std::optional<BoundaryCondition> read_condition(const Setting& setting, const Grid& grid,
                                                std::optional<Side> side, const ValueReader& values) {
  if (is_word(setting, "periodic")) return std::nullopt;
  if (!setting.is_map() || setting.children.size() != 1) {
    setting.refuse(
        "expected one of: periodic, {dirichlet: VALUE}, {neumann: VALUE}, {robin: {a: A, b: B, value: VALUE}}");
  }
  const Setting& given = setting.children.front();
  Setting kind = given;
  kind.text = given.name;
  const std::size_t chosen = choice_index(kind, condition_names);
  const auto on_wall = [&](const Setting& field) {
    const std::optional<CellBox> own = values.files().own_box(grid);
    if (side)
      return values.field(field,
                          FieldShape::of_wall(grid, *side).only(own ? wall_part(*own, grid, *side) : own));
    return field.is_map() ? Field() : values.formula(field, grid.dimensions);
  };
  if (chosen == 0) return BoundaryCondition{1, 0, on_wall(given)};
  if (chosen == 1) return BoundaryCondition{0, 1, on_wall(given)};

  given.require_keys(robin_keys);
  const Setting* value = given.find("value");
  const std::array a_and_b{on_wall(given.at("a")), on_wall(given.at("b"))};
  BoundaryCondition robin{a_and_b[0].formula, a_and_b[1].formula, value != nullptr ? on_wall(*value) : Field{}};
  if (!std::ranges::all_of(a_and_b, &Field::is_uniform)) robin.varying = a_and_b;
  robin.value.origin = given.origin();
  return robin;
}

void read_boundary(const Setting& boundary, const ValueReader& values, GridProblem& problem) {
  const int dimensions = problem.grid.dimensions;
  for (const Setting& entry : boundary.children) {
    if (entry.name != "all" && entry.name.front() - 'x' >= dimensions)
      entry.refuse(fmt::format("the grid is {}D", dimensions));
    // An entry is checked even if a more specific one beats it.
    read_condition(entry, problem.grid, std::nullopt, values);
  }
  for (int axis = 0; axis < dimensions; ++axis) {
    const Setting* whole_axis = boundary.find(std::string(1, axis_names.at(axis)));
    const Setting* wall = nullptr;
    for (const Side side : {Side{axis, false}, Side{axis, true}}) {
      const Setting* given = boundary.find(side.name());
      if (given == nullptr) given = whole_axis != nullptr ? whole_axis : &boundary.at("all");
      if (const auto condition = read_condition(*given, problem.grid, side, values)) {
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

void read_diffusion(const Setting& setting, const ValueReader& values, GridProblem& problem) {
  const Grid& grid = problem.grid;
  const Setting* on_faces = setting.find("face_diffusion");
  if (on_faces != nullptr && setting.find("diffusion") != nullptr)
    on_faces->refuse("stands in place of problem.diffusion; give only one of them");
  const Setting& diffusion = on_faces != nullptr ? *on_faces : setting.at("diffusion");
  if (diffusion.is_list() && std::ssize(diffusion.children) != grid.dimensions) {
    diffusion.refuse(fmt::format(
        "expected one field, or a list of {}, one for each axis; inside [ ], quote a formula that has commas",
        grid.dimensions));
  }
  if (on_faces == nullptr) {
    problem.diffusion.clear();
    for (const Setting& item : items_of(diffusion)) problem.diffusion.push_back(values.field(item, grid));
    return;
  }
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const Setting& item = diffusion.is_list() ? diffusion.children.at(axis) : diffusion;
    const std::optional<CellBox>& own = problem.own_box;
    problem.face_diffusion.push_back(
        values.field(item, FieldShape::of_faces(grid, axis).only(own ? faces_of(*own, axis) : own)));
  }
}

}  // namespace

GridProblem read_grid_problem(const Setting& setting, const ValueReader& values) {
  GridProblem problem;
  const Grid& grid = problem.grid = read_grid(setting.at("grid"), values, problem.stretching);
  problem.own_box = values.files().own_box(grid);
  read_diffusion(setting, values, problem);
  if (const Setting* solid = setting.find("solid")) problem.solid = values.field(*solid, grid);
  if (const Setting* fixed = setting.find("fixed"))
    problem.fixed = {values.field(fixed->at("where"), grid), values.field(fixed->at("value"), grid)};
  problem.reaction = values.field(setting.at("reaction"), grid);
  problem.source = values.field(setting.at("source"), grid);
  read_boundary(setting.at("boundary"), values, problem);
  if (const Setting* coordinates = setting.at("grid").find("coordinates"))
    problem.stretching.check_coordinates(grid, problem.periodic[0], coordinates->origin());
  if (const Setting* guess = setting.find("initial_guess")) problem.initial_guess = values.field(*guess, grid);
  if (const Setting* exact = setting.find("exact")) problem.exact = values.field(*exact, grid);
  return problem;
}

MatrixProblem read_matrix_problem(const Setting& setting, const ValueReader& values, int block_size) {
  InputFiles& files = values.files();
  MatrixProblem problem;
  problem.a = files.matrix(setting.at("matrix"));
  const SparseMatrix& matrix = problem.a->matrix;
  const ArrayPart rows = files.own_rows(matrix, block_size);
  problem.first_row = rows.first[0];
  problem.end_row = rows.end[0];
  const auto own_rows_of = [&](const SharedVector& whole) {
    if (!whole) return OwnRows();
    return OwnRows{
        files.is_shared() ? std::make_shared<const std::vector<double>>(cut_out(*whole, rows).values) : whole,
        std::ssize(*whole) / matrix.rows};
  };
  problem.null_space = choice<NullSpace>(setting.at("null_space"));
  if (const Setting* rhs = setting.find("rhs")) {
    problem.rhs = files.vectors(*rhs, rows);
  } else if (problem.a->rhs) {
    problem.rhs = own_rows_of(problem.a->rhs);
  } else if (problem.a->traits.rows_sum_to_zero != 0) {
    setting.at("matrix").refuse(
        "its rows sum to zero, so the default right-hand side A·1 is zero; give problem.rhs or --rhs");
  } else {
    problem.rhs = own_rows_of(std::make_shared<const std::vector<double>>(row_sums(matrix)));
  }
  const Setting* guess = setting.find("initial_guess");
  if (guess == nullptr) problem.initial_guess = own_rows_of(problem.a->initial_guess);
  if (guess != nullptr && guess->text != "0") {
    problem.initial_guess = files.vectors(*guess, rows);
    const Count guesses = problem.initial_guess.columns;
    if (guesses != 1 && guesses != problem.rhs.columns) {
      guess->refuse(fmt::format("has {} columns; it needs one, or one for each of the {} right-hand sides",
                                guesses, problem.rhs.columns));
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
