#pragma once

#include <unordered_map>

#include "graphs/core/scratch.hpp"
#include "graphs/ranks/route.hpp"
#include "solver/linalg/numbering.hpp"

namespace graphsolve {

/// One rank's part of vectors that several ranks share. Besides its own entries it has *ghosts*, which take
/// copies of other ranks' entries. Only the halo gives them a meaning, and other kernels leave them alone.
struct Share {
  Network* network = nullptr;
  Count global_size = 0;
  /// What the selections refer to.
  Extent extent{};
  Selection own{};
  /// The own entries that have no ghost for a neighbour, and the others.
  Selection interior{}, rim{};
  /// Fills the ghosts that are neighbours of own entries.
  Route halo{};
  Selection ghosts{};
  Numbering numbering{};
  /// The selections and the numbering point into these.
  Buffer<Index> listed{};
  Buffer<Count> numbers{};
  /// A solve keeps its first work vectors here. Between solves, each stage of a refresh or of sampling may use
  /// it all.
  Scratch scratch{};
};

/// A matrix's rows on one rank: consecutive ones, and after them ghosts in any order.
struct RowShare : Share {
  /// Each rank's first row, and then the number of all.
  std::vector<Count> starts{};
  std::vector<Count> ghost_numbers{};
  /// The halo's lists stay on the host for set-up.
  RouteLists lists{};

  /// It is collective.
  RowShare(Network& ranks, std::vector<Count> first_rows, std::vector<Count> others);

  Count first() const { return starts[network->rank()]; }
  Index rows() const { return static_cast<Index>(extent.cells()); }
  Index width() const { return rows() + static_cast<Index>(ghost_numbers.size()); }
  Count number_of(Index entry) const {
    return entry < rows() ? first() + entry : ghost_numbers[entry - rows()];
  }
};

/// It is collective, and returns the `starts` of a RowShare.
std::vector<Count> starts_of(Communicator& ranks, Count own_rows);
inline int owner_of(std::span<const Count> starts, Count number) {
  return static_cast<int>(std::ranges::upper_bound(starts, number) - starts.begin()) - 1;
}
/// It is collective. The route brings the entries with these numbers to places that follow each other.
RouteLists lists_to_fetch(Communicator& ranks, std::span<const Count> starts, std::span<const Count> numbers,
                          Index first_place = 0);

/// Gives the columns of a whole matrix their places on one rank, and makes ghosts of the others' as they come.
class ColumnPlaces {
 public:
  ColumnPlaces(Count first_row, Count rows) : first_(first_row), rows_(rows) {}

  /// It throws InputError if 32 bits cannot count the places.
  Index place_of(Count number);
  Count number_of(Index place) const { return place < rows_ ? first_ + place : ghosts_[place - rows_]; }
  Index width() const { return static_cast<Index>(rows_ + std::ssize(ghosts_)); }
  const std::vector<Count>& ghosts() const { return ghosts_; }

 private:
  Count first_, rows_;
  std::vector<Count> ghosts_;
  std::unordered_map<Count, Index> places_;
};

}  // namespace graphsolve
