#pragma once

#include "solver/config/input_files.hpp"

namespace graphsolve {

inline constexpr Count largest_count = 1'000'000'000'000;

/// The position in `names` of a setting's word, in any letter case. `not_built` are words that a later version
/// will take.
std::size_t choice_index(const Setting& setting, std::span<const std::string_view> names,
                         std::initializer_list<std::string_view> not_built = {});

template <class Enum>
Enum choice(const Setting& setting, std::span<const std::string_view> names,
            std::initializer_list<std::string_view> not_built = {}) {
  return static_cast<Enum>(choice_index(setting, names, not_built));
}

bool is_word(const Setting& setting, std::string_view word);

/// A list's items, or the setting itself if it is not a list.
std::span<const Setting> items_of(const Setting& setting);

/// Turns settings into numbers, formulas and fields. Any number may be a formula of the parameters.
class ValueReader {
 public:
  ValueReader(const Setting& root, InputFiles& files);

  double number(const Setting& setting) const;
  double non_negative(const Setting& setting) const;
  Count count(const Setting& setting, Count lowest, Count highest) const;

  /// Of x, y and z as far as `dimensions` goes, and of t in a time-dependent run.
  Field formula(const Setting& setting, int dimensions) const;
  Field field(const Setting& setting, const Grid& grid) const;

  InputFiles& files() const { return files_; }

 private:
  Formula compile(const Setting& setting, const char* expected) const;

  InputFiles& files_;
  Parameters parameters_;
  bool has_time_;
};

}  // namespace graphsolve
