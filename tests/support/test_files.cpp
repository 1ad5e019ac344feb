#include "tests/support/test_files.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace graphsolve::testing {

TemporaryFolder::TemporaryFolder() {
  // The space and the accent are deliberate: users' paths have them.
  std::string pattern = std::filesystem::temp_directory_path() / "graphsolve é XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make a temporary folder");
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Path TemporaryFolder::write(const std::string& name, const std::string& content) const {
  std::filesystem::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << content;
  return path_ / name;
}

Path configured_path(const char* variable, const char* at_build_time) {
  const char* overridden = std::getenv(variable);
  return overridden != nullptr ? overridden : at_build_time;
}

Path test_data(const std::string& name) {
  return configured_path("GRAPHSOLVE_TEST_DATA", GRAPHSOLVE_TEST_DATA) / name;
}

std::vector<std::map<std::string, std::string>> read_table(const Path& path) {
  std::ifstream in(path);
  std::vector<std::string> columns;
  std::vector<std::map<std::string, std::string>> rows;
  for (std::string line; std::getline(in, line);) {
    std::istringstream cells(line);
    std::string cell;
    if (columns.empty()) {
      while (std::getline(cells, cell, '\t')) columns.push_back(cell);
    } else {
      auto& row = rows.emplace_back();
      for (const std::string& column : columns) std::getline(cells, row[column], '\t');
    }
  }
  return rows;
}

}  // namespace graphsolve::testing
