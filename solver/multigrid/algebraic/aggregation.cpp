#include "solver/multigrid/algebraic/aggregation.hpp"

#include "solver/linalg/sparse_algebra.hpp"
#include "solver/multigrid/algebraic/aggregation_kernels.hpp"

namespace graphsolve {
namespace {

void rate_couplings(Executor& executor, const NodeGraph& graph, const SparseRows<double>& a,
                    double* inverse_roots) {
  const Count nodes = a.rows / graph.block;
  const Buffer<float> strongest(executor, nodes);
  const StrengthKernel strength{graph, a.values, inverse_roots, strongest.data()};
  run_now(executor, [&](Recorder& rec) {
    rec.run(a.rows, SetAsideDominantRows{a, inverse_roots});
    rec.run(nodes, FindStrongest{strength});
    rec.run(nodes, RateCouplings{strength});
  });
}

/// Finds a maximal set of roots, and labels them and their neighbours.
void elect_roots(Executor& executor, const NodeGraph& graph, View<Index> labels) {
  constexpr int rounds_per_look = 3;
  const Buffer<Tally> undecided(executor, 1);
  const Count nodes = labels.size;
  const Buffer<std::uint32_t> keys(executor, 2 * nodes);
  const ElectionKernel election{graph, keys.data(), keys.data() + nodes};
  run_now(executor, nodes, Nominate{election});
  do {
    run_now(executor, [&](Recorder& rec) {
      for (int round = 0; round < rounds_per_look; ++round) {
        rec.run(nodes, SpreadKeys{election});
        rec.run(nodes, Elect{election, {undecided.data()}});
      }
    });
  } while (undecided.download().front().value() != 0);
  run_now(executor, nodes, JoinRoots{election, labels.data});
}

}  // namespace

Aggregates aggregate(Executor& executor, const SparseRows<double>& a, Index block, double* inverse_roots) {
  const Count nodes = a.rows / block;
  Aggregates aggregates{Buffer<Index>(executor, nodes), 0, Buffer<Coupling>(executor, a.nonzeros)};
  const NodeGraph graph{a, block, aggregates.couplings.data()};
  Index* labels = aggregates.of_node.data();
  rate_couplings(executor, graph, a, inverse_roots);
  elect_roots(executor, graph, aggregates.of_node.view());

  const Buffer<Index> spare(executor, nodes + 1);
  run_now(executor, [&](Recorder& rec) {
    for (const bool is_last : {false, true}) {
      rec.run(nodes, JoinNeighbours{graph, labels, spare.data(), false});
      rec.run(nodes, JoinNeighbours{graph, spare.data(), labels, is_last});
    }
    rec.run(nodes, MarkRoots{labels, spare.data()});
  });
  aggregates.count = static_cast<Index>(counts_to_offsets(executor, spare.view()));
  run_now(executor, nodes, NumberAggregates{spare.data(), labels});
  return aggregates;
}

}  // namespace graphsolve
