#include "solver/config/keys.hpp"

#include <algorithm>
#include <array>

namespace graphsolve {
namespace {

enum class Use { always, with_grid, with_matrix, not_built };
using enum Use;

struct Key {
  std::string_view section;
  std::string_view name;
  /// YAML; empty if there is none.
  std::string_view fallback{};
  Use use = always;
};

constexpr auto keys = std::to_array<Key>({
    {"", "parameters"},
    {"", "problem"},
    {"", "solver", "{}"},
    {"", "execution", "{}"},
    {"", "sweep"},
    {"", "time", "", with_grid},
    {"", "refinement", "", with_grid},
    {"", "output"},
    {"", "expect"},
    {"problem", "grid", "", with_grid},
    {"problem", "diffusion", "1", with_grid},
    {"problem", "reaction", "0", with_grid},
    {"problem", "source", "0", with_grid},
    {"problem", "boundary", "{}", with_grid},
    {"problem", "exact", "", with_grid},
    {"problem", "initial_guess"},
    {"problem", "matrix", "", with_matrix},
    {"problem", "rhs", "", with_matrix},
    {"problem", "null_space", "auto", with_matrix},
    {"problem.grid", "cells"},
    {"problem.grid", "lower"},
    {"problem.grid", "upper"},
    {"problem.boundary", "all", "{dirichlet: 0}"},
    {"problem.boundary", "x"},
    {"problem.boundary", "y"},
    {"problem.boundary", "z"},
    {"problem.boundary", "x_min"},
    {"problem.boundary", "x_max"},
    {"problem.boundary", "y_min"},
    {"problem.boundary", "y_max"},
    {"problem.boundary", "z_min"},
    {"problem.boundary", "z_max"},
    {"solver", "method", "auto"},
    {"solver", "preconditioner", "auto"},
    {"solver", "rtol", "1e-8"},
    {"solver", "atol", "0"},
    {"solver", "max_iterations", "10000"},
    {"solver", "relaxation", "1"},
    {"solver", "restart", "30"},
    {"solver", "precision", "mixed"},
    {"solver", "reproducible", "false"},
    {"execution", "device", "auto"},
    {"execution", "mode", "auto"},
    {"execution", "check_every", "auto"},
    {"execution", "memory", "device"},
    {"execution", "threads", "auto"},
    {"execution", "spmv", "auto", with_matrix},
    {"time", "initial", "0"},
    {"time", "start", "0"},
    {"time", "end"},
    {"time", "step"},
    {"time", "scheme", "crank_nicolson"},
    {"refinement", "max_level", "6"},
    {"refinement", "tolerance", "1e-3"},
    {"refinement", "where", "0"},
    {"refinement", "max_cells", "50000000"},
    {"refinement", "every", "10"},
    {"output", "solution"},
    {"output", "every"},
    {"output", "report"},
    {"output", "html", "", not_built},
    {"output", "system"},
    {"expect", "status"},
    {"expect", "max_iterations"},
    {"expect", "max_error", "", with_grid},
    {"expect", "max_cells", "", with_grid},
});

void check_names(const Setting& section) {
  std::vector<std::string_view> names;
  for (const Key& key : keys) {
    if (key.section != section.key) continue;
    if (key.use != not_built) {
      names.push_back(key.name);
    } else if (const Setting* given = section.find(key.name)) {
      given->refuse("this version does not support this key");
    }
  }
  if (names.empty()) return;
  section.require_keys(names);
  for (const Setting& child : section.children) check_names(child);
}

void add_defaults(Setting& section, Use other_kind) {
  for (const Key& key : keys) {
    if (key.section != section.key) continue;
    Setting* given = section.find(key.name);
    if (key.use == other_kind) {
      if (given != nullptr)
        given->refuse(other_kind == with_grid ? "this key needs a grid, not a matrix"
                                              : "this key needs a matrix, not a grid");
      continue;
    }
    if (given == nullptr && !key.fallback.empty()) {
      given = &section.set(std::string(key.name),
                           Setting::parse(std::string(key.fallback), section.place, {}, false));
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
