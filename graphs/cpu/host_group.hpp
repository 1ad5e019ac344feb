#pragma once

#include <array>

#include "graphs/core/kernel.hpp"

namespace graphsolve::detail {

/// The lanes of a group kernel, one after another.
struct HostGroup {
  int lanes;
  void* scratch;
  bool scrambled;

  template <class Work>
  void run(const Work& work) const {
    for (int n = 0; n < lanes; ++n) work(scrambled ? lanes - 1 - n : n);
  }

  template <class Part>
  auto sum(const Part& part) const {
    return fold(part, [](auto& total, const auto& other) { total += other; });
  }
  template <class Part>
  auto merge(const Part& part) const {
    return fold(part, [](auto& total, const auto& other) { total.merge(other); });
  }

  /// In the order of the device's shuffles.
  template <class Part, class Absorb>
  auto fold(const Part& part, const Absorb& absorb) const {
    if (lanes == 1) return part(0);
    std::array<decltype(part(0)), max_group_lanes> parts;
    run([&](int lane) { parts[lane] = part(lane); });
    for (int distance = lanes / 2; distance > 0; distance /= 2) {
      for (int lane = 0; lane < distance; ++lane) absorb(parts[lane], parts[lane + distance]);
    }
    return parts[0];
  }

  bool may_ignore_lanes() const { return !scrambled; }
  static bool leads() { return true; }
  static Index increment(Index& counter) { return counter++; }
  static void set_bits(unsigned& word, unsigned bits) { word |= bits; }
  static Index replace(Index& place, Index expected, Index value) {
    const Index found = place;
    if (found == expected) place = value;
    return found;
  }
};

}  // namespace graphsolve::detail
