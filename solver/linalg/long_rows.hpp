#pragma once

#include "solver/linalg/sparse_algebra.hpp"

// One group of lanes takes a row, so a few long rows hold up a whole product. Coarse levels have them where
// many rows lean on one.
namespace graphsolve {

/// It returns zero for a matrix with so many rows that none could hold the others up. It waits for the device.
Index find_longest_row(Executor& executor, const PatternView& a);

/// The lanes with which even the longest row takes only a few trips to memory, as far as a GPU has them to
/// spare.
inline int lanes_for_longest(Index longest, Index rows) {
  return std::min(lanes_each(24, longest), lanes_each(rows, 1 << 20));
}

/// A·B as J·(S·B), where S is A with its long rows cut into pieces, and J joins them. The cuts depend on the
/// pattern alone.
class SplitProduct {
 public:
  /// It returns what `try_product_pattern` does, and cuts rows only if that is worth it.
  std::optional<DeviceCsr> try_plan(Executor& executor, const PatternView& a, Index longest,
                                    const PatternView& b, Count most);

  template <class Left, class Right>
  void record(Recorder& rec, const CsrView<Left>& a, const CsrView<Right>& b, const PatternView& product,
              double* values) const {
    if (cuts_.size() == 0) {
      record_product(rec, a, b, product, values);
      return;
    }
    record_product(rec, CsrView<Left>{pieces_of(a), a.values}, b, partial_.view(), partial_.values.data());
    record_product(rec, joiner_.view(), partial_.view(), product, values);
  }

 private:
  PatternView pieces_of(const PatternView& a) const {
    return {cuts_.data(), a.columns, static_cast<Index>(cuts_.size() - 1), a.width, a.nonzeros};
  }

  /// The offsets of S.
  Buffer<Index> cuts_;
  DeviceCsr joiner_, partial_;
};

}  // namespace graphsolve
