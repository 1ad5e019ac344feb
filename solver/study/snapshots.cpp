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

/// Returns zero if there are no snapshots.
Count highest_step_of(const Path& name) {
  Count highest = 0;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(fs::absolute(name).parent_path(), absent)) {
    if (is_step_of(name, entry.path())) highest = std::max(highest, last_number(entry.path()).value_or(0));
  }
  return highest;
}

/// Reads the snapshots that an earlier run's .pvd file lists.
std::vector<SeriesEntry> listed_snapshots(const Path& name) {
  std::error_code absent;
  if (!is_vtk(name) || !fs::is_regular_file(index_of(name), absent)) return {};
  std::vector<SeriesEntry> entries = parse_pvd(read_file(index_of(name)));
  std::erase_if(entries, [&](const SeriesEntry& entry) { return !is_step_of(name, entry.file); });
  return entries;
}

bool is_later(const SeriesEntry& entry, const TimeInterval& time) {
  return entry.time > time.start && !time.starts_at(entry.time);
}

/// Counts this run's steps from an earlier time to its start. Returns zero if they do not get there.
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

bool is_snapshot_of(const Path& solution, const Path& file) {
  const std::string name = target_of(file).filename();
  const std::string start = solution.stem().string() + '_';
  const std::size_t end = name.find_first_not_of("0123456789_", start.size());
  return name.starts_with(start) && end != std::string::npos && end >= start.size() + 4 &&
         name.substr(end) == solution.extension() && lead_to_one_file(solution.parent_path() / name, file);
}

Count Snapshots::resume(const Config& config, Count point) {
  if (!config.time || !config.initial_file) return 0;
  const TimeInterval& time = *config.time;
  std::vector<Path> names;
  names.reserve(names_.size());
  for (const Path& name : names_) names.push_back(of_point(name, point));
  const Count taken = config.continues_checkpoint() ? config.checkpoint->position.steps
                                                    : steps_before(time, *config.initial_file, names);
  for (const Path& name : names) {
    std::vector<SeriesEntry> entries = listed_snapshots(name);
    std::erase_if(entries, [&](const SeriesEntry& entry) {
      return is_later(entry, time) || last_number(entry.file) > taken;
    });
    if (!entries.empty()) series_.try_emplace(index_of(name), Series{extension_of(name), std::move(entries)});
  }
  return taken;
}

Count Snapshots::steps_before(const TimeInterval& time, const Path& initial, std::span<const Path> names) {
  std::vector<SeriesEntry> listed;
  for (const Path& name : names) {
    if (listed.empty()) listed = listed_snapshots(name);
  }
  if (const Path file = target_of(initial);
      std::ranges::any_of(names, [&](const Path& name) { return is_step_of(name, file); })) {
    const bool is_ours = lead_to_one_file(file.parent_path(), fs::absolute(names.front()).parent_path() / ".");
    if (is_ours) check_start(time, file, listed);
    if (is_ours || time.start != 0) return last_number(file).value_or(0);
  }
  const bool is_last_solution =
      std::ranges::any_of(names_, [&](const Path& name) { return lead_to_one_file(name, initial); });
  if (!listed.empty()) {
    std::erase_if(listed, [&](const SeriesEntry& entry) { return is_later(entry, time); });
    if (!listed.empty())
      return last_number(listed.back().file).value_or(0) + steps_since(listed.back().time, time);
    if (!is_last_solution) return 0;
  }
  // Nothing tells when the snapshots that are there were taken, so none may be replaced.
  Count highest = 0;
  for (const Path& name : names) highest = std::max(highest, highest_step_of(name));
  if (time.start == 0 || (highest == 0 && !is_last_solution)) return 0;
  const Count taken = std::max(steps_since(0, time), highest);
  if (!is_last_solution)
    log_.warn(
        fmt::format("steps are counted on from {}, so that no snapshot of an earlier run is replaced", taken));
  return taken;
}

void Snapshots::check_start(const TimeInterval& time, const Path& snapshot,
                            std::span<const SeriesEntry> listed) {
  for (const SeriesEntry& entry : listed) {
    if (last_number(entry.file) != last_number(snapshot) || time.starts_at(entry.time)) continue;
    throw InputError(fmt::format(
        "{}: {} is of t = {}, but time.start is {}; they must agree, or the series needs another name",
        time.initial.origin, snapshot.filename().string(), entry.time, time.start));
  }
  if (listed.empty() && time.start == 0)
    log_.warn(
        "time.initial is a snapshot of this series, but time.start is 0; to continue the run, give the "
        "snapshot's t");
}

void Snapshots::write(const Solution& solution, Count point, Count step) {
  for (const Path& name : names_) {
    const Path file = step != 0 ? of_step(of_point(name, point), step) : of_point(name, point);
    if (log_.write(file, [&] { write_solution_file(file, solution); }))
      add_to_series(step != 0 ? of_point(name, point) : name, file,
                    solution.t.value_or(static_cast<double>(point)));
  }
  // This is often enough to watch a run or to survive a kill. Saving after every snapshot would take quadratic
  // time.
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
