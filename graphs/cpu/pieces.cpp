#include "graphs/cpu/pieces.hpp"

#include <algorithm>
#include <numeric>

#include "graphs/core/fork_mark.hpp"

namespace graphsolve::detail {
namespace {

/// Runs `count` cells of one row. The inner ones lie from `begin` up to `end`.
void run_row(const CellLoops& loops, void* work, const Cell& first, Index count, Index begin, Index end) {
  const auto [x, y, z] = first.at;
  for (Index n = 0; n < begin; ++n) loops.run_edge_cell(work, x + n, y, z, first.index + n);
  if (begin < end) loops.run_cells(work, x + begin, y, z, first.index + begin, end - begin);
  for (Index n = end; n < count; ++n) loops.run_edge_cell(work, x + n, y, z, first.index + n);
}

/// Where the inner cells end among `count` cells of a row; zero if the row itself is not inner.
Index end_of_inner_cells(const Extent& extent, int dimensions, const Cell& first, Index count) {
  for (int axis = 1; axis < dimensions; ++axis) {
    if (first.at[axis] == 0 || first.at[axis] >= extent[axis] - 2) return 0;
  }
  return std::clamp(static_cast<Index>(extent[0]) - 2 - first.at[0], 0, count);
}

}  // namespace

void for_each_piece(Count pieces, const HostLaunch& launch, PieceBody body) {
  // In a forked child, OpenMP would wait for ever for the threads that only the parent has.
  static ForkMark started_threads;
  const int most_threads = started_threads.is_inherited() ? 1 : launch.threads;
  const int threads = static_cast<int>(std::clamp<Count>(pieces / 2, 1, most_threads));
  const auto run = [&](Count piece) {
    if (launch.abandon == nullptr || !launch.abandon->load(std::memory_order_relaxed)) body(piece);
  };
  if (threads == 1) {
    for (Count n = 0; n < pieces; ++n) run(launch.scrambled ? pieces - 1 - n : n);
    return;
  }
  started_threads.set();
#pragma omp parallel for schedule(static) num_threads(threads)
  for (Count piece = 0; piece < pieces; ++piece) run(piece);
}

Count scrambling_step(Count count) {
  Count step = count * 5 / 8 + 1;
  while (std::gcd(step, count) != 1) ++step;
  return step;
}

void walk_cells(const CellLoops& loops, void* work, const Extent& extent, const Selection& selection,
                Count begin, Count end, bool scrambled) {
  const bool has_edges = loops.run_edge_cell != nullptr;
  if (scrambled) {
    const Count step = scrambling_step(end - begin);
    for (Count n = 1; n <= end - begin; ++n)
      run_row(loops, work, selection.nth(begin + n * step % (end - begin), extent), 1, 0, has_edges ? 0 : 1);
    return;
  }
  for (Count index = begin; index < end;) {
    const Cell first = selection.nth(index, extent);
    const auto count = static_cast<Index>(std::min(end - index, selection.run_from(first, extent)));
    const Index inner_end = has_edges ? end_of_inner_cells(extent, loops.dimensions, first, count) : count;
    const Index inner_begin = has_edges && first.at[0] == 0 ? std::min(1, inner_end) : 0;
    run_row(loops, work, first, count, inner_begin, inner_end);
    index += count;
  }
}

}  // namespace graphsolve::detail
