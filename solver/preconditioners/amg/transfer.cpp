#include "solver/preconditioners/amg/transfer.hpp"

#include "solver/preconditioners/amg/aggregation.hpp"
#include "solver/preconditioners/amg/classical.hpp"
#include "solver/preconditioners/amg/guide_kernels.hpp"
#include "solver/preconditioners/amg/shared_rows.hpp"

namespace graphsolve {
namespace {

/// Drops the product on all ranks if their parts have more than `limit` entries together.
std::optional<DeviceCsr> within(Count limit, const RowShare* share, std::optional<DeviceCsr> product) {
  if (on_all_ranks(share, product ? product->nonzeros() : limit + 1) > limit) product.reset();
  return product;
}

/// Groups the nodes by the couplings between their blocks.
Aggregates aggregate_blocks(Executor& executor, const FineLevel& level, const TransferRecipe& recipe) {
  const BlockPattern& blocks = *level.blocks;
  const Buffer<double> sizes(executor, blocks.nodes.nonzeros());
  const Buffer<double> roots(executor, blocks.nodes.rows);
  const CsrView<double> guide = blocks.nodes.with(sizes);
  run_now(executor, [&](Recorder& rec) {
    rec.run(level.a.rows, SetAsideDominantRows{level.a, level.inverse_roots.data});
    rec.run(guide.rows, WeighBlocks{level.a.lanes_for(3), level.a, level.inverse_roots.data, blocks.view(),
                                    sizes.data(), roots.data()});
  });
  return aggregate(executor, {guide, 1, roots.data(), nullptr, false}, recipe);
}

/// Groups the rows as if the matrix were scaled so that the mode became a constant.
Aggregates aggregate_along(Executor& executor, const FineLevel& level, const Buffer<double>& mode,
                           const TransferRecipe& recipe) {
  const CsrView<double>& a = level.a;
  const Buffer<double> weights(executor, a.width);
  const Buffer<double> values(executor, a.nonzeros);
  double* roots = level.inverse_roots.data;
  run_now(executor, [&](Recorder& rec) {
    rec.run(a.rows, WeighRows{recipe.ignores_signs ? nullptr : mode.data(), roots, weights.data()});
    if (level.share != nullptr) level.share->halo.record(rec, weights.data());
    rec.run(a.rows, WeighEntries{a, weights.data(), recipe.ignores_signs, values.data()});
  });
  return aggregate(executor, {{a, values.data()}, 1, roots, level.share}, recipe);
}

/// Fills T's values, and makes `near_null` the coarse level's.
void fit_near_null(Executor& executor, Transfer& transfer, Index aggregate_count, NearNullSpace& near_null,
                   View<const double> inverse_roots) {
  if (near_null.is_one_constant()) return;
  const Count vectors = transfer.vectors;
  transfer.tentative_values = Buffer<double>(executor, inverse_roots.size * vectors);
  run_now(executor, inverse_roots.size,
          LoadNearNull{transfer.tentative(), near_null.values.view(), inverse_roots});
  if (near_null.is_mode) {
    near_null = {};
    return;
  }
  const DeviceCsr members = members_of(executor, transfer.aggregates.view(), aggregate_count);
  near_null = {transfer.vectors, transfer.vectors,
               Buffer<double>(executor, aggregate_count * vectors * vectors), true};
  run_now(
      executor, aggregate_count,
      OrthonormaliseAggregates{max_group_lanes, transfer.tentative(), members.view(), near_null.values.data()});
}

/// Appends the ghosts' rows of T. Their aggregates become the first ghosts of the coarse level.
void fetch_tentative(const RowShare& share, Transfer& transfer, ColumnPlaces& coarse) {
  Executor& executor = share.network->executor();
  std::vector<Index> aggregates = transfer.aggregates.download();
  std::vector<double> values = transfer.tentative_values.download();
  const Index vectors = transfer.vectors;
  const bool has_values = share.network->communicator().any(!values.empty());
  const Index width = has_values ? 1 + vectors : 1;
  const std::vector<double> fetched = fetch_for_ghosts(share, width, [&](Index row, std::vector<double>& list) {
    const Index aggregate = aggregates[row / transfer.block];
    list.push_back(aggregate != nowhere ? static_cast<double>(coarse.number_of(aggregate * vectors)) : nowhere);
    if (has_values)
      list.insert(list.end(), values.begin() + Count{row} * vectors, values.begin() + Count{row + 1} * vectors);
  });
  for (auto ghost = fetched.begin(); ghost != fetched.end(); ghost += width) {
    const auto first = static_cast<Count>(*ghost);
    aggregates.push_back(first != nowhere ? coarse.place_of(first) / vectors : nowhere);
    for (Index n = 1; n < vectors && first != nowhere; ++n) coarse.place_of(first + n);
    values.insert(values.end(), ghost + 1, ghost + width);
  }
  transfer.aggregates = Buffer<Index>(executor, aggregates);
  transfer.tentative_values = Buffer<double>(executor, values);
}

/// Finds the patterns between nodes if the level has blocks, and else between rows.
class SmoothedPatterns {
 public:
  SmoothedPatterns(Executor& executor, const FineLevel& level, const Aggregates& aggregates, Transfer& transfer)
      : executor_(executor),
        level_(level),
        aggregates_(aggregates),
        transfer_(transfer),
        graph_(level.blocks != nullptr ? level.blocks->nodes.view() : level.a),
        tentative_(level.blocks != nullptr ? Tentative{transfer.aggregates.data(), 1, 1, nullptr, graph_.rows}
                                           : transfer.tentative()) {}

