#include "solver/engine/graph_cache.hpp"

#include "graphs/core/phase.hpp"
#include "graphs/ranks/network.hpp"

namespace graphsolve {

/// The first runner is made at once, so that bad options are refused before any work.
GraphCache::GraphCache(Executor& executor, const RunOptions& options)
    : executor_(executor), options_(options), last_(&entry_for({})) {}

GraphCache::Entry& GraphCache::entry_for(const SolveVectors& vectors) {
  // Ranks must launch graphs of the same capture, and one may copy b where another does not. So they keep one.
  const auto shape = (executor_.network() != nullptr ? SolveVectors() : vectors).shape();
  const auto found = entries_.find(shape);
  if (found != entries_.end()) return found->second;
  return entries_.emplace(shape, Entry{executor_.make_runner(options_)}).first->second;
}

Runner& GraphCache::runner_for(Count plan_serial, const SolveVectors& vectors,
                               const std::function<Program()>& record) {
  Entry& entry = entry_for(vectors);
  // A capture that holds messages is collective.
  if (const std::pair wanted(plan_serial, vectors);
      on_any_rank(communicator_of(executor_), entry.recorded_for != wanted)) {
    const Phase phase("record");
    entry.recorded_for.reset();
    entry.runner->load(record());
    entry.recorded_for = wanted;
  }
  last_ = &entry;
  return *entry.runner;
}

GraphCounts GraphCache::counts() const {
  GraphCounts total;
  for (const auto& [shape, entry] : entries_) total += entry.runner->counts();
  return total;
}

}  // namespace graphsolve
