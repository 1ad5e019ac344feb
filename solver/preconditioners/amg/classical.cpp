#include "solver/preconditioners/amg/classical.hpp"

#include "solver/linalg/pattern_kernels.hpp"
#include "solver/preconditioners/amg/aggregation.hpp"
#include "solver/preconditioners/amg/classical_kernels.hpp"
#include "solver/preconditioners/amg/shared_rows.hpp"

namespace graphsolve {
namespace {

/// Returns how many rows are kept.
Count split_rows(Executor& executor, const SplittingKernel& splitting, const FineLevel& level) {
  constexpr Index rounds_per_look = 5;
  const Count rows = splitting.a.rows;
  const Count width = splitting.a.width;
  const RowShare* share = level.share;
  const auto fill_ghosts = [&](Recorder& rec, Index* values) {
    if (share != nullptr) share->halo.record(rec, values);
  };
  const Buffer<Index> scratch(executor, 2 * width + 1);
  const Buffer<Tally> undecided(executor, 1);
  const ContestKernel contest{splitting, scratch.data(), scratch.data() + width,
                              share != nullptr ? share->numbering : Numbering()};
  run_now(executor, [&](Recorder& rec) {
    rec.run(width, FillIndices{contest.dependants, 0});
    rec.run(rows, CountDependants{contest});
    rec.run(rows, OpenContest{contest, level.inverse_roots.data});
    fill_ghosts(rec, contest.dependants);
    fill_ghosts(rec, splitting.roles);
  });
  Index round = 0;
  do {
    run_now(executor, [&](Recorder& rec) {
      for (const Index last = round + rounds_per_look; round < last;) {
        rec.run(rows, CompareRanks{contest, ++round});
        rec.run(rows, DecideRoles{contest, {undecided.data()}, round});
        fill_ghosts(rec, splitting.roles);
      }
    });
  } while (on_all_ranks(share, undecided.download().front().value()) != 0);
  run_now(executor, rows, NumberKeptRows{splitting.roles, scratch.data(), true});
  const Count kept = counts_to_offsets(executor, {scratch.data(), rows + 1});
  run_now(executor, rows, NumberKeptRows{splitting.roles, scratch.data(), false});
  return kept;
}

/// The kept ghosts become the first ghosts of the coarse level.
void number_ghosts(const RowShare& share, Buffer<Index>& roles, ColumnPlaces& places) {
  std::vector<Index> own = roles.download();
  const std::vector<double> numbers = fetch_for_ghosts(share, 1, [&](Index row, std::vector<double>& list) {
    list.push_back(static_cast<double>(own[row] >= 0 ? places.number_of(own[row]) : own[row]));
  });
  std::ranges::transform(numbers, own.begin() + share.rows(), [&](double number) {
    return number >= 0 ? places.place_of(static_cast<Count>(number)) : static_cast<Index>(number);
  });
  roles.upload(own);
}

}  // namespace

std::optional<Transfer> plan_classical_transfer(Executor& executor, const FineLevel& level,
                                                const TransferRecipe& recipe) {
  const CsrView<double>& a = level.a;
  const RowShare* share = level.share;
  Transfer transfer{.aggregates = Buffer<Index>(executor, a.width), .own_rows = a.rows};
  transfer.is_classical = true;
  transfer.couplings = rate_couplings(executor, {a, 1, level.inverse_roots.data, share}, recipe);
  const SplittingKernel splitting{a, transfer.couplings.data(), transfer.aggregates.data()};
  const Count kept = split_rows(executor, splitting, level);
  if (!is_worth_a_level(on_all_ranks(share, kept), on_all_ranks(share, a.rows))) return std::nullopt;
  ColumnPlaces places = coarse_places(share, kept);
  if (share != nullptr) number_ghosts(*share, transfer.aggregates, places);

  const Buffer<std::array<Index, most_sources>> sources(executor, a.rows);
  run_now(executor, a.rows, ChooseSources{{splitting}, sources.data()});
  transfer.p = make_pattern(executor, a.rows, places.width(), [&](Index* offsets, Index* columns) {
    run_now(executor, a.rows, ListSources{sources.data(), offsets, columns});
  });
  if (share != nullptr) transfer.ghosts_of_p = append_ghost_rows(*share, transfer.p, places);
  const Count most = 2 * std::max<Count>(on_all_ranks(share, a.nonzeros), 10'000);
  if (!find_product_patterns(executor, transfer, a, kept, most, share, places)) return std::nullopt;
  return transfer;
}

}  // namespace graphsolve
