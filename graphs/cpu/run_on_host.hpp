#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <vector>

#include "graphs/core/kernel.hpp"
#include "graphs/cpu/host_group.hpp"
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

/// Threads share out pieces of this many cells. It is fixed, so sums do not depend on the thread count.
inline constexpr Count host_piece_cells = 4096;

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

/// Calls `body(piece)` for every piece, on the launch's threads.
void for_each_piece(Count pieces, const HostLaunch& launch, const std::function<void(Count)>& body);

/// A step that visits all of `count` positions, far from in order.
Count scrambling_step(Count count);

template <class K>
GS_FLATTEN [[gnu::noinline]] void run_edge_cells(const K& kernel, Cell cell, Index count,
                                                 AccumulatorOf<K>& total) {
  // As a local and a constant, these stay out of memory.
  AccumulatorOf<K> sum = total;
  cell.inner_axes = cell.near_inner_axes = 0;
  for (Index n = 0; n < count; ++n, ++cell.at[0], ++cell.index) run_cell(kernel, cell, sum);
  total = sum;
}

/// Each SIMD lane has its own accumulator, which keeps the order fixed.
template <class K>
using LaneSums = std::array<AccumulatorOf<K>, HasRead<K> ? 32 : 1>;

/// The cells are far from every edge, so the loop has no branches and vectorises.
template <class K>
GS_FLATTEN [[gnu::noinline]] void run_inner_cells(const K& shared_kernel, Cell first, Index count,
                                                  LaneSums<K>& sums) {
  constexpr unsigned all_axes = dimensions_of<K>() > 1 ? (1U << dimensions_of<K>()) - 1 : 0;
  const K kernel = shared_kernel;  // A local copy cannot alias the arrays it writes.
  const Index lanes = Reduction<K> ? static_cast<Index>(sums.size()) : count;
  for (Index done = 0; done < count; done += lanes) {
    const Index width = std::min(lanes, count - done);
#pragma GCC ivdep
#pragma GCC unroll 1
    for (Index lane = 0; lane < width; ++lane) {
      const Cell cell{
          {first.at[0] + done + lane, first.at[1], first.at[2]}, first.index + done + lane, all_axes};
      run_cell(kernel, cell, sums[Reduction<K> ? lane : 0]);
    }
  }
}

/// Runs `count` cells of one row.
template <class K>
void run_row(const K& kernel, const Extent& extent, Cell first, Index count, LaneSums<K>& sums) {
  const auto shifted = [&](Index n) {
    return Cell{{first.at[0] + n, first.at[1], first.at[2]}, first.index + n};
  };
  Index begin = 0;
  Index end = 0;
  if constexpr (HasRead<K>) {
    end = count;
    for (int axis = 1; axis < dimensions_of<K>(); ++axis) {
      if (first.at[axis] == 0 || first.at[axis] >= extent[axis] - 2) end = 0;
    }
    if (dimensions_of<K>() > 1) {
      end = std::clamp(static_cast<Index>(extent[0]) - 2 - first.at[0], 0, end);
      begin = std::min(first.at[0] == 0 ? 1 : 0, end);
    }
    run_edge_cells(kernel, first, begin, sums[0]);
    run_inner_cells(kernel, shifted(begin), end - begin, sums);
  }
  run_edge_cells(kernel, shifted(end), count - end, sums[0]);
}

template <class K>
AccumulatorOf<K> run_range(const K& kernel, const Extent& extent, const Selection& selection, Count begin,
                           Count end, bool scrambled) {
  AccumulatorOf<K> total{};
  if (scrambled) {
    const Count step = scrambling_step(end - begin);
    for (Count n = 1; n <= end - begin; ++n)
      run_edge_cells(kernel, selection.nth(begin + n * step % (end - begin), extent), 1, total);
    return total;
  }
  LaneSums<K> sums{};
  for (Count index = begin; index < end;) {
    const Cell first = selection.nth(index, extent);
    const auto count = static_cast<Index>(std::min(end - index, selection.run_from(first, extent)));
    run_row(kernel, extent, first, count, sums);
    index += count;
  }
  for (const auto& sum : sums) total.merge(sum);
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
    const Count pieces = (cells + size - 1) / size;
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
