#include "solver/preconditioners/amg/classical.hpp"

#include "solver/linalg/pattern_kernels.hpp"
#include "solver/preconditioners/amg/aggregation.hpp"
#include "solver/preconditioners/amg/classical_kernels.hpp"

namespace graphsolve {
namespace {

/// Returns how many rows are kept.
Count split_rows(Executor& executor, const SplittingKernel& splitting, const double* inverse_roots) {
  constexpr Index rounds_per_look = 5;
  const Count rows = splitting.a.rows;
  const Buffer<Index> scratch(executor, 2 * rows + 1);
  const Buffer<Tally> undecided(executor, 1);
  const ContestKernel contest{splitting, scratch.data(), scratch.data() + rows};
  run_now(executor, [&](Recorder& rec) {
    rec.run(rows, FillIndices{contest.dependants, 0});
    rec.run(rows, CountDependants{contest});
    rec.run(rows, OpenContest{contest, inverse_roots});
  });
  Index round = 0;
  do {
    run_now(executor, [&](Recorder& rec) {
      for (const Index last = round + rounds_per_look; round < last;) {
        rec.run(rows, CompareRanks{contest, ++round});
        rec.run(rows, DecideRoles{contest, {undecided.data()}, round});
      }
    });
  } while (undecided.download().front().value() != 0);
  run_now(executor, rows, NumberKeptRows{splitting.roles, scratch.data(), true});
  const Count kept = counts_to_offsets(executor, {scratch.data(), rows + 1});
  run_now(executor, rows, NumberKeptRows{splitting.roles, scratch.data(), false});
  return kept;
}

}  // namespace

std::optional<Transfer> plan_classical_transfer(Executor& executor, const FineLevel& level,
                                                const TransferRecipe& recipe) {
  const CsrView<double>& a = level.a;
  Transfer transfer{.aggregates = Buffer<Index>(executor, a.rows), .own_rows = a.rows};
  transfer.couplings = rate_couplings(executor, {a, 1, level.inverse_roots.data}, recipe);
  const SplittingKernel splitting{a, transfer.couplings.data(), transfer.aggregates.data()};
  const Count kept = split_rows(executor, splitting, level.inverse_roots.data);
  if (!is_worth_a_level(kept, a.rows)) return std::nullopt;

  const Buffer<std::array<Index, most_sources>> sources(executor, a.rows);
  run_now(executor, a.rows, ChooseSources{{splitting}, sources.data()});
  transfer.p = make_pattern(executor, a.rows, static_cast<Index>(kept), [&](Index* offsets, Index* columns) {
    run_now(executor, a.rows, ListSources{sources.data(), offsets, columns});
  });
  ColumnPlaces places(0, kept);
  const Count most = 2 * std::max<Count>(a.nonzeros, 10'000);
  if (!find_product_patterns(executor, transfer, a, kept, most, nullptr, places)) return std::nullopt;
  return transfer;
}

}  // namespace graphsolve
