#pragma once

#include <map>
#include <string>
#include <vector>

#include "solver/study/io/files.hpp"

namespace graphsolve::testing {

/// A new folder that is removed with its contents.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const Path& path() const { return path_; }
  Path operator/(const std::string& name) const { return path_ / name; }
  Path write(const std::string& name, const std::string& content) const;

 private:
  Path path_;
};

/// A place given at build time, unless the environment variable of the same name overrides it.
Path configured_path(const char* variable, const char* at_build_time);

/// In the folder of public test data, which may be absent.
Path test_data(const std::string& name);

/// Rows of a tab-separated file by column name; none if the file is absent.
std::vector<std::map<std::string, std::string>> read_table(const Path& path);

}  // namespace graphsolve::testing
