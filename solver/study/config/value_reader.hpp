#pragma once

#include "solver/study/config/input_files.hpp"
#include "solver/study/config/keys.hpp"

namespace graphsolve {

/// The position in `names` of a setting's word, in any letter case.
std::size_t choice_index(const Setting& setting, std::span<const std::string_view> names);

/// Chooses among the words that the setting's key allows.
template <class Enum>
Enum choice(const Setting& setting) {
  return static_cast<Enum>(choice_index(setting, key_of(setting).words));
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
  /// The count must lie within its key's range, and be at most `most`.
  Count count(const Setting& setting, Count most = largest_count) const;

  /// The formula may use x, y and z as far as `dimensions` goes, and t in a time-dependent run.
  Field formula(const Setting& setting, int dimensions) const;
  Field field(const Setting& setting, const Grid& grid) const {
    return field(setting, FieldShape::of_cells(grid).only(files_.own_box(grid)));
  }
  Field field(const Setting& setting, const FieldShape& shape) const;
  /// Reads a formula of s, a list or a file. A formula gives one edge more than `cells`.
  std::vector<double> edges(const Setting& setting, Count cells) const;

  InputFiles& files() const { return files_; }

 private:
  double number(const Setting& setting, const Parameters& parameters) const;
  static Formula compile(const Setting& setting, const char* expected, const Parameters& parameters);
  /// Returns null unless the setting names a file.
  static const Setting* file_in(const Setting& setting);

  InputFiles& files_;
  Parameters parameters_;
  bool has_time_;
};

}  // namespace graphsolve
