#include "solver/study/config/config_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "solver/study/config/keys.hpp"
#include "solver/study/config/read_config.hpp"
#include "solver/text/text.hpp"

namespace graphsolve {
namespace {

constexpr Count max_sweep_points = 10'000;

bool is_dotted_key(std::string_view key) {
  constexpr int max_dots = 8;
  return !key.empty() && !key.starts_with('.') && !key.ends_with('.') &&
         key.find("..") == std::string_view::npos && std::ranges::count(key, '.') <= max_dots;
}

void check_swept_key(const Setting& entry) {
  const std::string section = entry.name.substr(0, entry.name.find('.'));
  if (!is_dotted_key(entry.name) || std::ranges::count(swept_sections, section) == 0) {
    entry.refuse("expected a dotted key, such as parameters.alpha, in a section that can be swept" +
                 suggestion(section, swept_sections));
  }
  const auto is_empty = [](const Setting& value) { return value.kind == Setting::Kind::empty; };
  if (!entry.is_list() || entry.children.empty() || std::ranges::any_of(entry.children, is_empty)) {
    entry.refuse("expected a dotted key with a list of values, such as parameters.alpha: [1, 10, 100]");
  }
}

}  // namespace

ConfigFile ConfigFile::load(const Path& path) {
  ConfigFile file = from_text(read_file(path, largest_configuration), path.string(), path.parent_path());
  file.path_ = path;
  return file;
}

ConfigFile ConfigFile::from_text(const std::string& yaml, const std::string& name, const Path& folder) {
  ConfigFile file;
  file.root_ = Setting::parse(yaml, name, folder);
  if (!file.root_.is_map()) file.root_.refuse("expected 'key: value' entries, with at least 'problem'");
  if (const Setting* parameters = file.root_.find("parameters")) {
    for (const Setting& parameter : parameters->children) file.declared_parameters_.push_back(parameter.name);
  }
  return file;
}

void ConfigFile::set(const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  const std::string key = assignment.substr(0, equals);
  if (equals == std::string::npos || !is_dotted_key(key)) {
    throw InputError(
        fmt::format("--set {}: expected KEY=VALUE, such as solver.rtol=1e-10", in_quotes(assignment)));
  }
  if (assignment.substr(equals + 1) == "-") {  // Standard output, which YAML would read as a list.
    set_text(key, "-", "--set " + key);
    return;
  }
  Setting value = Setting::parse(assignment.substr(equals + 1), "--set " + key, {}, false);
  const std::string before = root_.to_inline_yaml();
  const bool removes = value.kind == Setting::Kind::empty;
  root_.set_dotted("sweep." + key, {});
  root_.set_dotted(key, std::move(value));
  if (removes && root_.to_inline_yaml() == before) {
    throw InputError(fmt::format("--set {}: no value is given, and there is no such key to remove", key));
  }
}

void ConfigFile::set_text(const std::string& key, const std::string& text, const std::string& option) {
  root_.set_dotted("sweep." + key, {});
  root_.set_dotted(key, {.kind = Setting::Kind::scalar, .text = text, .place = option});
}

std::span<const Setting> ConfigFile::swept() const {
  const Setting* sweep = root_.find("sweep");
  if (sweep == nullptr || sweep->kind == Setting::Kind::empty) return {};
  if (!sweep->is_map())
    sweep->refuse("expected dotted keys with lists of values, such as parameters.alpha: [1, 10]");
  std::ranges::for_each(sweep->children, check_swept_key);
  return sweep->children;
}

Count ConfigFile::point_count() const {
  Count count = 1;
  for (const Setting& entry : swept()) {
    count *= std::ssize(entry.children);
    if (count > max_sweep_points)
      entry.refuse(fmt::format("a sweep may have at most {} points", max_sweep_points));
  }
  return count;
}

std::vector<const Setting*> ConfigFile::values_at(Count index) const {
  std::vector<const Setting*> values;
  Count stride = point_count();
  for (const Setting& entry : swept()) {
    stride /= std::ssize(entry.children);
    values.push_back(&entry.children[index / stride % std::ssize(entry.children)]);
  }
  return values;
}

SweepPoint ConfigFile::describe_point(Count index) const {
  SweepPoint point;
  for (const Setting* value : values_at(index))
    point.emplace_back(swept()[point.size()].name, value->to_inline_yaml());
  return point;
}

Setting ConfigFile::completed_at(Count index) const {
  Setting root{.place = root_.place};
  for (const Setting& section : root_.children) {
    // The sweep's lists are left out: copying them for each point would take quadratic time.
    root.set(section.name, section.name == "sweep" ? Setting{} : section);
  }
  const std::span<const Setting> entries = swept();
  const std::vector<const Setting*> values = values_at(index);
  for (std::size_t n = 0; n < entries.size(); ++n) root.set_dotted(entries[n].name, *values[n]);
  complete(root);
  refuse_unused_parameters(root);
  return root;
}

Config ConfigFile::point(Count index) { return read_config(completed_at(index), files_); }

/// A misspelt name in --set or in a sweep would otherwise add a parameter that changes nothing.
void ConfigFile::refuse_unused_parameters(const Setting& root) const {
  const Setting* parameters = root.find("parameters");
  if (parameters == nullptr) return;
  for (const Setting& parameter : parameters->children) {
    if (std::ranges::count(declared_parameters_, parameter.name) != 0) continue;
    if (root.mentions(parameter.name) || root_.mentions(parameter.name)) continue;
    const std::vector<std::string_view> known(declared_parameters_.begin(), declared_parameters_.end());
    parameter.refuse("no formula uses this parameter" +
                     (known.empty() ? "" : suggestion(parameter.name, known)));
  }
}

std::string ConfigFile::to_yaml() const {
  Setting root = completed_at(0);
  if (const Setting* sweep = root_.find("sweep")) root.set("sweep", *sweep);
  if (std::ranges::count(swept(), "problem.grid.cells", &Setting::name) != 0) {
    // The default box has the first point's dimensions, which other points need not share.
    const Setting* problem = root_.find("problem");
    const Setting* grid = problem != nullptr ? problem->find("grid") : nullptr;
    for (const std::string corner : {"lower", "upper"}) {
      if (grid == nullptr || grid->find(corner) == nullptr) root.set_dotted("problem.grid." + corner, {});
    }
  }
  return root.to_yaml();
}

std::string ConfigFile::name() const {
  if (path_) return path_->string();
  const Setting* problem = root_.find("problem");
  const Setting* matrix = problem != nullptr ? problem->find("matrix") : nullptr;
  return matrix != nullptr ? matrix->text : "";
}

PathsWithKeys ConfigFile::inputs() const {
  PathsWithKeys inputs = files_.keys_by_path();
  if (path_) inputs.emplace(*path_, "the configuration");
  return inputs;
}

}  // namespace graphsolve
