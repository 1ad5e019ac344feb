#include "solver/study/config/read_config.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "solver/amr/forest.hpp"
#include "solver/engine/catalog.hpp"
#include "solver/fields/pulses.hpp"
#include "solver/study/config/read_options.hpp"
#include "solver/study/config/read_problem.hpp"

namespace graphsolve {
namespace {

/// Refuses "-", which sends only the report to standard output.
Path output_path(const Setting& setting) {
  if (setting.text == "-") setting.refuse("write /dev/stdout for standard output, or ./- for that name");
  return setting.path();
}

OutputOptions read_output(const Setting& root, const ValueReader& values) {
  const Setting& output = root.at("output");
  OutputOptions options;
  if (const Setting* solution = output.find("solution")) {
    for (const Setting& name : items_of(*solution)) {
      options.solutions.push_back(name.path());
      Setting extension = name;
      extension.text = extension_of(name.text);
      const auto allowed = key_of(name).words;
      if (extension.text.empty())
        name.refuse(fmt::format("the name must end in one of: {}", fmt::join(allowed, ", ")));
      if (extension.text == ".pvd")
        name.refuse("name a .vti or .vtu file; with output.every it gets a .pvd beside it");
      choice_index(extension, allowed);
      if (!holds_plain_array(name.text) && root.at("problem").find("grid") == nullptr)
        name.refuse(fmt::format("a {} file needs a grid; for a matrix use .npy or .mtx", extension.text));
    }
  }
  if (const Setting* every = output.find("every")) {
    options.every = values.count(*every);
    if (options.solutions.empty()) every->refuse("snapshots need output.solution for their name");
    if (root.find("time") == nullptr && root.find("sweep") == nullptr)
      every->refuse("snapshots need 'time' or 'sweep'");
  }
  if (const Setting* report = output.find("report")) options.report = report->path();
  if (const Setting* html = output.find("html")) options.html = output_path(*html);
  if (const Setting* system = output.find("system")) options.system = output_path(*system);
  return options;
}

Expectations read_expectations(const Setting& root, const ValueReader& values) {
  const Setting& expect = root.at("expect");
  Expectations expectations;
  if (const Setting* status = expect.find("status")) expectations.status = choice<Status>(*status);
  if (const Setting* most = expect.find("max_iterations")) expectations.max_iterations = values.count(*most);
  if (const Setting* most = expect.find("max_error")) {
    expectations.max_error = values.non_negative(*most);
    if (root.at("problem").find("exact") == nullptr)
      most->refuse("needs problem.exact to measure the error against");
  }
  if (const Setting* most = expect.find("max_cells")) expectations.max_cells = values.count(*most);
  return expectations;
}

void refuse_what_cannot_be_refined(const Setting& setting, const GridProblem& problem) {
  constexpr const char* why = "does not go with refinement";
  for (const char* key : {"face_diffusion", "solid", "fixed"}) {
    if (const Setting* given = setting.find(key)) given->refuse(why);
  }
  if (problem.stretching.coordinates != Coordinates::cartesian)
    setting.at("grid").at("coordinates").refuse(why);
  if (!problem.stretching.is_none()) setting.at("grid").at("edges").refuse(why);
  for (const Side side : problem.walls()) {
    const BoundaryCondition& condition = problem.boundary.at(side.number());
    if (!condition.varying && !condition.value.values) continue;
    throw InputError(
        fmt::format("{}: {} {}", condition.value.origin,
                    condition.varying ? "an a or b that varies along the wall" : "a value from a file", why));
  }
}

/// An image has equal, straight cells.
void refuse_images(const Setting& root, const GridProblem& problem) {
  const Geometry geometry = problem.stretching.on_host(problem.grid);
  const Setting* output = root.find("output");
  const Setting* solution = output != nullptr ? output->find("solution") : nullptr;
  if (solution == nullptr || (geometry.edges == Geometry().edges && !geometry.is_angle(1))) return;
  for (const Setting& name : items_of(*solution)) {
    if (extension_of(name.text) == ".vti")
      name.refuse("a .vti file cannot hold stretched or curved cells; a .vtu file has their true coordinates");
  }
}

RefinementOptions read_refinement(const Setting& root, const GridProblem& problem, const ValueReader& values) {
  refuse_what_cannot_be_refined(root.at("problem"), problem);
  const Grid& grid = problem.grid;
  const Setting& refinement = root.at("refinement");
  if (problem.own_box) refinement.refuse("does not work on several ranks; run it as one process");
  if (!is_word(root.at("execution").at("memory"), "device"))
    root.at("execution").at("memory").refuse("refinement needs device memory, which can grow in place");
  try {
    require_whole_blocks(grid);
  } catch (const InputError& error) {
    root.at("problem").at("grid").at("cells").refuse(error.what());
  }
  RefinementOptions options;
  options.max_level = static_cast<int>(values.count(refinement.at("max_level"), deepest_level_on(grid)));
  options.tolerance = values.number(refinement.at("tolerance"));
  options.where = values.formula(refinement.at("where"), grid.dimensions);
  options.max_cells = values.count(refinement.at("max_cells"));
  options.every = values.count(refinement.at("every"));
  if (options.tolerance <= 0) refinement.at("tolerance").refuse("must be above 0");
  if (options.max_cells < grid.cells.cells())
    refinement.at("max_cells").refuse(fmt::format("the root grid alone has {} cells", grid.cells.cells()));
  return options;
}

/// Finds out what a starting field's file says of the run that saved it.
void read_starting_file(const Setting& file, const Grid& grid, InputFiles& files, TimeInterval& time,
                        Config& config) {
  config.initial_file = file.input_path();
  config.checkpoint = files.checkpoint(file, grid);
  const Checkpoint& saved = *config.checkpoint;
  if (config.continues_checkpoint()) {
    time.time_before = time.start - saved.position.start;
  } else if (saved.t) {
    config.warnings.push_back(fmt::format(
        "time.initial was saved at t = {}, but time.start is {}; to continue that run, they must agree",
        *saved.t, time.start));
  }
  if (config.refinement && saved.leaves.patches.empty()) {
    config.warnings.emplace_back(
        "time.initial holds one value a root cell; the error estimate does not cover finer detail that it "
        "lacks. A solution that is saved as .npz keeps its mesh");
  }
}

/// Refuses a method that cannot work on this matrix, and warns of one that may not.
void check_method_suits(const InspectedMatrix& a, const Setting& root, Config& config) {
  const Setting& matrix = root.at("problem").at("matrix");
  const Method method = config.solver.method;
  const PreconditionerRow& used = preconditioner_for(config.solver);
  if (used.asks_for(PreconditionerRow::grid)) {
    root.at("solver")
        .at(used.name == name_of(config.solver.preconditioner) && method != Method::multigrid ? "preconditioner"
                                                                                              : "method")
        .refuse(fmt::format("{} needs a grid; for a matrix use the preconditioner {}", used.name,
                            method == Method::richardson ? "direct" : "amg"));
  }
  if (!a.traits.symmetric && method == Method::cg) {
    const auto [row, column, value] = least_symmetric_entry(a.matrix);
    config.warnings.push_back(fmt::format(
        "the matrix is not symmetric: entry ({0}, {1}) is {2} and entry ({1}, {0}) is {3}; CG may fail",
        row + 1, column + 1, value, a.matrix.view().at(column, row)));
  }
  if (used.asks_for(PreconditionerRow::diagonal) && a.traits.has_zero_diagonal()) {
    matrix.refuse(fmt::format(
        "the diagonal is zero in row {}, so {} cannot be used; auto, or gmres with ilu0 or none, can",
        a.traits.zero_diagonal_row + 1, used.name));
  }
}

}  // namespace

Config read_config(const Setting& root, InputFiles& files) {
  const ValueReader values(root, files);
  Config config;
  config.memory = read_memory(root);
  if (root.find("output") != nullptr) config.output = read_output(root, values);
  if (root.find("expect") != nullptr) config.expect = read_expectations(root, values);

  const Setting& problem = root.at("problem");
  if (problem.find("matrix") != nullptr) {
    const std::shared_ptr<const InspectedMatrix> a = files.matrix(problem.at("matrix"));
    config.solver =
        read_options(root, values, [&](int block_size) { return files.own_rows(a->matrix, block_size); });
    config.problem = read_matrix_problem(problem, values, config.solver.amg.block_size);
    check_method_suits(*a, root, config);
    return config;
  }
  const GridProblem& on_grid = config.problem.emplace<GridProblem>(read_grid_problem(problem, values));
  const Grid& grid = on_grid.grid;
  refuse_images(root, on_grid);
  config.solver = read_options(root, values, [&](int /*block_size*/) {
    const Shape shape = shape_of(grid);
    return on_grid.own_box ? part_of_array(*on_grid.own_box, shape)
                           : ArrayPart{shape, Shape(shape.size(), 0), shape};
  });
  if (const Setting* time = root.find("time")) {
    if (const Setting* guess = problem.find("initial_guess"))
      guess->refuse("each time step starts from the last; use time.initial");
    config.time = read_time(*time, grid, values);
    std::ranges::move(warn_of_missed_pulses(on_grid, *config.time), std::back_inserter(config.warnings));
  }
  if (root.find("refinement") != nullptr) config.refinement = read_refinement(root, on_grid, values);
  if (config.time && config.time->initial.values)
    read_starting_file(root.at("time").at("initial").at("file"), grid, files, *config.time, config);
  if (config.refinement && preconditioner_for(config.solver).asks_for(PreconditionerRow::entries)) {
    root.at("solver").at("preconditioner").refuse("an adaptive mesh has no stored matrix; use multigrid");
  }
  if (config.refinement && &preconditioner_for(config.solver) == &row_of(PreconditionerKind::transform)) {
    root.at("solver")
        .at("preconditioner")
        .refuse("the transform needs a separable grid, and refinement makes one that is not; use multigrid");
  }
  return config;
}

}  // namespace graphsolve
