#pragma once

#include <array>
#include <limits>

#include "graphs/core/portable.hpp"

namespace graphsolve {

/// This number comes after every real neighbour's.
inline constexpr Index no_neighbour = std::numeric_limits<Index>::max();

/// Hands out one lane's links by rising neighbour, with those to the same neighbour merged. It holds only the
/// lowest few, and asks for all links again when those are used up. So a row may have any length.
template <class Link>
class LinkQueue {
 public:
  /// From here on, `offer` ignores the neighbours up to `last`.
  GS_HD void restart(Index last) {
    last_ = last;
    size_ = head_ = 0;
    is_cut_ = false;
  }

  GS_HD void offer(const Link& link) {
    if (link.neighbour <= last_) return;
    int place = size_;
    while (place > 0 && links_[place - 1].neighbour > link.neighbour) --place;
    if (place > 0 && links_[place - 1].neighbour == link.neighbour) {
      links_[place - 1].merge(link);
      return;
    }
    is_cut_ = size_ == capacity;
    if (place == capacity) return;
    if (size_ < capacity) ++size_;
    GS_ROLLED
    for (int n = size_ - 1; n > place; --n) links_[n] = links_[n - 1];
    links_[place] = link;
  }

  /// `last` is what the group took last. `offer_all()` must offer every link again.
  template <class OfferAll>
  GS_HD Link first_after(Index last, const OfferAll& offer_all) {
    if (head_ < size_ && links_[head_].neighbour <= last) ++head_;
    if (head_ == size_ && is_cut_) {
      restart(last);
      offer_all();
    }
    return head_ < size_ ? links_[head_] : Link{no_neighbour};
  }

 private:
  static constexpr int capacity = 8;
  std::array<Link, capacity> links_;
  Index last_;
  int size_;
  std::int16_t head_;
  bool is_cut_;
};

}  // namespace graphsolve
