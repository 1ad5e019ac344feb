#pragma once

#include "solver/preconditioners/transform/host_kernels.hpp"

namespace graphsolve {

/// Follows the values through two buffers while the stages are recorded.
template <class T>
class Flow {
 public:
  struct Move {
    const T* from;
    T* to;
  };

  /// `r` may be the second buffer, and `exit` may write to the first.
  Flow(Recorder& rec, View<const double> r, const std::array<double*, 2>& buffers, const Outlet<T>& exit)
      : rec_(rec), r_(r), buffers_(buffers), exit_(exit) {}

  Recorder& recorder() const { return rec_; }

  /// A stage that can work in place takes these.
  Ports<T> ports(bool is_last) {
    const Inlet<T> in = inlet();
    place_ = std::max(place_, 0);
    is_done_ = is_last;
    return {in, is_last ? exit_ : Outlet<T>{buffer()}};
  }

  /// A stage that has no ports takes this, and must write elsewhere.
  Move move() {
    if (place_ < 0 && !std::is_same_v<T, double>) copy(false);
    const T* from = inlet().work;
    place_ = place_ == 0 ? 1 : 0;
    return {from, buffer()};
  }

  /// The middle stage takes this. In FP32 it moves, or else the last would write doubles over floats that are
  /// unread.
  std::array<T*, 2> turn() {
    if (place_ < 0) copy(false);
    T* from = buffer();
    return {from, std::is_same_v<T, double> ? from : move().to};
  }

  void finish() {
    if (!is_done_) copy(true);
  }

 private:
  T* buffer() const { return reinterpret_cast<T*>(buffers_.at(place_)); }
  Inlet<T> inlet() const {
    if (place_ >= 0) return {buffer()};
    if constexpr (std::is_same_v<T, double>) return {r_.data};
    return {nullptr, r_.data, exit_.size};
  }
  void copy(bool is_last) { rec_.run(r_.size, MoveValues<T>{ports(is_last)}); }

  Recorder& rec_;
  View<const double> r_;
  std::array<double*, 2> buffers_;
  Outlet<T> exit_;
  /// The buffer that holds the values; negative while they are in r.
  int place_ = -1;
  bool is_done_ = false;
};

}  // namespace graphsolve
