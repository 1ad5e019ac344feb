#include "solver/preconditioners/amg/aggregation.hpp"

#include "solver/preconditioners/amg/aggregation_kernels.hpp"

namespace graphsolve {
namespace {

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

void grow_aggregates(Executor& executor, const NodeGraph& graph, Aggregates& aggregates) {
  const Count nodes = aggregates.of_node.size();
  Index* labels = aggregates.of_node.data();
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
}

}  // namespace

Buffer<Coupling> rate_couplings(Executor& executor, const Guide& guide, const TransferRecipe& recipe) {
  const CsrView<double>& a = guide.a;
  const Count nodes = a.rows / guide.block;
  Buffer<Coupling> couplings(executor, a.nonzeros);
  const Buffer<float> strongest(executor, nodes);
  const StrengthKernel strength{lanes_for_set_up(executor, a),
                                {a, guide.block, couplings.data()},
                                a.values,
                                guide.inverse_roots,
                                strongest.data()};
  run_now(executor, [&](Recorder& rec) {
    if (guide.sets_rows_aside) rec.run(a.rows, SetAsideDominantRows{a, guide.inverse_roots});
    if (guide.share != nullptr) guide.share->halo.record(rec, guide.inverse_roots);
    rec.run(nodes, FindStrongest{strength});
    rec.run(nodes, RateCouplings{strength, recipe.grouping_share, recipe.leaning_share});
  });
  return couplings;
}

Aggregates aggregate(Executor& executor, const Guide& guide, const TransferRecipe& recipe) {
  Aggregates aggregates{Buffer<Index>(executor, guide.a.rows / guide.block), 0,
                        rate_couplings(executor, guide, recipe)};
  grow_aggregates(executor, {guide.a, guide.block, aggregates.couplings.data()}, aggregates);
  return aggregates;
}

Aggregates aggregate_pattern(Executor& executor, const PatternView& pattern) {
  Aggregates aggregates{Buffer<Index>(executor, pattern.rows), 0, Buffer<Coupling>(executor, pattern.nonzeros)};
  const NodeGraph graph{pattern, 1, aggregates.couplings.data()};
  run_now(executor, pattern.rows, CoupleAll{graph});
  grow_aggregates(executor, graph, aggregates);
  aggregates.couplings = {};
  return aggregates;
}

DeviceCsr members_of(Executor& executor, View<const Index> labels, Index count) {
  DeviceCsr members = transposed_pattern(executor, pattern_of_labels(executor, labels, count).view());
  sort_rows(executor, members);
  return members;
}

}  // namespace graphsolve
