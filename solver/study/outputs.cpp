#include "solver/study/outputs.hpp"

#include <fmt/format.h>

#include <set>

#include "solver/study/io/matrix_market.hpp"
#include "solver/study/io/page/page.hpp"
#include "solver/study/io/summary.hpp"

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

Path with_suffix(Path path, const std::string& suffix) {
  return path.replace_filename(path.stem().string() + suffix + path.extension().string());
}

}  // namespace

Outputs::Outputs(OutputOptions options, std::optional<Path> graph_file, Report& report)
    : options_(std::move(options)), graph_file_(std::move(graph_file)), report_(report) {
  if (options_.report == "-") options_.report.reset();  // Standard output is the application's.
}

std::vector<Path> Outputs::all_paths() const {
  std::vector<Path> paths = options_.solutions;
  if (options_.report) paths.push_back(*options_.report);
  if (options_.html) paths.push_back(*options_.html);
  std::set<Path> series;
  for (Path path : options_.solutions) {
    if (options_.every != 0 && is_vtk(path)) series.insert(path.replace_extension(".pvd"));
  }
  paths.insert(paths.end(), series.begin(), series.end());
  if (graph_file_) paths.push_back(*graph_file_);
  if (options_.system) {
    for (const char* name : {matrix_file, rhs_file, config_file}) paths.push_back(*options_.system / name);
  }
  return paths;
}

void Outputs::check(const PathsWithKeys& inputs) const {
  const std::vector<Path> paths = all_paths();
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

void Outputs::write_snapshot(Session& session, Count point, Count step) {
  if (options_.every == 0 || (step != 0 ? step : point) % options_.every != 0) return;
  const std::string of_point = point != 0 ? fmt::format("_{:04}", point) : "";
  const Solution solution = download_solution(session.problem(), report_.solves.back().t);
  for (const Path& name : options_.solutions) {
    const Path file = with_suffix(name, step != 0 ? fmt::format("{}_{:06}", of_point, step) : of_point);
    write_solution_file(file, solution);
    report_.files_written.push_back(file.string());
    add_to_series(file, step != 0 ? of_point : "", name, solution.t.value_or(static_cast<double>(point)));
  }
  // Often enough to watch a run or to survive a kill. After every snapshot it would take quadratic time.
  constexpr double interval_ms = 1000;
  if (!since_series_saved_ || since_series_saved_->milliseconds() > interval_ms) save_series();
}

void Outputs::add_to_series(const Path& file, const std::string& series_suffix, const Path& name, double time) {
  if (!is_vtk(file)) return;
  const Path index = with_suffix(name, series_suffix).replace_extension(".pvd");
  TimeSeries& series = series_.try_emplace(index, TimeSeries{extension_of(file)}).first->second;
  if (series.extension != extension_of(file) || (!series.entries.empty() && series.entries.back().time == time))
    return;
  series.entries.push_back({time, file.filename()});
  series.is_saved = false;
}

void Outputs::save_series() {
  for (auto& entry : series_) {
    if (std::exchange(entry.second.is_saved, true)) continue;
    write_file(entry.first, [&](std::ostream& out) { write_pvd(out, entry.second.entries); });
  }
  since_series_saved_.emplace();
}

void Outputs::keep_solution(Session& session) {
  if (!needs_solution()) return;
  if (options_.html) program_ = session.solver().program();
  solution_.reset();
  solution_ = download_solution(session.problem(), report_.solves.back().t);
}

void Outputs::keep_history(Count index, Count points) {
  constexpr Count most_histories = 24;
  if (!options_.html || (index + 1 != points && index % ((points + most_histories - 1) / most_histories) != 0))
    return;
  std::vector<ChartPoint> history;
  history.reserve(report_.residual_history.size());
  for (const double residual : report_.residual_history)
    history.push_back({static_cast<double>(history.size()), residual});
  histories_.push_back({describe(report_.solves.back().point), thinned(std::move(history))});
}

void Outputs::write_solutions(Session* session) {
  const SolveRecord& last = report_.solves.back();
  if (session != nullptr) keep_solution(*session);
  if (!solution_) return;
  if (session == nullptr) solution_->further_arrays.clear();
  const Solution& solution = *solution_;
  for (const Path& file : options_.solutions) {
    write_solution_file(file, solution);
    report_.files_written.push_back(file.string());
    // The last step need not be a multiple of `every`.
    if (options_.every != 0 && last.t && last.point.empty()) add_to_series(file, "", file, *last.t);
  }
  save_series();
  for (const auto& entry : series_) report_.files_written.push_back(entry.first.string());
}

void Outputs::write_system_and_graph(Session& session) {
  if (options_.system) write_system(session, *options_.system);
  if (graph_file_) {
    write_file(*graph_file_, to_dot(session.solver().program()));
    report_.files_written.push_back(graph_file_->string());
  }
}

void Outputs::write_system(Session& session, const Path& folder) {
  LoadedProblem& problem = session.problem();
  const Options& stopping = session.solver().options();
  write_file(folder / matrix_file, [&](std::ostream& out) { write_matrix_market(out, problem.assemble()); });
  write_file(folder / rhs_file, [&](std::ostream& out) {
    write_matrix_market(out, problem.assemble_rhs(), problem.right_hand_sides());
  });
  const char* null_space = problem.linear_operator().has_constant_null_space() ? "constant" : "none";
  if (problem.linear_operator().layout().regions != nullptr) null_space = "auto";
  write_file(folder / config_file, fmt::format("problem:\n  matrix: {}\n  rhs: {}\n  null_space: {}\n"
                                               "solver:\n  rtol: {}\n  atol: {}\n  max_iterations: {}\n",
                                               matrix_file, rhs_file, null_space, stopping.rtol, stopping.atol,
                                               std::max<Count>(stopping.max_iterations, 100'000)));
  report_.files_written.push_back(folder.string());
}

void Outputs::write_reports(const std::function<std::string()>& configuration) {
  if (options_.report) {
    write_file(*options_.report, report_.to_json());
    report_.files_written.push_back(options_.report->string());
  }
  if (options_.html && solution_) {
    report_.files_written.push_back(options_.html->string());
    const Grid* root = solution_->root ? &*solution_->root : nullptr;
    write_file(*options_.html,
               make_page({report_, histories_, root, solution_->field, program_, configuration()}));
  }
}

}  // namespace graphsolve
