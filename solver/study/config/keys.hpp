#pragma once

#include <algorithm>
#include <array>

#include "graphs/core/portable.hpp"
#include "solver/study/config/setting.hpp"

// The one table of configuration keys. The parser and the JSON Schema both read it. The solver's numbers come
// from solver/engine/option_rules.cpp.
namespace graphsolve {

inline constexpr Count largest_count = 1'000'000'000'000;

enum class ValueType {
  section,
  word,
  /// A number, or a formula.
  number,
  count,
  count_or_auto,
  field,
  file,
  yes_or_no,
  /// A word, or a section whose key `type` holds the word.
  word_or_section,
  /// A word, or gpu:N.
  device,
  condition,
  /// A file name that ends in one of the words.
  solution_file,
  parameters,
  sweep,
};

/// The kind of problem that a key is for.
enum class Use { always, with_grid, with_matrix };

struct Key {
  /// The whole dotted key.
  std::string_view path;
  ValueType type;
  std::string_view help;
  /// The default, as YAML. It is empty if there is none, or it is `required`.
  std::string fallback{};
  Use use = Use::always;
  std::span<const std::string_view> words{};
  /// The range of a count.
  Count lowest = 1;
  Count highest = largest_count;
  /// Above 1, the value may be a list of at most so many.
  Count most_items = 1;

  static constexpr const char* required = "(required)";

  bool is_required() const { return fallback == required; }
  bool has_default() const { return !fallback.empty() && !is_required(); }
  std::string_view section() const {
    return path.substr(0, path.size() - std::min(path.size(), name().size() + 1));
  }
  std::string_view name() const { return path.substr(path.rfind('.') + 1); }
};

inline constexpr auto condition_names = std::to_array<std::string_view>({"dirichlet", "neumann", "robin"});
inline constexpr auto robin_keys = std::to_array<std::string_view>({"a", "b", "value"});
inline constexpr auto swept_sections =
    std::to_array<std::string_view>({"parameters", "problem", "solver", "execution", "time", "refinement"});

std::span<const Key> all_keys();
/// The setting must have passed `complete`. An item of a list has the list's key.
const Key& key_of(const Setting& setting);

/// Refuses keys that are unknown or for the other kind of problem, and adds the defaults.
void complete(Setting& root);

/// Does the same for a Solver's options, which have no problem.
void complete_options(Setting& root);

}  // namespace graphsolve
