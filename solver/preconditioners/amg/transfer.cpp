#include "solver/preconditioners/amg/transfer.hpp"

#include "solver/preconditioners/amg/aggregation.hpp"

namespace graphsolve {
namespace {

/// Fills T's values, and returns the coarse level's vectors.
Buffer<double> fit_near_null(Executor& executor, Transfer& transfer, Index aggregate_count,
                             const Buffer<double>& given, View<const double> inverse_roots) {
  const Count vectors = transfer.vectors;
  transfer.tentative_values = Buffer<double>(executor, inverse_roots.size * vectors);
  const DeviceCsr members = members_of(executor, transfer.aggregates.view(), aggregate_count);
  Buffer<double> coarse(executor, aggregate_count * vectors * vectors);
  run_now(executor, inverse_roots.size, LoadNearNull{transfer.tentative(), given.view(), inverse_roots});
  run_now(executor, aggregate_count,
          OrthonormaliseAggregates{transfer.tentative(), members.view(), coarse.data()});
  return coarse;
}

/// False if smoothing P would fill the coarse level, as it does on graphs where all nodes are close.
bool find_patterns(Executor& executor, Transfer& transfer, const PatternView& a, const Aggregates& aggregates,
                   Reach reach) {
  const Count growth = (transfer.vectors + transfer.block - 1) / transfer.block;
  const Count most =
      reach == Reach::own_aggregate ? max_kernel_cells : growth * std::max<Count>(a.nonzeros, 10'000);
  transfer.p =
      make_pattern(executor, a.rows, aggregates.count * transfer.vectors, [&](Index* offsets, Index* columns) {
        run_now(executor, a.rows,
                ListProlongator{a, aggregates.couplings.data(), transfer.tentative(), reach, offsets, columns});
      });
  std::optional<DeviceCsr> ap = try_product_pattern(executor, a, transfer.p.view(), 4 * most);
  if (!ap) return false;
  transfer.r = transposed_pattern(executor, transfer.p.view());
  sort_rows(executor, transfer.r);
  std::optional<DeviceCsr> coarse = try_product_pattern(executor, transfer.r.view(), ap->view(), 3 * most / 2);
  if (!coarse) return false;
  transfer.ap = std::move(*ap);
  transfer.coarse = std::move(*coarse);
  return true;
}

}  // namespace

std::optional<Transfer> plan_transfer(Executor& executor, const CsrView<double>& a, View<double> inverse_roots,
                                      NearNullSpace& near_null) {
  constexpr double least_shrinkage = 0.8;
  Aggregates aggregates = aggregate(executor, a, near_null.block, inverse_roots.data);
  if (aggregates.count == 0 ||
      static_cast<double>(aggregates.count) * near_null.vectors > least_shrinkage * a.rows)
    return std::nullopt;

  Transfer transfer{std::move(aggregates.of_node), near_null.block, near_null.vectors};
  const bool constants = near_null.block == 1 && near_null.values.size() == 0;
  if (!constants)
    near_null.values = fit_near_null(executor, transfer, aggregates.count, near_null.values, inverse_roots);
  near_null.block = near_null.vectors;

  // Weak couplings can be left out only where a row's sum makes up for them.
  if (find_patterns(executor, transfer, a, aggregates,
                    constants ? Reach::strong_couplings : Reach::all_couplings)) {
    // Above the textbook 4/3, because D overestimates the largest eigenvalue on most matrices.
    transfer.damping = 1.6;
  } else if (!find_patterns(executor, transfer, a, aggregates, Reach::own_aggregate)) {
    return std::nullopt;
  }
  return transfer;
}

}  // namespace graphsolve
