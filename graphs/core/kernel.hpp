#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <concepts>
#include <cstddef>

#include "graphs/core/accumulators.hpp"
#include "graphs/core/extent.hpp"
#include "graphs/core/launch_log.hpp"
#include "graphs/core/selection.hpp"
#include "graphs/core/shared_sum.hpp"

// A kernel is a trivially copyable struct with a `name` and a host-device call operator. There are five kinds.
//
// A cell kernel runs once per cell of an extent, in any order: `operator()(cell [, values] [, accumulator])`.
// It may have:
//   dimensions    2 or 3 if it uses `cell.at`; otherwise only `cell.index` is meaningful
//   begin()       copies scalars from device memory into the kernel, once per thread
//   read(cell)    does the loads and returns `values`, so that `batch` cells can be in flight at once
//   busy_cells()  is null, or has a byte for each `busy_run` cells: zero if running them changes nothing
//   Accumulator   makes it a reduction; `finish(total)` then runs once, after every cell, but may not see
//                 what they stored. A reproducible program turns Sum and any A<Sum> into ReproducibleSum
//
// A group kernel, `operator()(item, group [, accumulator])`, gives each item `lanes` threads: a power of two up
// to 32. All lanes take the same path through it, and differ only inside these:
//   group.run(work)   calls `work(lane)` in every lane, and waits
//   group.sum(part)   adds up `part(lane)`
//   group.merge(part) does the same for values with a `merge`, whose two sides must be interchangeable
//   group.leads()     is true in one lane
// With `scratch_per_lane`, `group.scratch` is that many bytes of fast memory a lane. `group.increment` and
// `group.replace` change a word of it atomically, and return what it held. So does `group.set_bits`, which
// returns nothing. A SerialGroup is one thread, which is quicker without lanes where they cannot change the
// result. It may do so if `group.may_ignore_lanes()`; the scrambled CPU keeps them, to test the GPU's path.
//
// A group kernel that waits for latency may look ahead: `operator()(item, group, fetched [, accumulator])`. A
// GPU runs the first two of these while the kernel before is finishing, so they must read nothing that it
// writes:
//   begin()            as above. Then only `in_use()` items run; a launch is planned for `likely_items()`
//   fetch(item, lane)  does the loads that `fetched(lane)` returns
//
// A scalar kernel, `operator()()`, runs once.
//
// A team kernel, `operator()(team)`, runs on one thread block for each cell of its extent, whose index is
// `team.number`. `team.run(extent, cell_kernel)` runs a cell or group kernel and waits for it, and
// `team.scratch` is `scratch_bytes` of fast memory.
//
// A nested kernel, `operator()(item, spawn)`, runs once per item and launches more nested kernels from the
// device. `spawn.child(items, kernel)` may start at once. `spawn.tail(items, kernel)` starts when the launching
// kernel, its children and its earlier tails are done. The first has a `launch_log()`, and cannot be in a loop.
//
// A tuned kernel that is `device_only` has just its arguments, and its own `launch_on_device`. Whoever records
// it must record kernels of the five kinds for the CPU.
namespace graphsolve {

template <class K>
concept ScalarKernel = requires(const K kernel) { kernel(); };

template <class K>
concept GroupKernel = requires(const K kernel) { kernel.lanes; };

template <class Group>
concept SerialGroup = requires(const Group group) { group.may_ignore_lanes(); };

inline constexpr int max_group_lanes = 32;
inline constexpr int team_threads = 1024;

/// The most lanes that so many threads can give to each item, within these limits.
inline int lanes_each(Count items, Count threads, int fewest = 1, int most = max_group_lanes) {
  const Count lanes = std::clamp<Count>(threads / std::max<Count>(items, 1), fewest, most);
  return static_cast<int>(std::bit_floor(static_cast<std::size_t>(lanes)));
}

/// Skipping fewer cells would save no trip to memory.
inline constexpr Index busy_run = 8;

template <class K>
concept TeamKernel = requires { K::scratch_bytes; };

template <class K>
concept NestedKernel = requires(const K kernel) { kernel.launch_log(); };

template <class K>
concept DeviceOnlyKernel = K::device_only;

template <class K>
concept Reduction = requires { typename K::Accumulator; };

/// A base for reductions that only store their total.
template <class A>
struct StoresTotal {
  using Accumulator = A;
  A* total;