  /// Returns false if so many steps would fill the coarse level, as they do on graphs where all nodes are
  /// close.
  bool find(Reach reach, int steps, ColumnPlaces places) {
    const RowShare* share = level_.share;
    const Count most = steps == 0 ? max_kernel_cells << 16U : most_entries();
    transfer_.steps = steps;
    transfer_.narrower.clear();
    transfer_.p = list_reach(steps == 0 ? Reach::own_aggregate : reach, places.width());
    for (int step = 1; step < steps; ++step) {
      if (share != nullptr) append_ghost_rows(*share, transfer_.p, places);
      std::optional<DeviceCsr> wider =
          within(2 * most, share,
                 try_product_pattern(executor_, list_links(reach).view(), transfer_.p.view(), 2 * most));
      if (!wider) return false;
      if (reach == Reach::strong_couplings) transfer_.narrower.push_back(std::move(transfer_.p));
      transfer_.p = std::move(*wider);
    }
    if (share != nullptr) transfer_.ghosts_of_p = append_ghost_rows(*share, transfer_.p, places);
    if (!find_product_patterns(executor_, transfer_, graph_, Count{aggregates_.count} * tentative_.vectors,
                               most, share, places))
      return false;
    if (level_.blocks != nullptr) expand();
    return true;
  }

