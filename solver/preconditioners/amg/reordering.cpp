#include "solver/preconditioners/amg/reordering.hpp"

#include "solver/preconditioners/amg/aggregation.hpp"
#include "solver/preconditioners/amg/character.hpp"
#include "solver/preconditioners/amg/level_size.hpp"
#include "solver/preconditioners/amg/reordering_kernels.hpp"

namespace graphsolve {
namespace {

bool is_scattered(Executor& executor, const PatternView& a) {
  constexpr Index samples = 4096;
  const Scatter scatter = HostReduction<Scatter>(executor)(samples, MeasureScatter{{}, a, a.rows / samples});
  return 2 * scatter.far.value() > scatter.entries.value();
}

Buffer<Index> ranks_of(Executor& executor, const Buffer<Index>& order) {
  Buffer<Index> ranks(executor, order.size());
  run_now(executor, order.size(), InvertOrder{order.data(), ranks.data()});
  return ranks;
}

DeviceCsr graph_of_aggregates(Executor& executor, const PatternView& graph, const Aggregates& aggregates) {
  const DeviceCsr parents = pattern_of_labels(executor, aggregates.of_node.view(), aggregates.count);
  return product_pattern(executor, transposed_pattern(executor, parents.view()).view(),
                         product_pattern(executor, graph, parents.view()).view());
}

/// Lists nodes aggregate by aggregate, and orders the aggregates in the same way, like a space-filling curve.
/// Empty if the graph is too small or too loose for that.
Buffer<Index> nested_order(Executor& executor, const PatternView& graph) {
  constexpr Index fewest_nodes = 256;
  if (graph.rows < fewest_nodes) return {};
  const Aggregates aggregates = aggregate_pattern(executor, graph);
  if (aggregates.count < graph.rows / fewest_nodes || aggregates.count > graph.rows / 2) return {};
  Index* labels = aggregates.of_node.data();
  run_now(executor, graph.rows, AdoptLoneNodes{labels, aggregates.count});
  const Buffer<Index> coarse_order =
      nested_order(executor, graph_of_aggregates(executor, graph, aggregates).view());
  if (coarse_order.size() != 0)
    run_now(executor, graph.rows, Renumber{ranks_of(executor, coarse_order).data(), labels});
  return std::move(members_of(executor, aggregates.of_node.view(), aggregates.count).columns);
}

DeviceCsr pattern_in_order(const CsrOperator& a, const Buffer<Index>& order) {
  Executor& executor = a.executor();
  const Buffer<Index> ranks = ranks_of(executor, order);
  const Index rows = a.view().rows;
  return make_pattern(executor, rows, rows, [&](Index* offsets, Index* columns) {
    run_now(executor, rows, ListReorderedRows{a.view(), order.data(), ranks.data(), offsets, columns});
  });
}

}  // namespace

std::unique_ptr<ReorderedSystem> ReorderedSystem::try_make(const CsrOperator& a) {
  Executor& executor = a.executor();
  if (a.size() <= most_coarsest_rows) return nullptr;
  if (const Index block = elastic_block_of(a, UnknownOrder::by_component); block > 1) {
    Buffer<Index> order(executor, a.size());
    run_now(executor, a.size(), OrderByNode{block, a.view().rows / block, order.data()});
    DeviceCsr pattern = pattern_in_order(a, order);
    return std::make_unique<ReorderedSystem>(a, std::move(order), std::move(pattern));
  }
  // Below this, vectors stay in cache whatever the order.
  constexpr Count fewest_rows = 100'000;
  if (!a.has_short_rows() || a.size() < fewest_rows || !is_scattered(executor, a.sparse_rows()) ||
      elastic_block_of(a, UnknownOrder::by_node) > 1)
    return nullptr;
  Buffer<Index> order = nested_order(executor, a.sparse_rows());
  if (order.size() == 0) return nullptr;
  DeviceCsr pattern = pattern_in_order(a, order);
  // A random graph has no better order.
  if (is_scattered(executor, pattern.view())) return nullptr;
  return std::make_unique<ReorderedSystem>(a, std::move(order), std::move(pattern));
}

ReorderedSystem::ReorderedSystem(const CsrOperator& a, Buffer<Index> order, DeviceCsr pattern)
    : order_(std::move(order)),
      matrix_(
          a, std::move(pattern),
          [&a, order = order_.data()](Recorder& rec, const DeviceCsr& into) {
            const int lanes = a.executor().is_gpu() ? into.view().lanes_for(2) : 1;
            rec.run(into.rows, ReorderValues{lanes, a.view(), order, into.view(), into.values.data()});
          },
          order_.data()),
      b_(a.executor(), a.size()),
      x_(a.executor(), a.size()) {}

void ReorderedSystem::record_load(Recorder& rec, View<const double> callers, View<double> ours) const {
  matrix_.layout().run(rec, ReorderVector{order_.data(), callers.data, ours.data, false});
}

void ReorderedSystem::record_store(Recorder& rec, View<const double> ours, View<double> callers) const {
  matrix_.layout().run(rec, ReorderVector{order_.data(), ours.data, callers.data, true});
}

}  // namespace graphsolve
