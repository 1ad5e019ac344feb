#include "solver/api/outputs.hpp"

#include <fmt/format.h>

#include <set>

#include "solver/io/array_files.hpp"
#include "solver/io/matrix_market.hpp"
#include "solver/io/vtu.hpp"

namespace graphsolve {
namespace {

constexpr const char* matrix_file = "A.mtx";
constexpr const char* rhs_file = "b.mtx";
constexpr const char* config_file = "config.yaml";

bool is_starting_field(const std::string& key) {
  return key.starts_with("time.initial") || key.starts_with("problem.initial_guess");
}

/// Whether `file` has a name, such as u_0003.npy, that a snapshot of `solution` could take.
bool is_snapshot_of(const Path& solution, const Path& file) {
  std::error_code absent;
  const std::string name = std::filesystem::canonical(file, absent).filename();
  const std::string start = solution.stem().string() + '_';
  const std::size_t end = name.find_first_not_of("0123456789_", start.size());
  return name.starts_with(start) && end != std::string::npos && end >= start.size() + 4 &&
         name.substr(end) == solution.extension() &&
         std::filesystem::equivalent(solution.parent_path() / name, file, absent);
}

}  // namespace

Outputs::Outputs(OutputOptions options, std::optional<Path> graph_file, Report& report)
    : options_(std::move(options)), graph_file_(std::move(graph_file)), report_(report) {
  if (options_.report == "-") options_.report.reset();  // Standard output is the application's.
}

void Outputs::check(const PathsWithKeys& inputs) const {
  std::vector<Path> paths = options_.solutions;
  if (options_.report) paths.push_back(*options_.report);
  if (graph_file_) paths.push_back(*graph_file_);
  if (options_.system) {
    for (const char* name : {matrix_file, rhs_file, config_file}) paths.push_back(*options_.system / name);
  }
  std::set<Path> seen;
  for (std::size_t n = 0; n < paths.size(); ++n) {
    const Path& path = paths[n];
    if (!seen.insert(std::filesystem::absolute(path).lexically_normal()).second) {
      throw InputError(fmt::format("{} is named for two outputs", path.string()));
    }
    for (const auto& [input, key] : inputs) {
      std::error_code absent;
      const bool is_solution = n < options_.solutions.size();
      if (is_solution && is_starting_field(key)) continue;
      if (std::filesystem::equivalent(path, input, absent))
        throw InputError(fmt::format("writing {} would overwrite an input ({})", path.string(), key));
      if (is_solution && options_.every != 0 && is_snapshot_of(path, input))
        throw InputError(fmt::format("a snapshot could overwrite the input {} ({})", input.string(), key));
    }
    require_writable(path);
  }
}

void Outputs::write_snapshot(Session& session, Count count, const std::string& suffix) {
  if (options_.every != 0 && count % options_.every == 0) write_solutions(session, suffix);
}

void Outputs::write_solutions(Session& session, const std::string& suffix) {
  const LoadedProblem& problem = session.problem();
  for (Path path : options_.solutions) {
    path.replace_filename(path.stem().string() + suffix + path.extension().string());
    if (extension_of(path) == ".vtu") {
      write_file(path, [&](std::ostream& out) { write_vtu(out, problem.solution_on_mesh()); });
    } else {
      write_solution(path, problem.shape(), problem.solution());
    }
    report_.files_written.push_back(path.string());
  }
}

void Outputs::write_results(Session& session) {
  write_solutions(session);
  if (options_.system) write_system(session, *options_.system);
  if (graph_file_) {
    write_file(*graph_file_, to_dot(session.solver().program()));
    report_.files_written.push_back(graph_file_->string());
  }
}

void Outputs::write_system(Session& session, const Path& folder) {
  LoadedProblem& problem = session.problem();
  const StoppingCriteria& stopping = session.solver().options().stopping;
  write_file(folder / matrix_file, [&](std::ostream& out) { write_matrix_market(out, problem.assemble()); });
  write_file(folder / rhs_file, [&](std::ostream& out) {
    write_matrix_market(out, problem.assemble_rhs(), problem.right_hand_sides());
  });
  write_file(folder / config_file,
             fmt::format("problem:\n  matrix: {}\n  rhs: {}\n  null_space: {}\n"
                         "solver:\n  rtol: {}\n  atol: {}\n  max_iterations: {}\n",
                         matrix_file, rhs_file,
                         problem.linear_operator().has_constant_null_space() ? "constant" : "none",
                         stopping.rtol, stopping.atol, std::max<Count>(stopping.max_iterations, 100'000)));
  report_.files_written.push_back(folder.string());
}

void Outputs::write_report() {
  if (!options_.report) return;
  write_file(*options_.report, report_.to_json());
  report_.files_written.push_back(options_.report->string());
}

}  // namespace graphsolve
