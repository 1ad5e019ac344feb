#pragma once

#include <map>

#include "solver/study/output_log.hpp"
#include "solver/study/solution_files.hpp"
#include "solver/study/timing.hpp"

namespace graphsolve {

/// Whether `file` leads to a name, such as u_0003.npy, that a snapshot of `solution` could take.
bool is_snapshot_of(const Path& solution, const Path& file);

/// Numbered solution files, and the .pvd files that list them. A sweep's points count from 1, and `point` is 0
/// without a sweep.
class Snapshots {
 public:
  Snapshots(const OutputOptions& options, OutputLog& log)
      : names_(options.every != 0 ? options.solutions : std::vector<Path>()),
        every_(options.every),
        log_(log) {}

  /// If a time run starts from a file, this returns the steps that an earlier part of the run has taken, and
  /// takes over that part's entries in the .pvd files.
  Count resume(const Config& config, Count point);

  /// `step` is 0 without time.
  bool is_due(Count point, Count step) const { return every_ != 0 && (step != 0 ? step : point) % every_ == 0; }
  void write(const Solution& solution, Count point, Count step);
  /// Lists a solution file too, because the last step need not be a multiple of `every`.
  void add_last(const Path& name, double t);
  void finish();

 private:
  /// The snapshots that one .pvd file lists.
  struct Series {
    std::string extension;
    std::vector<SeriesEntry> entries{};
    bool is_saved = true;
    bool exists = false;
  };

  /// `names` are those of one sweep point.
  Count steps_before(const TimeInterval& time, const Path& initial, std::span<const Path> names);
  void check_start(const TimeInterval& time, const Path& snapshot, std::span<const SeriesEntry> listed);
  void add_to_series(const Path& stem, const Path& file, double time);
  void save_series();

  std::vector<Path> names_;
  Count every_;
  OutputLog& log_;
  std::map<Path, Series> series_;
  std::optional<Stopwatch> since_saved_;
};

}  // namespace graphsolve
