#include "solver/preconditioners/schur/saddle_blocks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "solver/preconditioners/schur/crossings.hpp"
#include "solver/preconditioners/schur/two_sided_sets.hpp"
#include "solver/preconditioners/votes.hpp"

namespace graphsolve {
namespace {

SparseMatrix sorted_on_host(const CsrOperator& a) {
  const SparseMatrix given = a.download();
  std::vector<MatrixEntry> entries;
  entries.reserve(given.nonzeros());
  for (Index row = 0; row < given.rows; ++row) {
    for (Index n = given.offsets[row]; n < given.offsets[row + 1]; ++n)
      entries.push_back({row, given.columns[n], given.values[n]});
  }
  return matrix_from_entries(given.rows, given.rows, entries);
}

/// In each set, the second block takes the side with more zeros on the diagonal, or else with fewer rows, or
/// else with fewer entries. A dense row's zero does not count, since it may constrain the constraints, as that
/// of a mean pressure does.
std::vector<bool> choose_sides(const TwoSidedSets& sets, const std::vector<double>& diagonal,
                               const PatternView& a) {
  // These say by how much the side across from the root leads on each of the three counts.
  using Leads = std::array<Index, 3>;
  std::vector<Leads> leads(a.rows);
  for (Index row = 0; row < a.rows; ++row) {
    const auto [root, is_across] = sets.place_of(row);
    const Index side = is_across ? 1 : -1;
    if (diagonal[row] == 0 && !a.is_dense(row)) leads[root][0] += side;
    leads[root][1] -= side;
    leads[root][2] -= side * (a.end(row) - a.begin(row));
  }
  std::vector<bool> is_second(a.rows);
  for (Index row = 0; row < a.rows; ++row) {
    const auto [root, is_across] = sets.place_of(row);
    is_second[row] = is_across == (leads[root] > Leads{});
  }
  return is_second;
}

/// A central flow or a short wave also splits a lattice, but into two halves, or with many conflicts.
bool split_is_uneven_and_clean(const std::vector<Crossing>& crossings, Count conflicts,
                               const TwoSidedSets& sets, Index rows, Count second_rows) {
  Count split_rows = rows;
  // A flow is fast only in a part of the domain.
  if (2 * std::ranges::count(crossings, true, &Crossing::could_be_flow) > std::ssize(crossings)) {
    for (Index row = 0; row < rows; ++row) split_rows -= sets.is_alone(row) ? 1 : 0;
  }
  return 20 * conflicts <= std::ssize(crossings) && 20 * second_rows <= 9 * split_rows;
}

/// A row without crossings joins the second block if its links lead only there. A stabilised pressure in a
/// corner is such a row, since all velocities around it are given.
void place_rows_without_crossings(const Links& links, const TwoSidedSets& sets, std::vector<bool>& is_second) {
  const Index rows = links.a.rows;
  std::vector<bool> is_placed(rows);
  for (Index row = 0; row < rows; ++row) is_placed[row] = is_second[row] || !sets.is_alone(row);
  const auto is_open = [&](Index row) { return !is_placed[row]; };
  for (const bool block : {false, true}) {
    std::vector<Index> reached;
    for (Index row = 0; row < rows; ++row) {
      if (is_placed[row] && is_second[row] == block) reached.push_back(row);
    }
    while (!reached.empty()) {
      const Index row = reached.back();
      reached.pop_back();
      links.for_each(row, is_open, [&](Index other, const TwoWayLink& link) {
        if (!link.is_significant()) return;
        is_placed[other] = true;
        is_second[other] = block;
        reached.push_back(other);
      });
    }
  }
}

/// The first block's unknowns in a constraint, or none if the constraint's own diagonal outweighs its link.
std::vector<Index> rigidly_bound_unknowns(const CsrView<double>& a, const std::vector<bool>& is_second,
                                          Index i) {
  const auto size_at = [&](Index n) { return is_second[a.columns[n]] ? 0 : std::fabs(a.values[n]); };
  Index largest = a.begin(i);
  if (largest == a.end(i)) return {};
  for (Index n = a.begin(i); n < a.end(i); ++n) largest = size_at(n) > size_at(largest) ? n : largest;
  const Index j = a.columns[largest];
  const TwoWayLink link = TwoWayLink::of(a.values[largest], a.at(j, i), a.at(i, i), a.at(j, j));
  const bool is_rigid = std::fabs(link.ratio) > 1;
  if (!is_rigid) return {};
  std::vector<Index> unknowns;
  for (Index n = a.begin(i); n < a.end(i); ++n) {
    // Assembly leaves rounding errors where entries cancel.
    if (size_at(n) > 1e-12 * size_at(largest)) unknowns.push_back(a.columns[n]);
  }
  return unknowns;
}

}  // namespace

bool may_be_saddle_point(const MatrixTraits& traits) {
  return traits.has_zero_diagonal() || traits.diagonal_has_both_signs != 0 || traits.largest_scaled_entry > 3;
}

bool has_skew_blocks(const CsrOperator& a, const MatrixTraits& traits) {
  if (traits.symmetric_among_free_rows) return false;
  const SampleKernel sample = sample_of(a, 1024);
  // Under a flow only the constraints show it, and quadratic elements in 3D have one in 25 rows.
  return count_votes(a, sample.samples, CountSkewDifferences{sample, {}})(CountSkewDifferences::skew) > 0.01;
}

std::vector<bool> find_second_block(const CsrOperator& a) {
  const SparseMatrix sorted = sorted_on_host(a);
  const CsrView<double> view = sorted.view();
  const Links links(view);
  const std::vector<double>& diagonal = links.diagonal;
  const std::vector<Crossing> crossings = crossings_of(links);
  TwoSidedSets sets(view.rows);
  const Count conflicts = std::ranges::count_if(
      crossings, [&](const Crossing& link) { return !sets.separate(link.row, link.other); });

  PatternView sparse_rows = view;
  sparse_rows.longest = a.sparse_rows().longest;
  std::vector<bool> is_second = choose_sides(sets, diagonal, sparse_rows);
  Count zeros = 0;
  Count stray_zeros = 0;
  for (Index row = 0; row < view.rows; ++row) {
    if (diagonal[row] != 0) continue;
    // An empty row constrains nothing.
    if (view.off_diagonal_sum(row) == 0) {
      is_second[row] = false;
      continue;
    }
    ++zeros;
    stray_zeros += !is_second[row] || sets.is_alone(row) ? 1 : 0;
    is_second[row] = true;
  }
  const Count second_rows = std::ranges::count(is_second, true);
  const bool is_plausible = 2 * zeros > second_rows
                                ? 20 * stray_zeros <= zeros && 2 * second_rows <= view.rows
                                : split_is_uneven_and_clean(crossings, conflicts, sets, view.rows, second_rows);
  if (second_rows == 0 || !is_plausible) return {};
  place_rows_without_crossings(links, sets, is_second);
  return is_second;
}

std::vector<bool> prescribed_unknowns(const CsrView<double>& on_host, const std::vector<bool>& is_second) {
  std::vector<bool> is_alone(on_host.rows);
  std::vector<bool> is_bound(on_host.rows);
  Count constraints = 0;
  for (Index row = 0; row < on_host.rows; ++row) {
    if (!is_second[row]) continue;
    const std::vector<Index> unknowns = rigidly_bound_unknowns(on_host, is_second, row);
    for (const Index unknown : unknowns) is_bound[unknown] = true;
    if (unknowns.size() == 1) is_alone[unknowns.front()] = true;
    constraints += unknowns.empty() ? 0 : 1;
  }
  return std::ranges::count(is_bound, true) <= constraints ? is_bound : is_alone;
}

std::vector<bool> given_second_block(const std::vector<double>& blocks, Count rows) {
  if (std::ssize(blocks) != rows)
    throw InputError(
        fmt::format("schur's blocks has {} values, but the matrix has {} rows", blocks.size(), rows));
  const auto stray = std::ranges::find_if(blocks, [](double block) { return block != 0 && block != 1; });
  if (stray != blocks.end()) {
    throw InputError(
        fmt::format("schur's blocks has {} for row {}, counting from 1; it must be 1 in the second "
                    "block and 0 in the first",
                    *stray, stray - blocks.begin() + 1));
  }
  if (std::ranges::count(blocks, blocks.front()) == rows)
    throw InputError("schur's blocks puts every row into one block; it needs two");
  return {blocks.begin(), blocks.end()};
}

}  // namespace graphsolve
