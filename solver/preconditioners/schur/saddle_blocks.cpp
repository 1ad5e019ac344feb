#include "solver/preconditioners/schur/saddle_blocks.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace graphsolve {
namespace {

/// A link between rows that no definite matrix could have, so that they must lie in different blocks.
struct Crossing {
  /// |aᵢⱼ·aⱼᵢ / (aᵢᵢ·aⱼⱼ)|, which no scaling changes.
  double strength;
  Index row, other;
};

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

/// The strongest crossing comes first.
std::vector<Crossing> crossings_of(const CsrView<double>& a, const std::vector<double>& diagonal) {
  std::vector<Crossing> crossings;
  for (Index i = 0; i < a.rows; ++i) {
    for (Index n = a.begin(i); n < a.end(i) && a.columns[n] < i; ++n) {
      const Index j = a.columns[n];
      const Index mirror = a.find(j, i);
      if (mirror == nowhere || (diagonal[i] == 0 && diagonal[j] == 0)) continue;
      const double ratio = (a.values[n] / diagonal[i]) * (a.values[mirror] / diagonal[j]);
      const bool has_other_sign = (diagonal[i] < 0) != (diagonal[j] < 0) && ratio < 0;
      if (std::fabs(ratio) > 1 || has_other_sign) crossings.push_back({std::fabs(ratio), i, j});
    }
  }
  std::ranges::stable_sort(crossings, std::greater(), &Crossing::strength);
  return crossings;
}

/// Connected sets of rows, each with two sides.
class TwoSidedSets {
 public:
  struct Place {
    Index root;
    bool is_across;
  };

  explicit TwoSidedSets(Index rows) : above_(rows), sizes_(rows, 1) {
    for (Index row = 0; row < rows; ++row) above_[row] = {row, false};
  }

  Place place_of(Index row) const {
    Place place{row, false};
    while (above_[place.root].root != place.root)
      place = {above_[place.root].root, place.is_across != above_[place.root].is_across};
    return place;
  }
  Index size_of(Index root) const { return sizes_[root]; }

  /// Returns false if the two are on one side already.
  bool separate(Index row, Index other) {
    Place small = place_of(row);
    Place large = place_of(other);
    if (small.root == large.root) return small.is_across != large.is_across;
    if (sizes_[small.root] > sizes_[large.root]) std::swap(small, large);
    above_[small.root] = {large.root, small.is_across == large.is_across};
    sizes_[large.root] += sizes_[small.root];
    return true;
  }

 private:
  std::vector<Place> above_;
  std::vector<Index> sizes_;
};

/// In each set, the second block takes the side with more zeros on the diagonal, or else the smaller.
std::vector<bool> choose_sides(const TwoSidedSets& sets, const std::vector<double>& diagonal) {
  const auto rows = static_cast<Index>(diagonal.size());
  std::vector<Index> lead_in_zeros(rows);
  std::vector<Index> lead_in_rows(rows);
  for (Index row = 0; row < rows; ++row) {
    const auto [root, is_across] = sets.place_of(row);
    lead_in_rows[root] += is_across ? 1 : -1;
    if (diagonal[row] == 0) lead_in_zeros[root] += is_across ? 1 : -1;
  }
  std::vector<bool> is_second(rows);
  for (Index row = 0; row < rows; ++row) {
    const auto [root, is_across] = sets.place_of(row);
    is_second[row] = is_across == (lead_in_zeros[root] != 0 ? lead_in_zeros[root] > 0 : lead_in_rows[root] < 0);
  }
  return is_second;
}

}  // namespace

bool may_be_saddle_point(const MatrixTraits& traits) {
  return traits.has_zero_diagonal() || traits.diagonal_has_both_signs != 0 || traits.largest_scaled_entry > 3;
}

std::vector<bool> find_second_block(const CsrOperator& a) {
  const SparseMatrix sorted = sorted_on_host(a);
  const CsrView<double> view = sorted.view();
  std::vector<double> diagonal(view.rows);
  for (Index row = 0; row < view.rows; ++row) diagonal[row] = view.at(row, row);
  const std::vector<Crossing> crossings = crossings_of(view, diagonal);
  TwoSidedSets sets(view.rows);
  const Count conflicts = std::ranges::count_if(
      crossings, [&](const Crossing& link) { return !sets.separate(link.row, link.other); });

  std::vector<bool> is_second = choose_sides(sets, diagonal);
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
    stray_zeros += !is_second[row] || sets.size_of(sets.place_of(row).root) == 1 ? 1 : 0;
    is_second[row] = true;
  }
  const Count second_rows = std::ranges::count(is_second, true);
  // A central flow or a short wave also splits a lattice, but into two halves.
  const bool is_plausible = 2 * zeros > second_rows ? 20 * stray_zeros <= zeros && 2 * second_rows <= view.rows
                                                    : 20 * conflicts <= std::ssize(crossings) &&
                                                          20 * second_rows <= Count{9} * view.rows;
  return second_rows > 0 && is_plausible ? is_second : std::vector<bool>();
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
