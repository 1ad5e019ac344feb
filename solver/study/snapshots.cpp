#include "solver/study/snapshots.hpp"

#include <fmt/format.h>

#include "solver/text/text.hpp"

namespace graphsolve {
namespace {

namespace fs = std::filesystem;

Path with_suffix(Path path, const std::string& suffix) {
  return path.replace_filename(path.stem().string() + suffix + path.extension().string());
}

Path of_point(const Path& name, Count point) {
  return point != 0 ? with_suffix(name, fmt::format("_{:04}", point)) : name;
}

Path of_step(const Path& name, Count step) { return with_suffix(name, fmt::format("_{:06}", step)); }

Path index_of(Path name) { return name.replace_extension(".pvd"); }

/// The number at the end of a name such as u_000010.npy.
std::optional<Count> last_number(const Path& file) {
  const std::string stem = file.stem();
  const std::size_t separator = stem.rfind('_');
  return separator != std::string::npos ? parse_integer(stem.substr(separator + 1)) : std::nullopt;
}

bool is_step_of(const Path& name, const Path& file) {
  const std::optional<Count> step = last_number(file);
  return step && of_step(name, *step).stem() == file.stem();
}

/// Zero if there are no snapshots.
Count highest_step_of(const Path& name) {
  Count highest = 0;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(fs::absolute(name).parent_path(), absent)) {
    if (is_step_of(name, entry.path())) highest = std::max(highest, last_number(entry.path()).value_or(0));
  }
  return highest;
}

/// The snapshots up to the run's start that the .pvd of an earlier run lists.
std::vector<SeriesEntry> entries_before(const TimeInterval& time, const Path& name) {
  std::error_code absent;
  if (!is_vtk(name) || !fs::is_regular_file(index_of(name), absent)) return {};
  std::vector<SeriesEntry> entries = parse_pvd(read_file(index_of(name)));
  std::erase_if(entries, [&](const SeriesEntry& entry) {
    return (entry.time > time.start && !time.starts_at(entry.time)) || !is_step_of(name, entry.file);
  });
  return entries;
}

/// As many of this run's steps as lead from an earlier time to its start. Zero if they do not get there.
Count steps_since(double t, const TimeInterval& time) {
  constexpr Count most_steps = 100'000'000;
  Count steps = 0;
  for (; t < time.start && !time.starts_at(t); ++steps) {
    const double step = time.step.formula.at_time(t);
    if (!(t + step > t) || steps == most_steps) return 0;
    t += step;
  }
  return steps;
}

}  // namespace

std::optional<Count> snapshot_number(const Path& solution, const Path& file) {
  std::error_code absent;
  const std::string name = fs::canonical(file, absent).filename();
  const std::string start = solution.stem().string() + '_';
  const std::size_t end = name.find_first_not_of("0123456789_", start.size());
  const bool is_snapshot = name.starts_with(start) && end != std::string::npos && end >= start.size() + 4 &&
                           name.substr(end) == solution.extension() &&
                           fs::equivalent(solution.parent_path() / name, file, absent);
  return is_snapshot ? last_number(name) : std::nullopt;
}

Count Snapshots::resume(const Config& config, Count point) {
  if (!config.time || !config.initial_file) return 0;
  const TimeInterval& time = *config.time;
  // The file itself tells best, then its name, then a .pvd, and at last the snapshots that are there.
  std::optional<Count> steps;
  if (config.continues_checkpoint()) steps = config.checkpoint->position.steps;
  std::optional<Count> by_series;
  std::optional<Count> by_files;
  for (const Path& solution : names_) {
    const Path name = of_point(solution, point);
    if (!steps) steps = snapshot_number(name, *config.initial_file);
    if (const std::vector<SeriesEntry> entries = entries_before(time, name); !entries.empty())
      by_series = last_number(entries.back().file).value_or(0) + steps_since(entries.back().time, time);
    std::error_code absent;
    if (time.start != 0 && fs::equivalent(solution, *config.initial_file, absent))
      by_files = std::max(steps_since(0, time), highest_step_of(name));
  }
  const Count taken = steps.value_or(by_series.value_or(by_files.value_or(0)));
  for (const Path& solution : names_) {
    const Path name = of_point(solution, point);
    std::vector<SeriesEntry> entries = entries_before(time, name);
    std::erase_if(entries, [&](const SeriesEntry& entry) { return last_number(entry.file) > taken; });
    if (!entries.empty()) series_.try_emplace(index_of(name), Series{extension_of(name), std::move(entries)});
  }
  return taken;
}

void Snapshots::write(const Solution& solution, Count point, Count step) {
  for (const Path& name : names_) {
    const Path file = step != 0 ? of_step(of_point(name, point), step) : of_point(name, point);
    if (log_.write(file, [&] { write_solution_file(file, solution); }))
      add_to_series(step != 0 ? of_point(name, point) : name, file,
                    solution.t.value_or(static_cast<double>(point)));
  }
  // Often enough to watch a run or to survive a kill. After every snapshot it would take quadratic time.
  constexpr double interval_ms = 1000;
  if (!since_saved_ || since_saved_->milliseconds() > interval_ms) save_series();
}

void Snapshots::add_last(const Path& name, double t) {
  if (every_ != 0) add_to_series(name, name, t);
}

void Snapshots::finish() {
  save_series();
  for (const auto& entry : series_) {
    if (entry.second.exists) log_.list(entry.first);
  }
}

void Snapshots::add_to_series(const Path& stem, const Path& file, double time) {
  if (!is_vtk(file)) return;
  Series& series = series_.try_emplace(index_of(stem), Series{extension_of(file)}).first->second;
  if (series.extension != extension_of(file) || (!series.entries.empty() && series.entries.back().time == time))
    return;
  series.entries.push_back({time, file.filename()});
  series.is_saved = false;
}

void Snapshots::save_series() {
  for (auto& entry : series_) {
    Series& series = entry.second;
    if (series.is_saved) continue;
    series.exists = series.is_saved = log_.attempt(
        [&] { write_file(entry.first, [&](std::ostream& out) { write_pvd(out, series.entries); }); });
  }
  since_saved_.emplace();
}

}  // namespace graphsolve
