#pragma once

#include "graphs/core/growing_arrays.hpp"
#include "solver/linalg/box_view.hpp"
#include "solver/linalg/lattice.hpp"
#include "solver/linalg/region_view.hpp"
#include "solver/linalg/share.hpp"
#include "solver/linalg/singularity.hpp"
#include "solver/linalg/weights.hpp"

namespace graphsolve {

class SealedRegions;

/// The size of x − y.
struct Difference {
  double root_mean_square = 0;
  double largest = 0;
};

/// The vectors that an operator acts on: their entries and neighbours, their inner product, their null space
/// and where they are stored. Every kernel over such vectors is recorded through here, as one of three kinds.
struct Layout {
  Count size = 0;
  AnyWeights weights = EqualWeights{static_cast<double>(size)};
  /// It is set if vectors grow in place with a mesh.
  GrowingArrays* arrays = nullptr;
  /// The neighbours on a grid. Any other vector is one row.
  Lattice lattice{size, {}};
  Singularity singularity{};
  /// It is set if the null space is found region by region, whenever `singularity` does not hold.
  const SealedRegions* regions = nullptr;
  /// Whether a caller's vectors may hold anything, even NaN, in the entries of weight zero.
  bool has_gaps = false;
  /// What a solution has in those entries. Null stands for zero.
  const double* gap_values = nullptr;
  /// It is set if several ranks share the vectors. `size` and `lattice` then count this rank's ghosts too.
  const Share* share = nullptr;

  Count global_size() const { return share != nullptr ? share->global_size : size; }
  Network* network() const { return share != nullptr ? share->network : nullptr; }
  Numbering numbering() const { return share != nullptr ? share->numbering : Numbering(); }
  Scratch scratch() const { return share != nullptr ? share->scratch : Scratch(); }
  /// The entries that a caller's arrays hold, as a box of the lattice.
  Selection own_box() const;

  double total_weight() const;
  RegionView region_view() const;
  RuntimeWeights runtime_weights() const { return RuntimeWeights::of(weights); }
  /// Sizes a vector, keeping its memory where possible.
  void fit(Executor& executor, Buffer<double>& vector) const;

  /// Records a kernel that works on each entry by itself.
  template <class K>
    requires(!Reduction<K>)
  void run(Recorder& rec, const K& kernel) const {
    rec.run(extent_for<K>(), kernel, own());
  }
  /// Records a kernel that sums over all entries.
  template <Reduction K>
  void reduce(Recorder& rec, const K& kernel) const {
    rec.sum_over(network(), extent_for<K>(), kernel, own());
  }
  /// Runs a reduction of the StoresTotal kind at once, and returns its total.
  template <class K>
  auto measure(Executor& executor, const K& kernel) const {
    return HostReduction<typename K::Accumulator>(executor)(extent_for<K>(), kernel, network(), own());
  }

  /// Records a kernel that reads the neighbours of its entries, and may sum too. The ghosts that it reads must
  /// be filled already.
  template <class K>
  void read_neighbours(Recorder& rec, const K& kernel) const {
    record_over(rec, kernel, own());
  }

  /// This one fills the ghosts of `values` while the interior is under way. `after` follows their arrival.
  template <class K, class T>
  void read_neighbours(Recorder& rec, const K& kernel, const T* values,
                       const std::function<void()>& after = {}) const {
    const bool overlaps = share != nullptr && share->network->overlaps();
    const auto interior = [&] {
      rec.run(share->extent, kernel, share->interior);
      if constexpr (Reduction<K>) rec.keep_as_part();
    };
    if (share != nullptr) {
      // Shared vectors are never a caller's, and their ghosts are not part of their value.
      share->halo.record(rec, values, const_cast<T*>(values),
                         overlaps ? std::function<void()>(interior) : nullptr);
      if (after) after();
    }
    record_over(rec, kernel, overlaps ? share->rim : own());
  }

  void dot(Recorder& rec, View<const double> x, View<const double> y, double* result) const;
  /// A second pass with `refine` removes the first one's rounding error, so that a constant vector minus its
  /// mean is exactly zero.
  void measure_mean(Recorder& rec, const BoxView<const double>& x, double* mean, bool refine = false) const;
  /// Leaves the mean that it took out in `*mean`.
  void remove_mean(Recorder& rec, View<double> x, double* mean) const;
  /// Both record nothing unless there are gaps.
  void clear_gaps(Recorder& rec, View<double> x) const;
  void fill_gaps(Recorder& rec, View<double> solution) const;
  Difference difference(Executor& executor, View<const double> x, View<const double> y) const;

 private:
  Selection own() const { return share != nullptr ? share->own : Selection(); }

  template <class K>
  void record_over(Recorder& rec, const K& kernel, const Selection& cells) const {
    if constexpr (Reduction<K>) {
      rec.sum_over(network(), extent_for<K>(), kernel, cells);
    } else {
      rec.run(extent_for<K>(), kernel, cells);
    }
  }

  template <class K>
  Extent extent_for() const {
    if (share != nullptr) return share->extent;
    return detail::dimensions_of<K>() > 1 ? lattice.extent() : Extent(size);
  }
};

}  // namespace graphsolve
