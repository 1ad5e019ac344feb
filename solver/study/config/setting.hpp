#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "solver/study/io/files.hpp"

namespace graphsolve {

/// A YAML node that remembers where it came from, so that any error can give file, line and key.
struct Setting {
  enum class Kind { empty, scalar, list, map };

  Kind kind = Kind::empty;
  std::string text{};
  /// A list's items or a map's entries, in order.
  std::vector<Setting> children{};
  /// Its key within its map.
  std::string name{};
  /// Its whole dotted key.
  std::string key{};
  /// "file:line", or the command-line option that set it.
  std::string place{};
  /// What a relative input path is relative to.
  Path folder{};

  /// Refuses repeated keys and expands aliases and merge keys. `source` names the text in errors; with
  /// `numbered`, line numbers are added to it.
  static Setting parse(const std::string& yaml, const std::string& source, const Path& folder,
                       bool numbered = true);

  bool is_map() const { return kind == Kind::map; }
  bool is_list() const { return kind == Kind::list; }

  const Setting* find(std::string_view child) const;
  Setting* find(std::string_view child);
  /// Refuses if the key is missing.
  const Setting& at(std::string_view child) const;

  /// Adds or replaces an entry, and makes this a map if it is not one.
  Setting& set(const std::string& child, Setting value);
  /// Does the same for a dotted key. An empty value removes the entry.
  void set_dotted(std::string_view dotted_key, Setting value);

  /// Refuses anything but a map, or nothing, with these keys.
  void require_keys(std::span<const std::string_view> allowed) const;
  void require_keys(std::initializer_list<std::string_view> allowed) const { require_keys(std::span(allowed)); }

  /// Whether `word` stands as a whole word in any value.
  bool mentions(std::string_view word) const;

  /// Its text as a file's name, where a leading ~/ is the home folder. Refuses what cannot be one.
  Path path() const;
  Path input_path() const { return folder / path(); }

  /// Returns "file:line: key".
  std::string origin() const;
  [[noreturn]] void refuse(const std::string& problem) const;

  std::string to_yaml() const;
  /// The text is one line.
  std::string to_inline_yaml() const;

 private:
  void rename(const std::string& new_name, const std::string& new_key);
};

}  // namespace graphsolve
