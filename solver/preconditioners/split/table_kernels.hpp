#pragma once

#include "graphs/core/kernel.hpp"
#include "solver/preconditioners/multigrid/v_cycle.hpp"
#include "solver/preconditioners/split/node_steps.hpp"

// A V-cycle over the smallest levels is a long chain of tiny steps, and a linear map. So a refresh tabulates it
// as a dense matrix, and a cycle multiplies by that, in a tenth of the time that the steps take in one thread
// block. The table is in FP64: an island that is barely held puts a huge constant into its columns, beside
// which floats would lose the rest.
namespace graphsolve {

/// Each team finds one column.
template <class T>
struct TabulateCycle {
  using Level = NodeLevel<T, double>;
  static constexpr const char* name = "tabulate the coarsest levels";
  static constexpr int most_levels = 16;
  /// All levels together may have so much room.
  static constexpr Count most_room = 1900;
  static constexpr std::size_t scratch_bytes = 3 * most_room * sizeof(double);
  /// The levels' vectors are in each team's scratch, from `starts` on.
  std::array<Level, most_levels> levels;
  std::array<Index, most_levels> starts;
  int level_count;
  /// The table's rows are as long as the first level's room.
  double* table;

  struct InScratch {
    const TabulateCycle& kernel;
    double* scratch;

    GS_HD Level operator[](int l) const {
      Level level = kernel.levels[l];
      double* first = scratch + kernel.starts[l];
      level.vectors = {first, first + level.room, first + level.room + level.room};
      return level;
    }
  };

  struct StartColumn {
    Level level;
    Index column;

    GS_HD void operator()(const Cell& node) const {
      const double b = level.vectors.b[node.index] = node.index == column ? 1 : 0;
      level.first_sweep().take(node.index, level.graph.inverse_diagonal[node.index], b);
    }
  };

  struct StoreColumn {
    const double* x;
    double* column;
    Count row_length;

    GS_HD void operator()(const Cell& node) const { column[node.index * row_length] = x[node.index]; }
  };

  template <class Team>
  GS_HD void operator()(const Team& team) const {
    const InScratch own{*this, static_cast<double*>(team.scratch)};
    const Level first = own[0];
    const Index nodes = first.graph.nodes();
    if (team.number >= nodes) return;
    int in_use = 1;
    while (in_use < level_count && levels[in_use].graph.nodes() > 0) ++in_use;
    team.run(nodes, StartColumn{first, team.number});
    v_cycle(NodeSteps<T, double, const Team, InScratch>{team, own, in_use, first.vectors.x});
    team.run(nodes, StoreColumn{first.vectors.x, table + team.number, first.room});
  }
};

template <class T>
struct ApplyTable : NodeKernel<T> {
  static constexpr const char* name = "coarsest levels";
  static constexpr int lanes = max_group_lanes;
  const double* table;
  Count row_length;
  const T* b;
  T* result;

  GS_HD const double* fetch(Index node, int /*lane*/) const { return table + node * row_length; }
  GS_HD void operator()(Index node, const auto& group, const auto& fetched) const {
    constexpr int batch = GS_IN_FLIGHT(12);
    const double total = group.sum([&](int lane) {
      const double* row = fetched(lane);
      double sum = 0;
      GS_ROLLED
      for (Index first = lane; first < this->nodes; first += batch * lanes) {
        std::array<double, batch> entries;
        std::array<T, batch> given;
        GS_UNROLL
        for (int n = 0; n < batch; ++n) {
          const Index column = first + n * lanes;
          entries[n] = column < this->nodes ? row[column] : 0;
          given[n] = column < this->nodes ? b[column] : 0;
        }
        GS_UNROLL
        for (int n = 0; n < batch; ++n) sum = std::fma(entries[n], double{given[n]}, sum);
      }
      return sum;
    });
    if (group.leads()) result[node] = static_cast<T>(total);
  }
};

}  // namespace graphsolve
