#pragma once

#include <list>
#include <map>

#include "graphs/core/executor.hpp"
#include "solver/engine/solve_vectors.hpp"

namespace graphsolve {

/// A solver's own graphs: one for each shape of b and x, patched when the plan or the arrays change. Going back
/// to a shape that has been seen instantiates nothing, and so never waits.
class GraphCache {
 public:
  GraphCache(Executor& executor, const RunOptions& options);

  /// Calls `record` unless the graph is already the one for this plan and these vectors.
  Runner& runner_for(Count plan_serial, const SolveVectors& vectors, const std::function<Program()>& record);

  /// Other arrays of one shape then get graphs of their own, up to so many. Ranks still keep one.
  void keep_for_each_shape(int graphs) { most_of_a_shape_ = graphs; }

  /// The program of the last runner that was asked for.
  const Program& program() const { return last_->runner->program(); }
  GraphCounts counts() const;

 private:
  struct Entry {
    std::unique_ptr<Runner> runner;
    std::optional<std::pair<Count, SolveVectors>> recorded_for{};
  };
  Entry& entry_for(Count plan_serial, const SolveVectors& vectors);

  Executor& executor_;
  RunOptions options_;
  int most_of_a_shape_ = 1;
  /// In each list, the last that was used comes first.
  std::map<std::array<bool, 4>, std::list<Entry>> entries_;
  Entry* last_;
};

}  // namespace graphsolve
