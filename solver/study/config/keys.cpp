#include "solver/study/config/keys.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "solver/amr/blocks.hpp"
#include "solver/engine/catalog.hpp"
#include "solver/engine/option_rules.hpp"
#include "solver/krylov/status_names.hpp"

namespace graphsolve {
namespace {

using enum Use;
using enum ValueType;

template <class... Words>
constexpr auto words(Words... each) {
  return std::array{std::string_view(each)...};
}

// Where an enumeration goes with a list, they have one order.
constexpr auto null_spaces = words("auto", "constant", "none");
constexpr auto coordinate_systems = words("cartesian", "cylindrical");
constexpr auto switches = words("false", "true", "no", "yes", "off", "on");
constexpr auto devices = words("auto", "gpu", "cpu", "gpu:N");
constexpr auto modes = words(mode_names[0], mode_names[1], mode_names[2], "auto");
constexpr auto memories = words("device", "managed");
constexpr auto schemes = words("backward_euler", "crank_nicolson");
constexpr auto extensions = words(".npy", ".npz", ".mtx", ".vti", ".vtu", ".png");
constexpr auto outcomes = std::span(status_names).first(static_cast<std::size_t>(Status::stale_graph));

Key up_to(Count most_items, Key key) {
  key.most_items = most_items;
  return key;
}
Key between(Count lowest, Count highest, Key key) {
  key.lowest = lowest;
  key.highest = highest;
  return key;
}

constexpr const char* required = Key::required;
constexpr std::string_view of_edges =
    "A formula of s from 0 to 1, a list or a file: one rising value more than cells";
constexpr std::string_view on_axis = "Both sides of the axis. It beats 'all'";
constexpr std::string_view on_side = "One side. It beats its axis and 'all'";

// clang-format off
std::vector<Key> listed_keys() { return {
    {"parameters", parameters, "Named constants. Any number in the file may be a formula of them"},
    {"problem", section, "What to solve: reaction*u - div(diffusion*grad u) = source on a grid, or a matrix", required},
    {"solver", section, "The method and when it stops", "{}"},
    {"execution", section, "Where and how the solve runs", "{}"},
    {"sweep", sweep, "Dotted keys with lists of values. Every combination is solved"},
    {"time", section, "Adds du/dt, and steps from start to end", "", with_grid},
    {"refinement", section, "Adapts the mesh to an error tolerance", "", with_grid},
    {"output", section, "Files to write"},
    {"expect", section, "Makes the file a regression case, and decides the exit code"},

    {"problem.grid", section, "A box of cells", "", with_grid},
    up_to(3, {"problem.diffusion", field, "A positive field, or one for each axis", "1", with_grid}),
    up_to(3, {"problem.face_diffusion", field, "In place of diffusion: a field on the faces normal to each axis. Zero closes a face", "", with_grid}),
    {"problem.solid", field, "Cells in which it is positive take no part", "", with_grid},
    {"problem.fixed", section, "Cells that hold a given value", "", with_grid},
    {"problem.reaction", field, "The coefficient of u", "0", with_grid},
    {"problem.source", field, "The right-hand side", "0", with_grid},
    {"problem.boundary", section, "Conditions by side, by axis or for all", "{}", with_grid},
    {"problem.exact", field, "The true solution. The report then gives the error", "", with_grid},
    {"problem.initial_guess", field, "A field on a grid; with a matrix, a file like rhs"},
    {"problem.matrix", file, "A square, real matrix: Matrix Market, .npz, .npy or PETSc's binary", "", with_matrix},
    {"problem.rhs", file, ".mtx, .npy, .npz, PETSc's binary, or columns of text. By default A times ones", "", with_matrix},
    {"problem.null_space", word, "Whether sealed regions put constants in the null space", "auto", with_matrix, null_spaces},

    up_to(3, between(1, max_kernel_cells, {"problem.grid.cells", count, "One to three counts, x first", required})),
    up_to(3, {"problem.grid.lower", number, "The lower corner. By default the origin"}),
    up_to(3, {"problem.grid.upper", number, "The upper corner. By default 1 on each axis"}),
    {"problem.grid.edges", section, "The positions of the faces along stretched axes"},
    {"problem.grid.coordinates", word, "With cylindrical, (x, y) is (r, z), and (x, y, z) is (r, angle, z)", "", always, coordinate_systems},
    up_to(largest_count, {"problem.grid.edges.x", field, of_edges}),
    up_to(largest_count, {"problem.grid.edges.y", field, of_edges}),
    up_to(largest_count, {"problem.grid.edges.z", field, of_edges}),

    {"problem.fixed.where", field, "The cells in which it is positive", required},
    {"problem.fixed.value", field, "What they hold", "0"},

    {"problem.boundary.all", condition, "Every side that has no condition of its own", "{dirichlet: 0}"},
    {"problem.boundary.x", condition, on_axis},
    {"problem.boundary.y", condition, on_axis},
    {"problem.boundary.z", condition, on_axis},
    {"problem.boundary.x_min", condition, on_side},
    {"problem.boundary.x_max", condition, on_side},
    {"problem.boundary.y_min", condition, on_side},
    {"problem.boundary.y_max", condition, on_side},
    {"problem.boundary.z_min", condition, on_side},
    {"problem.boundary.z_max", condition, on_side},

    {"solver.method", word, "The iteration", std::string(name_of(Options().method)), always, method_names()},
    {"solver.preconditioner", word_or_section, "For cg, bicgstab, gmres and richardson", std::string(name_of(Options().preconditioner)), always, preconditioner_names()},
    {"solver.precision", word, "mixed runs the multigrid cycle in FP32. The answer is FP64", std::string(name_in(precision_names, Options().precision)), always, precision_names},
    {"solver.reproducible", yes_or_no, "The same bits on the CPU and on every GPU", fmt::to_string(Options().reproducible), always, switches},

    {"solver.preconditioner.type", word, "The preconditioner", required, always, preconditioner_names()},
    {"solver.preconditioner.near_null", file, "Of amg: vectors that the matrix nearly sends to zero"},
    {"solver.preconditioner.coordinates", file, "Of amg, for elasticity: a row for each node, and a column for each axis"},
    {"solver.preconditioner.coarsening", word, "Of amg: how coarse levels are made", "", always, coarsening_names},
    {"solver.preconditioner.smoother", word, "Of amg: whether each sweep has a weight of its own", "", always, smoother_names},
    {"solver.preconditioner.blocks", file, "Of schur: 1 in the rows of the second block, and 0 in the others"},

    {"execution.device", device, "auto takes a GPU if there is one. gpu:N is as --devices lists it", "auto", always, devices},
    {"execution.mode", word, "loop: one launch a solve. replay: the host relaunches a graph. stream: no graphs", "auto", always, modes},
    between(1, 1000, {"execution.check_every", count_or_auto, "Iterations between two looks by the host, in replay and stream", "auto"}),
    {"execution.memory", word, "Where b and x are kept on a GPU", "device", always, memories},
    between(1, 1024, {"execution.threads", count_or_auto, "CPU threads", "auto"}),
    {"execution.spmv", word, "The matrix-vector product on a GPU", "auto", with_matrix, spmv_names},

    {"time.initial", field, "u at the start", "0"},
    {"time.start", number, "The first time", "0"},
    {"time.end", number, "The last time", required},
    {"time.step", number, "A number, or a formula of t", required},
    {"time.scheme", word, "First or second order", "crank_nicolson", always, schemes},

    between(0, deepest_level, {"refinement.max_level", count, "Halvings of grid.cells", "6"}),
    {"refinement.tolerance", number, "The largest discretisation error wanted", "1e-3"},
    {"refinement.where", number, "A formula: also refine fully where it is positive", "0"},
    {"refinement.max_cells", count, "The most cells in the mesh", "50000000"},
    {"refinement.every", count, "Time steps between regrids", "10"},

    up_to(largest_count, {"output.solution", solution_file, "One name or several: .npy .npz .mtx .vti .vtu .png", "", always, extensions}),
    {"output.every", count, "Time steps or sweep points between snapshots"},
    {"output.report", file, "The JSON report"},
    {"output.html", file, "The report as a page, with charts and pictures"},
    {"output.system", file, "A folder for A.mtx, b.mtx and a configuration that solves them"},

    {"expect.status", word, "The run ends with this status", "", always, outcomes},
    between(0, largest_count, {"expect.max_iterations", count, "No solve takes more"}),
    {"expect.max_error", number, "The largest error against problem.exact", "", with_grid},
    {"expect.max_cells", count, "No solve has more cells", "", with_grid},
}; }
// clang-format on

/// A number as people write it.
std::string text_of(double value) {
  std::string text = fmt::format("{}", value);
  if (const std::size_t exponent = text.find("e-0"); exponent != std::string::npos) text.erase(exponent + 2, 1);
  return text;
}

Key key_for(const NumberOption& option) {
  Key key{option.key, option.is_whole() ? count : number, option.help};
  // A preconditioner's keys are allowed only with its type, so they are not filled in.
  if (key.section() == "solver") key.fallback = text_of(option.value_in({}));
  return between(static_cast<Count>(option.lowest),
                 static_cast<Count>(std::min<double>(option.highest, largest_count)), key);
}

/// The numeric options come after the preconditioner, and after its type.
std::vector<Key> keys_with_options() {
  std::vector<Key> keys = listed_keys();
  for (const NumberOption& option : number_options()) {
    Key key = key_for(option);
    const std::string_view next =
        key.section() == "solver" ? "solver.precision" : "solver.preconditioner.near_null";
    keys.insert(std::ranges::find(keys, next, &Key::path), std::move(key));
  }
  return keys;
}

void check_names(const Setting& given) {
  std::vector<std::string_view> names;
  for (const Key& key : all_keys()) {
    if (key.section() == given.key) names.push_back(key.name());
  }
  given.require_keys(names);
  for (const Setting& child : given.children) {
    const ValueType type = key_of(child).type;
    if (type == section || (type == word_or_section && child.is_map())) check_names(child);
  }
}

void add_defaults(Setting& parent, Use other_kind) {
  for (const Key& key : all_keys()) {
    if (key.section() != parent.key) continue;
    Setting* given = parent.find(key.name());
    if (key.use == other_kind) {
      if (given != nullptr)
        given->refuse(other_kind == with_grid ? "this key needs a grid, not a matrix"
                                              : "this key needs a matrix, not a grid");
      continue;
    }
    const bool is_replaced = key.path == "problem.diffusion" && parent.find("face_diffusion") != nullptr;
    if (given == nullptr && key.has_default() && !is_replaced) {
      given = &parent.set(std::string(key.name()), Setting::parse(key.fallback, parent.place, {}, false));
    }
    if (given != nullptr) add_defaults(*given, other_kind);
  }
}

void add_unit_box(Setting& grid) {
  for (const auto& [name, coordinate] : {std::pair("lower", "0"), std::pair("upper", "1")}) {
    if (grid.find(name) != nullptr) continue;
    Setting corner = grid.at("cells");
    corner.text = coordinate;
    for (Setting& item : corner.children) item.text = coordinate;
    grid.set(name, corner);
  }
}

}  // namespace

std::span<const Key> all_keys() {
  static const std::vector<Key> keys = keys_with_options();
  return keys;
}

const Key& key_of(const Setting& setting) {
  const std::string_view path = std::string_view(setting.key).substr(0, setting.key.find('['));
  const std::span<const Key> keys = all_keys();
  const auto found = std::ranges::find(keys, path, &Key::path);
  if (found == keys.end()) throw std::logic_error("the table of keys lacks " + setting.key);
  return *found;
}

void complete(Setting& root) {
  check_names(root);
  const Setting& problem = root.at("problem");
  const bool has_grid = problem.find("grid") != nullptr;
  if (has_grid == (problem.find("matrix") != nullptr)) problem.refuse("needs either 'grid' or 'matrix'");
  add_defaults(root, has_grid ? with_matrix : with_grid);
  if (has_grid) add_unit_box(*root.find("problem")->find("grid"));
}

void complete_options(Setting& root) {
  root.require_keys({"parameters", "solver", "execution"});
  check_names(root);
  add_defaults(root, with_grid);
}

}  // namespace graphsolve
