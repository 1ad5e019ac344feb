#include <gtest/gtest.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>

#include "graphsolve/graphsolve.hpp"

namespace graphsolve {
namespace {

using Json = nlohmann::json;

/// A file that the released solverapp wrote, or the configuration that it was given.
std::string written(const std::string& name) { return GRAPHSOLVE_RELEASED "/written/" + name; }

Study study_of(const std::string& config) {
  Study study = Study::load(written(config));
  study.set("execution.device=cpu");
  return study;
}

/// Counts of iterations may change, so each entry of a list is compared with the fresh list's last.
void expect_same_keys_and_types(const Json& stored, const Json& fresh, const std::string& place) {
  ASSERT_STREQ(fresh.type_name(), stored.type_name()) << place;
  EXPECT_EQ(fresh.is_number_float(), stored.is_number_float()) << place;
  if (stored.is_object()) {
    for (const auto& [key, value] : stored.items()) {
      const std::string inner = std::string(place).append("/").append(key);
      ASSERT_TRUE(fresh.contains(key)) << inner;
      expect_same_keys_and_types(value, fresh[key], inner);
    }
  } else if (stored.is_array()) {
    for (const Json& entry : stored) {
      ASSERT_FALSE(fresh.empty()) << place;
      expect_same_keys_and_types(entry, fresh.back(), place + "[]");
    }
  }
}

/// Reads a Matrix Market array without the library's help.
std::vector<double> values_in(const std::string& path) {
  std::ifstream file(path);
  std::string line;
  while (std::getline(file, line) && line.starts_with('%')) {
  }
  return {std::istream_iterator<double>(file), {}};
}

TEST(Files, ReportsKeepEveryKeyAndItsType) {
  for (const std::string name : {"grid", "columns", "fallback", "refined", "time"}) {
    const Json stored = Json::parse(std::ifstream(written(name + ".json")));
    const Json fresh = Json::parse(study_of(name + ".yaml").run({.verify = true}).report);
    expect_same_keys_and_types(stored, fresh, name);
    for (const char* key : {"format", "status"}) EXPECT_EQ(fresh.at(key), stored.at(key)) << name;
  }
}

TEST(Files, SavedSolutionsNeedNoIterations) {
  // A grid's fields come only from .npy, so its .mtx is tried on its system.
  for (const auto& [config, key, solution] : {std::tuple("grid.yaml", "problem.initial_guess.file", "grid.npy"),
                                              {"system/config.yaml", "problem.initial_guess", "grid.mtx"},
                                              {"columns.yaml", "problem.initial_guess", "columns.npy"},
                                              {"columns.yaml", "problem.initial_guess", "columns.mtx"}}) {
    SCOPED_TRACE(solution);
    Study study = study_of(config);
    study.set("solver.rtol=1e-11");
    study.set("solver.max_iterations=0");
    EXPECT_EQ(name_of(study.run().status), "max_iterations");
    study.set_text(key, written(solution), "test");
    EXPECT_EQ(name_of(study.run().status), "converged");
  }
}

TEST(Files, TheSavedSystemSolvesToTheSavedAnswer) {
  const std::string answer = ::testing::TempDir() + "graphsolve_release_" + std::to_string(getpid()) + ".mtx";
  Study study = study_of("system/config.yaml");
  study.set_text("output.solution", answer, "test");
  EXPECT_EQ(name_of(study.run().status), "converged");
  const std::vector<double> found = values_in(answer);
  std::filesystem::remove(answer);

  const std::vector<double> expected = values_in(written("grid.mtx"));
  ASSERT_EQ(expected.size(), 30U);
  ASSERT_EQ(found.size(), 30U);
  for (std::size_t n = 0; n < found.size(); ++n) EXPECT_NEAR(found[n], expected[n], 1e-10) << n;
}

}  // namespace
}  // namespace graphsolve