 private:
  /// The coarse level may have so many entries, in the units of the graph.
  Count most_entries() const {
    const Count growth = (transfer_.vectors + transfer_.block - 1) / transfer_.block;
    const Count most = 3 * growth * std::max<Count>(on_all_ranks(level_.share, level_.a.nonzeros), 10'000) / 2;
    return level_.blocks != nullptr ? most / transfer_.vectors / transfer_.vectors : most;
  }

  DeviceCsr list_reach(Reach reach, Index columns) const {
    const Index width = level_.blocks != nullptr ? aggregates_.count : columns;
    return make_pattern(executor_, graph_.rows, width, [&](Index* offsets, Index* listed) {
      run_now(executor_, graph_.rows,
              ListProlongator{{graph_, aggregates_.couplings.data(), tentative_, reach, offsets, listed},
                              lanes_for_set_up(executor_, graph_)});
    });
  }

  DeviceCsr list_links(Reach reach) const {
    return make_pattern(executor_, graph_.rows, graph_.width, [&](Index* offsets, Index* listed) {
      run_now(executor_, graph_.rows,
              ListLinks{{graph_, aggregates_.couplings.data(), tentative_, reach, offsets, listed}});
    });
  }

  void expand() const {
    Transfer& t = transfer_;
    const Transfer::Blocks& blocks =
        t.blocks.emplace(Transfer::Blocks{{std::move(t.p), t.block, t.vectors},
                                          {std::move(t.r), t.vectors, t.block},
                                          {std::move(t.ap), t.block, t.vectors},
                                          {std::move(t.coarse), t.vectors, t.vectors}});
    require_countable(blocks.ap.nonzeros());
    t.p = expanded(executor_, blocks.p);
    t.r = expanded(executor_, blocks.r);
    t.coarse = expanded(executor_, blocks.coarse);
  }

  Executor& executor_;
  const FineLevel& level_;
  const Aggregates& aggregates_;
  Transfer& transfer_;
  PatternView graph_;
  Tentative tentative_;
};

Aggregates group_nodes(Executor& executor, const FineLevel& level, const NearNullSpace& near_null,
                       const TransferRecipe& recipe) {
  if (level.blocks != nullptr) return aggregate_blocks(executor, level, recipe);
  if (near_null.is_mode) return aggregate_along(executor, level, near_null.values, recipe);
  return aggregate(executor, {level.a, near_null.block, level.inverse_roots.data, level.share}, recipe);
}

}  // namespace

bool find_product_patterns(Executor& executor, Transfer& transfer, const PatternView& a, Count coarse_rows,
                           Count most, const RowShare* share, ColumnPlaces& places) {
  const auto multiply = [&](SplitProduct& product, const PatternView& left, Index& longest,
                            const DeviceCsr& right, Count limit) {
    const bool has_blocks = share == nullptr && (transfer.block > 1 || transfer.vectors > 1);
    longest = has_blocks ? 0 : find_longest_row(executor, left);
    return within(limit, share, product.try_plan(executor, left, longest, right.view(), limit));
  };
  std::optional<DeviceCsr> ap = multiply(transfer.to_ap, a, transfer.longest_of_a, transfer.p, 8 * most / 3);
  if (!ap) return false;
  if (share != nullptr) transfer.ghosts_of_ap = append_ghost_rows(*share, *ap, places);
  transfer.r = transposed_pattern(executor, transfer.p.view());
  transfer.r.rows = coarse_rows;
  sort_rows(executor, transfer.r);
  std::optional<DeviceCsr> coarse =
      multiply(transfer.to_coarse, transfer.r.view(), transfer.longest_of_r, *ap, most);
  if (!coarse) return false;
  transfer.ap = std::move(*ap);
  transfer.coarse = std::move(*coarse);
  if (share != nullptr)
    transfer.coarse_share = std::make_unique<RowShare>(
        *share->network, starts_of(share->network->communicator(), transfer.r.rows), places.ghosts());
  return true;
}

std::optional<Transfer> plan_transfer(Executor& executor, const FineLevel& level, NearNullSpace& near_null,
                                      const TransferRecipe& recipe) {
  if (recipe.is_classical) {
    if (std::optional<Transfer> transfer = plan_classical_transfer(executor, level, recipe)) return transfer;
  }
  const RowShare* share = level.share;
  Aggregates aggregates = group_nodes(executor, level, near_null, recipe);
  const Count own_coarse_rows = Count{aggregates.count} * near_null.vectors;
  if (!is_worth_a_level(on_all_ranks(share, own_coarse_rows), on_all_ranks(share, level.a.rows)))
    return std::nullopt;

  // Weak couplings can be left out only where a row's sum makes up for them.
  const bool follows_strength = near_null.is_one_constant() || (near_null.is_mode && !recipe.ignores_signs);
  Transfer transfer{std::move(aggregates.of_node), near_null.block, near_null.vectors, level.a.rows};
  transfer.damping = recipe.damping;
  fit_near_null(executor, transfer, aggregates.count, near_null, level.inverse_roots);
  ColumnPlaces columns = coarse_places(share, own_coarse_rows);
  if (share != nullptr) fetch_tentative(*share, transfer, columns);

  SmoothedPatterns patterns(executor, level, aggregates, transfer);
  for (int steps = recipe.steps; steps >= 0; --steps) {
    if (patterns.find(follows_strength ? Reach::strong_couplings : Reach::all_couplings, steps, columns))
      return transfer;
  }
  return std::nullopt;
}

}  // namespace graphsolve
