#pragma once

#include <atomic>

#include "graphs/core/portable.hpp"

// Writes that many threads may make to one place. The outcome does not depend on their order.
namespace graphsolve {

/// The threads must all store the same value.
template <class T>
GS_HD void store_shared(T& place, T value) {
#ifdef __CUDA_ARCH__
  const_cast<volatile T&>(place) = value;
#else
  std::atomic_ref(place).store(value, std::memory_order_relaxed);
#endif
}

template <class T>
GS_HD T load_shared(T& place) {
#ifdef __CUDA_ARCH__
  return const_cast<volatile T&>(place);
#else
  return std::atomic_ref(place).load(std::memory_order_relaxed);
#endif
}

/// It returns the count before, which does depend on the order.
GS_HD Index increment_shared(Index& counter) {
#ifdef __CUDA_ARCH__
  return atomicAdd(&counter, 1);
#else
  return std::atomic_ref(counter).fetch_add(1, std::memory_order_relaxed);
#endif
}

GS_HD void add_shared(Count& total, Count amount) {
#ifdef __CUDA_ARCH__
  atomicAdd(reinterpret_cast<unsigned long long*>(&total), static_cast<unsigned long long>(amount));
#else
  std::atomic_ref(total).fetch_add(amount, std::memory_order_relaxed);
#endif
}

GS_HD void lower_shared(Count& least, Count value) {
  if (value >= load_shared(least)) return;
#ifdef __CUDA_ARCH__
  atomicMin(reinterpret_cast<long long*>(&least), static_cast<long long>(value));
#else
  const std::atomic_ref shared(least);
  Count seen = shared.load(std::memory_order_relaxed);
  while (value < seen && !shared.compare_exchange_weak(seen, value, std::memory_order_relaxed)) continue;
#endif
}

/// Stores `value` if the place holds `expected`. It returns what it held, which does depend on the order.
GS_HD Index replace_shared(Index& place, Index expected, Index value) {
#ifdef __CUDA_ARCH__
  return atomicCAS(&place, expected, value);
#else
  std::atomic_ref(place).compare_exchange_strong(expected, value, std::memory_order_relaxed);
  return expected;
#endif
}

/// Raises `largest`, which must not be negative, to `value`. NaN is ignored.
GS_HD void raise_shared(double& largest, double value) {
#ifdef __CUDA_ARCH__
  // Positive doubles are ordered as their bits are.
  if (value > largest) atomicMax(reinterpret_cast<long long*>(&largest), __double_as_longlong(value));
#else
  const std::atomic_ref shared(largest);
  double seen = shared.load(std::memory_order_relaxed);
  while (value > seen && !shared.compare_exchange_weak(seen, value, std::memory_order_relaxed)) continue;
#endif
}

}  // namespace graphsolve
