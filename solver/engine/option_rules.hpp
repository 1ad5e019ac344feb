#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <variant>

#include "graphs/core/portable.hpp"
#include "graphsolve/options.hpp"

// What `Options` may hold, for callers and configurations alike. The defaults are those of the struct.
namespace graphsolve {

// Each list of names is in the order of its enumerators.
inline constexpr auto precision_names = std::to_array<std::string_view>({"mixed", "double"});
inline constexpr auto mode_names = std::to_array<std::string_view>({"loop", "replay", "stream"});
inline constexpr auto coarsening_names = std::to_array<std::string_view>({"auto", "aggregation", "classical"});
inline constexpr auto smoother_names = std::to_array<std::string_view>({"auto", "chebyshev", "jacobi"});
inline constexpr auto spmv_names = std::to_array<std::string_view>({"auto", "fused", "cusparse"});

template <class Enum, std::size_t N>
std::string_view name_in(const std::array<std::string_view, N>& names, Enum value) {
  return names.at(static_cast<std::size_t>(value));
}

/// One numeric option. Its row gives the parser and the schema their key, and both interfaces their check.
struct NumberOption {
  using Place = std::variant<double*, Count*, int*>;

  /// The dotted key of a configuration, such as "solver.rtol".
  std::string_view key;
  /// The name by which a caller of the library knows it.
  std::string_view name;
  std::string_view help;
  Place (*place)(Options&);
  double lowest = 0;
  double highest = std::numeric_limits<double>::infinity();
  bool excludes_ends = false;

  bool is_whole() const;
  double value_in(Options options) const;
  void set(Options& options, double value) const;
  /// It returns a text such as "is -1; it must be 0 or more", or nothing if the value is allowed.
  std::optional<std::string> complaint(double value) const;
};

std::span<const NumberOption> number_options();

struct OptionConflict {
  /// The key to blame.
  std::string_view section, name;
  std::string reason;
};

/// Finds the first options that contradict each other.
std::optional<OptionConflict> find_conflict(const Options& options);

/// It throws InputError for a number that is out of range, or for a conflict.
void validate(const Options& options);

}  // namespace graphsolve
