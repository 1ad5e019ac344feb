#pragma once

#include <exception>
#include <mutex>

#include "graphs/core/ceil_div.hpp"
#include "graphs/cpu/run_on_host.hpp"

namespace graphsolve {

/// Calls `work(begin, end)` for ranges of `each` items on the launch's threads. The work may allocate, and so
/// throw, which OpenMP itself does not allow.
template <class Work>
void share_items(Index items, Index each, const HostLaunch& launch, const Work& work) {
  std::mutex mutex;
  std::exception_ptr failure;
  detail::for_each_piece(ceil_div(items, each), launch, [&](Count piece) {
    try {
      const auto begin = static_cast<Index>(piece * each);
      work(begin, begin + std::min(each, items - begin));
    } catch (...) {
      const std::scoped_lock lock(mutex);
      failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace graphsolve
