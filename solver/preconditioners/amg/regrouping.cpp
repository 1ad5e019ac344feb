#include "solver/preconditioners/amg/regrouping.hpp"

#include <numeric>

#include "solver/preconditioners/amg/shared_rows.hpp"

namespace graphsolve {
namespace {

/// How a cluster has reached a row. The rows of its new rank come in this order, so neighbours stay near.
struct Membership {
  Count rank = nowhere;
  Count seed = 0, distance = 0;
  /// The old number.
  Count row = 0;

  auto operator<=>(const Membership&) const = default;
};

struct HostRows {
  const RowShare& share;
  std::vector<Index> offsets, columns;

  Communicator& ranks() const { return share.network->communicator(); }
  std::span<const Index> columns_of(Index row) const {
    return {columns.begin() + offsets[row], columns.begin() + offsets[row + 1]};
  }

  /// The count is over all ranks.
  template <class RankOf>
  Count entries_between_ranks(const RankOf& rank_of) const {
    Count count = 0;
    for (Index row = 0; row < share.rows(); ++row)
      count += std::ranges::count_if(columns_of(row), [&](Index at) { return rank_of(at) != rank_of(row); });
    return ranks().total(count);
  }
};

/// A breadth-first search from all seeds at once. Rows that none reaches stay where they are.
std::vector<Membership> grow_clusters(const HostRows& rows, Index block) {
  // Large clusters have few borders, and many even out the ranks' loads.
  constexpr Count nodes_a_seed = 8192;
  constexpr Count fewest_seeds = 2;
  const RowShare& share = rows.share;
  const Count nodes = share.rows() / block;
  const Count seeds = std::min(nodes, std::max(fewest_seeds, nodes / nodes_a_seed));
  std::vector<Membership> members(share.rows());
  std::vector<Index> reached;
  const auto offer = [&](Membership offered) {
    const auto first = static_cast<Index>(offered.row - share.first()) / block * block;
    if (members[first].rank != nowhere) return;
    for (Index row = first; row < first + block; ++row) {
      offered.row = share.number_of(row);
      members[row] = offered;
      reached.push_back(row);
    }
  };
  for (Count seed = 0; seed < seeds; ++seed)
    offer({rows.ranks().rank(), seed, 0, share.first() + nodes * (2 * seed + 1) / (2 * seeds) * block});
  while (rows.ranks().any(!reached.empty())) {
    std::vector<std::vector<Membership>> offers(rows.ranks().count());
    for (const Index row : std::exchange(reached, {})) {
      const Membership& from = members[row];
      for (const Index column : rows.columns_of(row)) {
        const Count number = share.number_of(column);
        offers[owner_of(share.starts, number)].push_back({from.rank, from.seed, from.distance + 1, number});
      }
    }
    for (const std::vector<Membership>& list : rows.ranks().deliver(std::move(offers)))
      std::ranges::for_each(list, offer);
  }
  for (Index row = 0; row < share.rows(); ++row) {
    if (members[row].rank == nowhere) members[row] = {rows.ranks().rank(), seeds, 0, share.number_of(row)};
  }
  return members;
}

Regrouping number_anew(const RowShare& share, const std::vector<Membership>& members) {
  Communicator& ranks = share.network->communicator();
  std::vector<std::vector<Membership>> leaving(ranks.count());
  for (const Membership& member : members) leaving[member.rank].push_back(member);
  std::vector<Membership> arrived;
  for (const std::vector<Membership>& list : ranks.deliver(std::move(leaving)))
    arrived.insert(arrived.end(), list.begin(), list.end());
  std::ranges::sort(arrived);

  struct Renaming {
    Count from, to;
  };
  Regrouping regrouping{starts_of(ranks, std::ssize(arrived)), {}, std::vector<Count>(share.rows())};
  std::vector<std::vector<Renaming>> answers(ranks.count());
  for (Count number = regrouping.starts[ranks.rank()]; const Membership& member : arrived) {
    regrouping.old_numbers.push_back(member.row);
    answers[owner_of(share.starts, member.row)].push_back({member.row, number++});
  }
  std::vector<Count>& numbers = regrouping.new_numbers;
  for (const std::vector<Renaming>& list : ranks.deliver(std::move(answers))) {
    for (const Renaming& renaming : list) numbers[renaming.from - share.first()] = renaming.to;
  }
  const std::vector<double> of_ghosts = fetch_for_ghosts(share, 1, [&](Index row, std::vector<double>& list) {
    list.push_back(static_cast<double>(numbers[row]));
  });
  for (const double number : of_ghosts) numbers.push_back(static_cast<Count>(number));
  return regrouping;
}

}  // namespace

std::optional<Regrouping> regroup(const RowShare& share, const PatternView& own, Index block) {
  Executor& executor = share.network->executor();
  Communicator& ranks = share.network->communicator();
  // Rows that hang together have few ghosts, and are not even read.
  if (4 * ranks.total(std::ssize(share.ghost_numbers)) < share.global_size) return std::nullopt;
  const HostRows rows{share, to_host(executor, View<const Index>{own.offsets, Count{own.rows} + 1}),
                      to_host(executor, View<const Index>{own.columns, own.nonzeros})};
  const Count scattered = rows.entries_between_ranks([&](Index place) { return place < share.rows(); });
  if (4 * scattered < ranks.total(own.nonzeros)) return std::nullopt;

  Regrouping regrouping = number_anew(share, grow_clusters(rows, block));
  // A cluster that holds a dense row reaches all the others at once.
  const Count most_rows = std::min(max_kernel_cells, 4 * share.global_size / ranks.count());
  if (ranks.any(std::ssize(regrouping.old_numbers) > most_rows)) return std::nullopt;
  const Count left = rows.entries_between_ranks(
      [&](Index place) { return owner_of(regrouping.starts, regrouping.new_numbers[place]); });
  if (2 * left > scattered) return std::nullopt;
  return regrouping;
}

}  // namespace graphsolve
