#pragma once

#include "graphs/core/divisor.hpp"
#include "graphs/core/selection.hpp"
#include "graphs/core/view.hpp"

namespace graphsolve {

/// Where an array that holds only a box of a lattice has the box's entries.
struct BoxPlaces {
  bool is_whole = true;
  Divisor row{}, plane{};
  /// How many entries are left out before the box, in each row, and in each plane besides.
  Index before = 0, in_a_row = 0, in_a_plane = 0;

  static BoxPlaces of(const Selection& box, const Extent& whole) {
    const Extent& counts = box.counts;
    return {counts == whole,
            Divisor::of(whole[0]),
            Divisor::of(whole[0] * whole[1]),
            static_cast<Index>(box.first[0] + counts[0] * (box.first[1] + counts[1] * box.first[2])),
            static_cast<Index>(whole[0] - counts[0]),
            static_cast<Index>(counts[0] * (whole[1] - counts[1]))};
  }
  GS_HD Index operator()(Index i) const {
    return is_whole ? i : i - in_a_row * row.quotient(i) - in_a_plane * plane.quotient(i) - before;
  }
  bool operator==(const BoxPlaces&) const = default;
};

/// A vector that is indexed as a layout's are, but may store only a box of its entries. So a rank's kernels can
/// use a caller's array, which has no ghosts, where it is.
template <class T>
struct BoxView {
  T* data = nullptr;
  /// The size of the whole vector, not of the box.
  Count size = 0;
  BoxPlaces places{};

  BoxView() = default;
  BoxView(T* dense, const Selection& box, const Extent& whole)
      : data(dense), size(whole.cells()), places(BoxPlaces::of(box, whole)) {}
  template <class U>
  BoxView(const View<U>& whole) : data(whole.data), size(whole.size) {}
  /// Adds const, as a pointer does.
  template <class U>
  BoxView(const BoxView<U>& other) : data(other.data), size(other.size), places(other.places) {}

  /// The entry must lie in the box.
  GS_HD T& operator[](Index i) const { return data[places(i)]; }
  /// The view must store every entry.
  GS_HD View<T> whole() const { return {data, size}; }
  bool operator==(const BoxView&) const = default;
};

}  // namespace graphsolve
