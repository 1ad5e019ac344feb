#pragma once

#include "graphs/core/accumulators.hpp"
#include "solver/linalg/csr_view.hpp"

// A matrix from a structured mesh has all its entries on a few diagonals. Stored by those it needs no indices,
// and neighbouring rows' values lie side by side.
namespace graphsolve {

/// The distinct values of column − row, in rising order.
struct DiagonalSet {
  /// This is enough for trilinear elements.
  static constexpr Index most = 27;
  std::array<Index, most> distances{};
  /// A count above `most` means that there are too many.
  Index count = 0;

  GS_HD void add(Index distance) {
    if (count > most || find_sorted(distances.data(), 0, count, distance) != nowhere) return;
    Index place = count++;
    if (place == most) return;
    for (; place > 0 && distances[place - 1] > distance; --place) distances[place] = distances[place - 1];
    distances[place] = distance;
  }
  GS_HD void merge(const DiagonalSet& other) {
    if (other.count > most) count = other.count;
    for (Index n = 0; count <= most && n < other.count; ++n) add(other.distances[n]);
  }
};

/// Each item takes every so many rows, as merging sets costs more than reading a row.
struct FindDiagonals : StoresTotal<DiagonalSet> {
  static constexpr const char* name = "find the diagonals";
  PatternView a;
  Index items;

  GS_HD void operator()(const Cell& item, DiagonalSet& found) const {
    for (Count row = item.index; row < a.rows && found.count <= DiagonalSet::most; row += items) {
      const auto i = static_cast<Index>(row);
      if (a.is_dense(i)) found.count = DiagonalSet::most + 1;
      const Index first = a.begin(i);
      const Index length = a.end(i) - first;
      for (Index n = 0; n < length; ++n) {
        // A full row has the set's own order.
        const Index distance = a.columns[first + n] - i;
        if (n >= std::min(found.count, Index{DiagonalSet::most}) || found.distances[n] != distance)
          found.add(distance);
      }
    }
  }
};

/// The values lie diagonal after diagonal, with zeros where a row has no entry.
struct DiagonalPattern {
  const Index* distances = nullptr;
  Index count = 0;
  Index rows = 0;

  GS_HD Count position(Index diagonal, Index row) const { return Count{diagonal} * rows + row; }

  /// One row of the product with a vector, summed from left to right.
  template <class T, class V>
  GS_HD V times(const T* values, Index row, const V* x) const {
    // All of a short row's loads should be in flight at once.
    if constexpr (std::is_same_v<V, float>) {
      if (count > 7) return count == 9 ? in_batches<9>(values, row, x) : in_batches<15>(values, row, x);
    }
    return in_batches<(is_pack<V> ? 4 : 7)>(values, row, x);
  }

  template <Index Batch, class T, class V>
  GS_HD V in_batches(const T* values, Index row, const V* x) const {
    V sum{};
    for (Index first = 0; first < count; first += Batch) {
      std::array<T, Batch> entry{};
      std::array<V, Batch> factor{};
      GS_UNROLL
      for (Index n = 0; n < Batch; ++n) {
        if (first + n >= count) continue;
        // The sum may wrap. Any column will do for the zeros beyond the matrix's edge.
        const auto column =
            static_cast<Index>(static_cast<unsigned>(row) + static_cast<unsigned>(distances[first + n]));
        entry[n] = values[position(first + n, row)];
        factor[n] = x[column >= 0 && column < rows ? column : row];
      }
      GS_UNROLL
      for (Index n = 0; n < Batch; ++n) sum = add_multiple(sum, entry[n], factor[n]);
    }
    return sum;
  }
};

/// to = from · diag(column_factors)
template <class T>
struct ScaleIntoDiagonals {
  static constexpr const char* name = "scale entries into diagonals";
  CsrView<double> from;
  const double* column_factors;
  DiagonalPattern diagonals;
  T* to;

  GS_HD void operator()(const Cell& cell) const {
    const Index row = cell.index;
    const Index end = from.end(row);
    Index next = from.begin(row);
    for (Index diagonal = 0; diagonal < diagonals.count; ++diagonal) {
      const bool is_here = next < end && from.columns[next] - row == diagonals.distances[diagonal];
      to[diagonals.position(diagonal, row)] = is_here ? scaled(next++) : 0;
    }
    // Only an unsorted row, or one with duplicates, has entries left.
    for (; next < end; ++next) {
      const Index diagonal = find_sorted(diagonals.distances, 0, diagonals.count, from.columns[next] - row);
      to[diagonals.position(diagonal, row)] += scaled(next);
    }
  }
  GS_HD T scaled(Index n) const { return static_cast<T>(from.values[n] * column_factors[from.columns[n]]); }
};

}  // namespace graphsolve
