#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "graphs/core/ceil_div.hpp"
#include "graphs/core/kernel.hpp"
#include "graphs/cpu/host_group.hpp"
#include "graphs/cpu/pieces.hpp"
#include "graphs/cpu/run_nested.hpp"

// Loops over cells vectorise only if all that they call is inlined. With a sanitizer's checks that takes
// minutes.
#ifdef __SANITIZE_ADDRESS__
#define GS_FLATTEN
#else
#define GS_FLATTEN [[gnu::flatten]]
#endif

namespace graphsolve {
namespace detail {

/// An item of a group kernel is as much work as a cell for each of its lanes.
template <class K>
Count piece_size(const K& kernel) {
  if constexpr (GroupKernel<K>) {
    return host_piece_cells / kernel.lanes;
  } else {
    return host_piece_cells;
  }
}

/// Only these are shared out, as threads that got the unused ones would idle.
template <class K>
Count cells_in_use(const K& kernel, const Extent& extent) {
  if constexpr (LooksAhead<K>) {
    return std::min<Count>(extent.cells(), kernel.in_use());
  } else {
    return extent.cells();
  }
}

/// What one thread needs for a piece of a cell kernel.
template <class K>
struct CellWork {
  const K* kernel;
  /// Each SIMD lane has its own accumulator, which keeps the order fixed.
  std::array<AccumulatorOf<K>, HasRead<K> && Reduction<K> ? 32 : 1> sums{};
};

/// Without `read`, a kernel's loads and stores may overlap, so its cells run one after another.
template <class K>
GS_FLATTEN void run_cells_in_turn(void* erased, Index x, Index y, Index z, Index index, Index count) {
  auto& work = *static_cast<CellWork<K>*>(erased);
  const K& kernel = *work.kernel;
  AccumulatorOf<K> sum = work.sums[0];  // As a local it stays out of memory.
  for (Index n = 0; n < count; ++n) run_cell(kernel, Cell{{x + n, y, z}, index + n}, sum);
  work.sums[0] = sum;
}

/// It has no loop, of which the compiler would make a copy for each kind of edge.
template <class K>
GS_FLATTEN void run_edge_cell(void* erased, Index x, Index y, Index z, Index index) {
  auto& work = *static_cast<CellWork<K>*>(erased);
  run_cell(*work.kernel, Cell{{x, y, z}, index}, work.sums[0]);
}

/// The cells are far from every edge, so the loop has no branches and vectorises.
template <class K>
GS_FLATTEN void run_inner_cells(void* erased, Index x, Index y, Index z, Index index, Index count) {
  constexpr unsigned all_axes = dimensions_of<K>() > 1 ? (1U << dimensions_of<K>()) - 1 : 0;
  auto& work = *static_cast<CellWork<K>*>(erased);
  const K kernel = *work.kernel;  // A local copy cannot alias the arrays it writes.
  const Index lanes = Reduction<K> ? static_cast<Index>(work.sums.size()) : count;
  for (Index done = 0; done < count; done += lanes) {
    const Index width = std::min(lanes, count - done);
#pragma GCC ivdep
#pragma GCC unroll 1
    for (Index lane = 0; lane < width; ++lane) {
      const Cell cell{{x + done + lane, y, z}, index + done + lane, all_axes};
      run_cell(kernel, cell, work.sums[Reduction<K> ? lane : 0]);
    }
  }
}

template <class K>
constexpr CellLoops loops_of() {
  if constexpr (!HasRead<K>) {
    return {run_cells_in_turn<K>};
  } else if constexpr (dimensions_of<K>() == 1) {
    return {run_inner_cells<K>};
  } else {
    return {run_inner_cells<K>, run_edge_cell<K>, dimensions_of<K>()};
  }
}

template <class K>
AccumulatorOf<K> run_range(const K& kernel, const Extent& extent, const Selection& selection, Count begin,
                           Count end, bool scrambled) {
  CellWork<K> work{&kernel};
  walk_cells(loops_of<K>(), &work, extent, selection, begin, end, scrambled);
  AccumulatorOf<K> total{};
  for (const auto& sum : work.sums) total.merge(sum);
  return total;
}

template <GroupKernel K>
GS_FLATTEN AccumulatorOf<K> run_range(const K& shared_kernel, const Extent& /*extent*/,
                                      const Selection& /*all*/, Count begin, Count end, bool scrambled) {
  const K kernel = shared_kernel;
  std::vector<double> scratch;
  if constexpr (HasScratch<K>) scratch.resize((kernel.lanes * K::scratch_per_lane - 1) / sizeof(double) + 1);
  const HostGroup group{kernel.lanes, scratch.data(), scrambled};
  AccumulatorOf<K> total{};
  for (Count n = begin; n < end; ++n)
    run_item(kernel, static_cast<Index>(scrambled ? begin + end - 1 - n : n), group, total);
  return total;
}

struct HostTeam {
  void* scratch;
  Index number;
  bool scrambled;

  template <class K>
  void run(const Extent& extent, const K& kernel) const {
    const K ready = begun(kernel);
    run_range(ready, extent, {}, 0, cells_in_use(ready, extent), scrambled);
  }
};

}  // namespace detail

template <class K>
void run_on_host(const void* arguments, const Extent& extent, const HostLaunch& launch) {
  if constexpr (detail::DependsOnOrder<K>) {
    if (launch.reproducible) {
      const detail::Reproducibly<K> same{*static_cast<const K*>(arguments)};
      run_on_host<detail::Reproducibly<K>>(&same, extent, launch);
      return;
    }
  }
  const K kernel = detail::begun(*static_cast<const K*>(arguments));
  if constexpr (Reduction<K>) {
    if (const SharedSum& sum = launch.shared_sum; sum.is_last_step()) {
      const auto all = sum.merged<typename K::Accumulator>(0, 1);
      *sum.stop = static_cast<Flag>(all.stop);
      kernel.finish(all.total);
      return;
    }
  }
  if constexpr (ScalarKernel<K>) {
    kernel();
  } else if constexpr (NestedKernel<K>) {
    detail::HostSpawn(launch, kernel.launch_log()).run(static_cast<Index>(extent.cells()), kernel);
  } else if constexpr (TeamKernel<K>) {
    detail::for_each_piece(extent.cells(), launch, [&](Count team) {
      alignas(double) std::array<std::byte, K::scratch_bytes> scratch;
      if (launch.scrambled) scratch.fill(std::byte{0xff});
      kernel(detail::HostTeam{scratch.data(), static_cast<Index>(team), launch.scrambled});
    });
  } else {
    const Count cells = detail::cells_in_use(kernel, launch.selection.shape_in(extent));
    const Count size = detail::piece_size(kernel);
    const Count pieces = ceil_div(cells, size);
    std::vector<detail::AccumulatorOf<K>> totals(static_cast<std::size_t>(pieces));
    detail::for_each_piece(pieces, launch, [&](Count piece) {
      const Count begin = piece * size;
      const Count end = std::min(cells, begin + size);
      totals[static_cast<std::size_t>(piece)] =
          detail::run_range(kernel, extent, launch.selection, begin, end, launch.scrambled);
    });
    if constexpr (Reduction<K>) {
      typename K::Accumulator total{};
      for (const auto& part : totals) total.merge(part);
      launch.shared_sum.conclude(kernel, total);
    }
  }
}

}  // namespace graphsolve
