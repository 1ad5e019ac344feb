#include "solver/amr/forest.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "graphs/cpu/host_memory.hpp"
#include "solver/amr/mark_kernels.hpp"

namespace graphsolve {
namespace {

/// A GPU maps memory in granules that hold this many values, so less would save nothing.
constexpr Count first_capacity_cells = Count{1} << 18;
/// So much memory stays free for graphs, and for what a solve allocates beside its vectors.
constexpr std::size_t spare_bytes = std::size_t{64} << 20;

BlockMesh checked_mesh(const Grid& root, const std::array<bool, 3>& periodic) {
  root.validate();
  require_whole_blocks(root);
  return {nullptr, root, periodic};
}

/// Covered blocks at most double the count, and a regrid cannot reuse the slots that it frees.
Count most_slots(const BlockMesh& mesh, Count max_cells, double bytes_per_cell) {
  Count cells = 4 * std::min(max_cells, max_kernel_cells);
  // Half of the addresses are left for threads, for outputs and for a second mesh that verifies this one.
  if (const auto free = free_address_bytes(); free && bytes_per_cell > 0)
    cells = std::min(cells, static_cast<Count>(static_cast<double>(*free) / 2 / bytes_per_cell));
  const Count wanted = mesh.root_slots() + cells / mesh.block_cells();
  return std::min(wanted, max_kernel_cells / mesh.block_cells());
}

}  // namespace

void require_whole_blocks(const Grid& root) {
  const std::vector<Count> given(root.cells.counts.begin(), root.cells.counts.begin() + root.dimensions);
  std::vector<Count> nearest = given;
  for (Count& count : nearest)
    count = std::max<Count>(1, (count + block_width / 2) / block_width) * block_width;
  if (nearest == given) return;
  throw InputError(
      fmt::format("refinement needs cell counts that are multiples of {}; the nearest to [{}] is [{}]",
                  block_width, fmt::join(given, ", "), fmt::join(nearest, ", ")));
}

int deepest_level_on(const Grid& root) {
  const auto longest = static_cast<std::uint64_t>(std::ranges::max(root.cells.counts));
  const int spare_bits = std::numeric_limits<Index>::digits - static_cast<int>(std::bit_width(longest - 1));
  return std::clamp(spare_bits, 0, deepest_level);
}

Forest::Forest(Executor& executor, const Grid& root, const std::array<bool, 3>& periodic, Count max_cells,
               const RunOptions& run, double bytes_per_cell)
    : executor_(executor),
      mesh_(checked_mesh(root, periodic)),
      arrays_(executor, most_slots(mesh_, max_cells, bytes_per_cell)),
      chunk_counts_(executor, SlotSort::max_chunks),
      counters_(executor, 1),
      host_counters_(executor, 1, MemoryKind::pinned),
      runner_(executor.make_runner(run)) {
  arrays_.reserve(std::min(arrays_.most_items(), first_capacity_cells / mesh_.block_cells()));
  reset();
}

void Forest::reset() {
  arrays_.resize(mesh_.root_slots());
  fit_arrays();
  run_now(executor_, [&](Recorder& rec) {
    rec.run(slots(), PlantRoots{arguments({}, {})});
    rec.copy_to_host(host_counters_.data(), counters_.data());
  });
  executor_.synchronize();
  host_counters_.data()->launches.check();
  child_launches_ = 0;
  take_new_mesh();
}

RegridResult Forest::regrid(const RegridRule& rule, const CarriedVectors& carried) {
  const RegridCounters& counters = *host_counters_.data();
  do {
    Recorder rec;
    rec.run(slots(), MarkBlocks{arguments(rule, carried)});
    rec.copy_to_host(host_counters_.data(), counters_.data());
    runner_->load(rec.finish());
    runner_->run();
    counters.launches.check();
  } while (counters.outcome == RegridOutcome::out_of_room && try_to_grow(counters.slots));

  child_launches_ += counters.launches.children;
  const bool changed = counters.outcome == RegridOutcome::done && counters.splits + counters.merges > 0;
  if (changed) take_new_mesh();
  return {counters.outcome, changed};
}

Layout Forest::layout() {
  const BlockWeights weights{static_cast<double>(mesh_.root.cells.cells()), weights_.data(),
                             mesh_.slot_shift()};
  return {slots() * mesh_.block_cells(), weights, &arrays_};
}

int Forest::levels() const {
  return static_cast<int>(std::ranges::find(level_counts_.counts, 0) - level_counts_.counts.begin());
}

LevelBlocks Forest::level(int level) const {
  return {by_level_.data() + level_counts_.start(level), level_counts_.counts.at(level), mesh_.slot_shift()};
}

Regrid Forest::arguments(const RegridRule& rule, const CarriedVectors& carried) const {
  RegridRule bounded = rule;
  bounded.max_level = std::min(rule.max_level, deepest_level_on(mesh_.root));
  return {.mesh = mesh_,
          .rule = bounded,
          .slots = static_cast<Index>(slots()),
          .leaves = static_cast<Index>(leaves_),
          .levels = levels(),
          .capacity = static_cast<Index>(arrays_.capacity()),
          .generation = generation_ + 1,
          .estimates = estimates_.data(),
          .carried = carried,
          .weights = weights_.data(),
          .by_action = by_action_.data(),
          .by_level = by_level_.data(),
          .chunk_counts = chunk_counts_.data(),
          .counters = counters_.data()};
}

bool Forest::try_to_grow(Count slots) {
  const auto try_to_reserve = [&](Count capacity) {
    const std::size_t bytes = arrays_.item_bytes() * static_cast<std::size_t>(capacity - arrays_.capacity());
    if (bytes + spare_bytes > executor_.free_bytes()) return false;
    try {
      arrays_.reserve(capacity);
      return true;
    } catch (const OutOfMemory&) {
      return false;
    }
  };
  // Room to spare saves the next regrids a second launch.
  return slots <= arrays_.most_items() &&
         (try_to_reserve(std::min(slots + slots / 2, arrays_.most_items())) || try_to_reserve(slots));
}

void Forest::take_new_mesh() {
  const RegridCounters& counters = *host_counters_.data();
  ++generation_;
  leaves_ = counters.leaves;
  level_counts_ = counters.by_level;
  most_levels_ = std::max(most_levels_, levels());
  arrays_.resize(counters.slots);
  fit_arrays();
}

void Forest::fit_arrays() {
  arrays_.fit(blocks_, 1);
  arrays_.fit(weights_, 1);
  arrays_.fit(estimates_, 1);
  arrays_.fit(by_action_, 1);
  arrays_.fit(by_level_, 1);
  mesh_.blocks = blocks_.data();
}

}  // namespace graphsolve
