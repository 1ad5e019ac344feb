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

std::optional<Path> graph_path(const std::optional<std::string>& name) {
  if (!name) return std::nullopt;
  return *name == "-" ? "/dev/stdout" : with_home_expanded(*name);
}

}  // namespace

Outputs::Outputs(OutputOptions options, const std::optional<std::string>& graph_file, Report& report,
                 const Communicator* ranks)
    : options_(std::move(options)),
      graph_file_(graph_path(graph_file)),
      report_(report),
      is_shared_(ranks != nullptr),
      log_(report, ranks == nullptr || ranks->rank() == 0),
      snapshots_(options_, log_) {
  if (options_.report == "-" && graph_file == "-")
    throw InputError("the report and the graph cannot both be all that goes to standard output");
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

void Outputs::refuse_meetings(const Path& path, std::span<const Path> others) const {
  for (const Path& other : others) {
    // Streams take one output after another.
    if (!lead_to_one_file(path, other) || (is_stream(path) && is_stream(other))) continue;
    throw InputError(fmt::format("{} is named for two outputs{}", path.string(),
                                 path == other ? "" : ", once as " + other.string()));
  }
  for (const Path& solution : options_.solutions) {
    if (options_.every != 0 && is_snapshot_of(solution, path))
      throw InputError(fmt::format("{} could overwrite a snapshot of {}", path.string(), solution.string()));
  }
}

void Outputs::check(const PathsWithKeys& inputs) const {
  const std::vector<Path> paths = all_paths();
  for (std::size_t n = 0; n < paths.size(); ++n) {
    const Path& path = paths[n];
    refuse_meetings(path, std::span(paths).first(n));
    for (const auto& [input, key] : inputs) {
      std::error_code absent;
      const bool is_solution = n < options_.solutions.size();
      if (is_solution && is_starting_field(key)) continue;
      if (std::filesystem::equivalent(path, input, absent))
        throw InputError(fmt::format("writing {} would overwrite an input ({})", path.string(), key));
      if (is_solution && options_.every != 0 && is_snapshot_of(path, input))
        throw InputError(fmt::format("a snapshot could overwrite the input {} ({})", input.string(), key));
    }
    if (log_.writes()) require_writable(path);
  }
}

void Outputs::write_snapshot(Session& session, Count point, Count step) {
  if (snapshots_.is_due(point, step)) snapshots_.write(download_solution(session), point, step);
}

Solution Outputs::download_solution(Session& session) const {
  Solution solution =
      graphsolve::download_solution(session.problem(), report_.solves.back().t, session.position());
  if (!is_shared_) return solution;
  // All ranks must take part in fetching these, and only one writes.
  if (std::ranges::none_of(options_.solutions, is_vtk)) solution.further_arrays.clear();
  for (CellArray& array : solution.further_arrays) {
    std::vector<std::vector<double>> components(array.components);
    for (int n = 0; n < array.components; ++n) components[n] = array.fetch(n);
    array.fetch = [fetched = std::move(components)](int n) { return fetched.at(n); };
  }
  return solution;
}

void Outputs::keep_solution(Session& session) {
  if (!needs_solution()) return;
  if (options_.html) program_ = session.solver().program();
  solution_.reset();
  solution_ = download_solution(session);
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
  if (solution_) {
    Solution& solution = *solution_;
    if (session == nullptr) solution.further_arrays.clear();
    for (const Path& file : options_.solutions) {
      if (log_.write(file, [&] { write_solution_file(file, solution); }) && last.t && last.point.empty())
        snapshots_.add_last(file, *last.t);
    }
  }
  snapshots_.finish();
}

void Outputs::write_system_and_graph(Session& session) {
  if (const auto& folder = options_.system) write_system(session, *folder);
  if (const auto& file = graph_file_)
    log_.write(*file, [&] { write_file(*file, to_dot(session.solver().program())); });
}

void Outputs::write_system(Session& session, const Path& folder) {
  LoadedProblem& problem = session.problem();
  const Options& stopping = session.solver().options();
  // All ranks assemble before one writes. Alone, a lack of memory for it costs only this output.
  std::optional<std::pair<SparseMatrix, std::vector<double>>> system;
  const auto assemble = [&] {
    if (!system) system = {problem.assemble(), problem.assemble_rhs()};
  };
  if (is_shared_) assemble();
  const char* null_space = problem.linear_operator().has_constant_null_space() ? "constant" : "none";
  if (problem.linear_operator().layout().regions != nullptr) null_space = "auto";
  if (const auto* matrix = dynamic_cast<const CsrOperator*>(&problem.linear_operator());
      matrix != nullptr && matrix->null_space() == NullSpace::constant)
    null_space = "constant";
  log_.write(folder, [&] {
    assemble();
    write_file(folder / matrix_file, [&](std::ostream& out) { write_matrix_market(out, system->first); });
    write_file(folder / rhs_file, [&](std::ostream& out) {
      write_matrix_market(out, system->second, problem.right_hand_sides());
    });
    write_file(folder / config_file,
               fmt::format("problem:\n  matrix: {}\n  rhs: {}\n  null_space: {}\n"
                           "solver:\n  rtol: {}\n  atol: {}\n  max_iterations: {}\n",
                           matrix_file, rhs_file, null_space, stopping.rtol, stopping.atol,
                           std::max<Count>(stopping.max_iterations, 100'000)));
  });
}

void Outputs::write_reports(const std::function<std::string()>& configuration) {
  if (options_.report) log_.list(*options_.report);
  if (options_.html && solution_ && log_.writes()) {
    const Path& file = *options_.html;
    log_.list(file);
    const Grid* root = solution_->root ? &*solution_->root : nullptr;
    const std::string page =
        make_page({report_, histories_, root, solution_->field, program_, configuration()});
    log_.attempt([&] { write_file(file, page); });
  }
  // The report comes last, so that it can warn of every other output.
  if (const auto& file = options_.report) log_.attempt([&] { write_file(*file, report_.to_json()); });
}

}  // namespace graphsolve