  GS_HD void finish(const A& sum) const { *total = sum; }
};

namespace detail {

struct Nothing {
  GS_HD void merge(const Nothing& /*other*/) {}
};

template <class K>
struct AccumulatorFor {
  using Type = Nothing;
};
template <Reduction K>
struct AccumulatorFor<K> {
  using Type = typename K::Accumulator;
};
template <class K>
using AccumulatorOf = typename AccumulatorFor<K>::Type;

template <class A>
struct WithReproducibleSums {
  using Type = A;
};
template <>
struct WithReproducibleSums<Sum> {
  using Type = ReproducibleSum;
};
template <template <class> class A>
struct WithReproducibleSums<A<Sum>> {
  using Type = A<ReproducibleSum>;
};

template <class K>
concept DependsOnOrder = !std::same_as<AccumulatorOf<K>, typename WithReproducibleSums<AccumulatorOf<K>>::Type>;

template <class K>
struct Reproducibly : K {
  using Accumulator = typename WithReproducibleSums<typename K::Accumulator>::Type;
};

template <class K>
concept HasDimensions = requires { K::dimensions; };
template <class K>
concept HasBatch = requires { K::batch; };
template <class K>
concept HasScratch = requires { K::scratch_per_lane; };
template <class K>
concept HasBegin = requires(K kernel) { kernel.begin(); };
template <class K>
concept HasIdleCells = requires(const K kernel) { kernel.busy_cells(); };
template <class K>
concept LooksAhead = GroupKernel<K> && requires(const K kernel) { kernel.in_use(); };
template <class K>
concept HasRead = requires(const K kernel, Cell cell) { kernel.read(cell); };

template <class K>
GS_HD constexpr int dimensions_of() {
  if constexpr (HasDimensions<K>) {
    return K::dimensions;
  } else {
    return 1;
  }
}

template <class K>
GS_HD constexpr int batch_of() {
  if constexpr (HasBatch<K>) {
    return K::batch;
  } else {
    return 1;
  }
}

template <class K>
GS_HD K begun(K kernel) {
  if constexpr (HasBegin<K>) kernel.begin();
  return kernel;
}

template <class K>
GS_HD auto read_cell(const K& kernel, const Cell& cell) {
  if constexpr (HasRead<K>) {
    return kernel.read(cell);
  } else {
    return Nothing{};
  }
}

template <class K, class Values>
GS_HD void write_cell(const K& kernel, const Cell& cell, const Values& values, AccumulatorOf<K>& accumulator) {
  if constexpr (HasRead<K> && Reduction<K>) {
    kernel(cell, values, accumulator);
  } else if constexpr (HasRead<K>) {
    kernel(cell, values);
  } else if constexpr (Reduction<K>) {
    kernel(cell, accumulator);
  } else {
    kernel(cell);
  }
}

template <class K>
GS_HD void run_cell(const K& kernel, const Cell& cell, AccumulatorOf<K>& accumulator) {
  write_cell(kernel, cell, read_cell(kernel, cell), accumulator);
}

template <class K, class... Arguments>
GS_HD void call_item(const K& kernel, AccumulatorOf<K>& accumulator, const Arguments&... arguments) {
  if constexpr (Reduction<K>) {
    kernel(arguments..., accumulator);
  } else {
    kernel(arguments...);
  }
}

template <class K, class Group>
GS_HD void run_item(const K& kernel, Index item, const Group& group, AccumulatorOf<K>& accumulator) {
  if constexpr (LooksAhead<K>) {
    call_item(kernel, accumulator, item, group, [&](int lane) { return kernel.fetch(item, lane); });
  } else {
    call_item(kernel, accumulator, item, group);
  }
}

}  // namespace detail

/// What a Recorder has been told about the kernels that follow.
struct StepStyle {
  /// The graph will be patched for other extents, so its edges must not depend on this one.
  bool extent_may_change = false;
  /// Sums must not depend on their order.
  bool reproducible = false;
  /// A kernel may start while the one before is finishing.
  bool may_start_early = true;
};

struct HostLaunch {
  int threads = 1;
  /// Visit cells in a scattered order, to expose kernels that depend on it.
  bool scrambled = false;
  bool reproducible = false;
  /// Once it is set, the cells that are left are skipped.
  const std::atomic<bool>* abandon = nullptr;
  Selection selection{};
  SharedSum shared_sum{};
};

struct DeviceLaunch {
  void* stream = nullptr;
  /// The kernel does nothing if this is set and reads zero.
  const Flag* guard = nullptr;
  void* reduction_scratch = nullptr;
  /// Start while the kernel before is still finishing (programmatic dependent launch).
  bool overlap = false;
  StepStyle style{};
  Selection selection{};
  SharedSum shared_sum{};
};

/// How to run one kernel type on either kind of executor.
struct KernelEntry {
  const char* name;
  void (*run_on_host)(const void* kernel, const Extent&, const HostLaunch&);
  void (*launch_on_device)(const void* kernel, const Extent&, const DeviceLaunch&);
  bool is_nested;
  /// Of a reduction's SumPart: as it is, and in a reproducible program.
  std::array<std::size_t, 2> part_bytes;
};

/// Defined in graphs/cuda/launch.cuh; a .cu file instantiates it with GS_DEVICE_KERNEL.
template <class K>
void launch_on_device(const void* arguments, const Extent& extent, const DeviceLaunch& launch);

/// The same in graphs/cuda/launch_nested.cuh.
template <class K>
void launch_nested_on_device(const void* arguments, const Extent& extent, const DeviceLaunch& launch);

}  // namespace graphsolve
