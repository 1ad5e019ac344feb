#pragma once

#include "solver/preconditioners/vote_kernels.hpp"

// What the links between rows say about a saddle point's blocks.
namespace graphsolve {

/// aᵢⱼ and aⱼᵢ.
struct TwoWayLink {
  double own, mirror;
  /// aᵢⱼ·aⱼᵢ / (aᵢᵢ·aⱼⱼ), which no scaling changes.
  double ratio;

  GS_HD static TwoWayLink of(double own, double mirror, double diagonal, double other_diagonal) {
    return {own, mirror, (own / diagonal) * (mirror / other_diagonal)};
  }
  /// Assembly leaves rounding errors of either sign where entries cancel.
  GS_HD bool is_significant() const { return std::fabs(ratio) > 1e-20; }
  /// A symmetric definite matrix has only plain links.
  GS_HD bool is_plain() const { return ratio > 0 && ratio <= 1 && is_significant(); }
  GS_HD bool is_skew() const { return ratio < 0 && is_significant(); }
};

/// Recognises a row of [K −Bᵀ; B C] by its skew links. They form a difference, and each is the same multiple of
/// its mirror. A central flow's are not, since diffusion adds to them on one side and subtracts on the other.
class SkewDifference {
 public:
  GS_HD void add(const TwoWayLink& link) {
    has_plain_ = has_plain_ || link.is_plain();
    if (!link.is_skew()) return;
    const double multiple = link.own / link.mirror;
    if (multiple_ == 0) multiple_ = multiple;
    is_even_ = is_even_ && std::fabs(multiple - multiple_) <= 1e-3 * std::fabs(multiple_);
    (link.own > 0 ? has_positive_ : has_negative_) = true;
  }
  GS_HD bool is_found() const { return is_even_ && has_positive_ && has_negative_ && has_plain_; }

 private:
  double multiple_ = 0;
  bool is_even_ = true, has_positive_ = false, has_negative_ = false;
  /// Pure transport has only skew links.
  bool has_plain_ = false;
};

struct CountSkewDifferences : SampleKernel, StoresTotal<Votes<2>> {
  static constexpr const char* name = "look for skew blocks";
  enum Kind { coupled, skew };

  GS_HD void operator()(const Cell& sample, Votes<2>& votes) const {
    const Index i = row_of(sample);
    if (a.off_diagonal_sum(i) == 0) return;
    const double diagonal = a.at(i, i);
    SkewDifference difference;
    for (Index n = a.begin(i); n < a.end(i); ++n) {
      const Index j = a.columns[n];
      if (j != i && !a.is_dense(j))
        difference.add(TwoWayLink::of(a.at(i, j), a.at(j, i), diagonal, a.at(j, j)));
    }
    votes.of[coupled].add(1);
    votes.of[skew].add(difference.is_found() ? 1 : 0);
  }
};

}  // namespace graphsolve
