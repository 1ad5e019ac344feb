#include "solver/engine/graph_cache.hpp"

#include <algorithm>

#include "graphs/core/phase.hpp"
#include "graphs/ranks/network.hpp"

namespace graphsolve {

/// The first runner is made at once, so that bad options are refused before any work.
GraphCache::GraphCache(Executor& executor, const RunOptions& options)
    : executor_(executor), options_(options), last_(&entry_for(0, {})) {}

GraphCache::Entry& GraphCache::entry_for(Count plan_serial, const SolveVectors& vectors) {
  // Ranks must launch graphs of the same capture, and one may copy b where another does not. So they keep one.
  const bool is_shared = executor_.network() != nullptr;
  std::list<Entry>& kept = entries_[(is_shared ? SolveVectors() : vectors).shape()];
  auto chosen = std::ranges::find(kept, std::optional(std::pair(plan_serial, vectors)), &Entry::recorded_for);
  if (chosen == kept.end()) {
    chosen = std::ranges::find_if(kept, [&](const Entry& entry) {
      return !entry.recorded_for || entry.recorded_for->first != plan_serial;
    });
  }
  if (chosen == kept.end()) {
    if (std::ssize(kept) < (is_shared ? 1 : most_of_a_shape_))
      kept.push_back({executor_.make_runner(options_)});
    chosen = std::prev(kept.end());
  }
  kept.splice(kept.begin(), kept, chosen);
  return kept.front();
}

Runner& GraphCache::runner_for(Count plan_serial, const SolveVectors& vectors,
                               const std::function<Program()>& record) {
  Entry& entry = entry_for(plan_serial, vectors);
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
  for (const auto& [shape, kept] : entries_) {
    for (const Entry& entry : kept) total += entry.runner->counts();
  }
  return total;
}

}  // namespace graphsolve
