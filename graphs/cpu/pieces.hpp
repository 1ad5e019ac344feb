#pragma once

#include "graphs/core/kernel.hpp"

// How the CPU's threads share out a kernel's cells, and walk through them. None of it depends on the kernel's
// type, so it is compiled once.
namespace graphsolve::detail {

/// Threads share out pieces of this many cells. It is fixed, so sums do not depend on the thread count.
inline constexpr Count host_piece_cells = 4096;

/// Refers to a function of a piece's number. A std::function for every kernel is slow to compile.
class PieceBody {
 public:
  template <class Body>
  PieceBody(const Body& body)
      : body_(&body),
        call_([](const void* erased, Count piece) { (*static_cast<const Body*>(erased))(piece); }) {}

  void operator()(Count piece) const { call_(body_, piece); }

 private:
  const void* body_;
  void (*call_)(const void* body, Count piece);
};

/// Calls `body(piece)` for every piece, on the launch's threads.
void for_each_piece(Count pieces, const HostLaunch& launch, PieceBody body);

/// A step that visits all of `count` positions, far from in order.
Count scrambling_step(Count count);

/// A cell kernel's loops. They take a cell as numbers in registers, because a Cell that passes through memory
/// stalls the CPU at every call.
struct CellLoops {
  /// Runs `count` cells of one row.
  void (*run_cells)(void* work, Index x, Index y, Index z, Index index, Index count);
  /// If this is set, `run_cells` takes only cells that are inner along the first `dimensions` axes.
  void (*run_edge_cell)(void* work, Index x, Index y, Index z, Index index) = nullptr;
  int dimensions = 1;
};

/// Runs the selected cells from `begin` up to `end`, and hands `work` to the loops.
void walk_cells(const CellLoops& loops, void* work, const Extent& extent, const Selection& selection,
                Count begin, Count end, bool scrambled);

}  // namespace graphsolve::detail
