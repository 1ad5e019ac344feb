#pragma once

#include "solver/study/config/input_files.hpp"
#include "solver/study/io/report.hpp"

namespace graphsolve {

/// A configuration as written, with overrides: the source of one Config for each sweep point.
class ConfigFile {
 public:
  /// The configuration starts empty, and overrides fill it.
  ConfigFile() = default;
  static ConfigFile load(const Path& path);
  static ConfigFile from_text(const std::string& yaml, const std::string& name = "configuration",
                              const Path& folder = {});

  /// Applies "dotted.key=YAML value". It also takes that key out of the sweep. An empty value removes the key.
  void set(const std::string& assignment);
  /// Sets a key to a text that is not parsed, such as a path. `option` names the source in errors.
  void set_text(const std::string& key, const std::string& text, const std::string& option);

  /// From now on points are read for one of so many ranks, or with none for a process that is alone.
  void read_for(int rank, int ranks) {
    if (ranks != 0 || files_.is_shared()) files_.read_for(rank, ranks);
  }

  bool has_sweep() const { return !swept().empty(); }
  /// Without a sweep there is one point.
  Count point_count() const;
  /// The last swept key varies fastest.
  SweepPoint describe_point(Count index) const;
  Config point(Count index);

  /// The text includes all defaults.
  std::string to_yaml() const;

  /// The name of the file, or else of the matrix. It may be empty.
  std::string name() const;

  /// The configuration file and the inputs read so far, with the key that named each.
  PathsWithKeys inputs() const;
  std::string checksums() const { return files_.checksums(); }

 private:
  std::span<const Setting> swept() const;
  std::vector<const Setting*> values_at(Count index) const;
  Setting completed_at(Count index) const;
  void refuse_unused_parameters(const Setting& root) const;

  Setting root_{.place = "command line"};
  std::optional<Path> path_;
  std::vector<std::string> declared_parameters_;
  InputFiles files_;
};

}  // namespace graphsolve
