#pragma once

#include <fmt/format.h>

#include "graphs/core/test_hooks.hpp"
#include "solver/study/io/array_files.hpp"
#include "solver/study/study_run.hpp"
#include "tests/support/dense.hpp"
#include "tests/support/executors.hpp"
#include "tests/support/test_files.hpp"

namespace graphsolve::testing {

/// Runs whole configurations.
class StudyTest : public ExecutorTest {
 protected:
  ConfigFile on_this_executor(ConfigFile file) const {
    file.set(GetParam().gpu ? "execution.device=gpu" : "execution.device=cpu");
    if (GetParam().scrambled) file.set("execution.threads=1");
    file.set(fmt::format("execution.mode={}", name_in(mode_names, run_options().mode)));
    return file;
  }
  /// "$/" stands for the test's folder.
  ConfigFile file_of(std::string yaml) const {
    for (std::size_t at = 0; (at = yaml.find("$/")) != std::string::npos;) yaml.replace(at, 1, folder_.path());
    return on_this_executor(ConfigFile::from_text(yaml));
  }
  Report run(const std::string& yaml, const StudyOptions& options = {}) const {
    ConfigFile file = file_of(yaml);
    return run_study(file, options);
  }
  /// Runs with --verify. The reference is always the plain CPU, or the scrambled one would meet only itself.
  Report run_verified(const std::string& yaml, StudyOptions options = {}) const {
    options.verify = true;
    options.before_first_solve = [] { test_hooks::scramble_chosen_cpus = false; };
    Report report = run(yaml, options);
    test_hooks::scramble_chosen_cpus = GetParam().scrambled;
    return report;
  }
  Vector values_in(const std::string& name) const { return parse_npy(read_file(folder_ / name), name).values; }
  const TemporaryFolder& folder() const { return folder_; }

 private:
  TemporaryFolder folder_;
};

}  // namespace graphsolve::testing
