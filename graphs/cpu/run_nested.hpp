#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "graphs/core/kernel.hpp"

namespace graphsolve::detail {

/// Runs a nested kernel on the CPU: first its items, then its children, then its tails.
class HostSpawn {
 public:
  HostSpawn(const HostLaunch& launch, LaunchLog* log) : launch_(launch), log_(log) {}

  template <class K>
  void run(Index items, const K& kernel) const {
    run_items(items, [&](Index item) { kernel(item, *this); });
  }
  template <class K>
  void child(Index items, const K& kernel) const {
    defer(children_, items, kernel);
  }
  template <class K>
  void tail(Index items, const K& kernel) const {
    defer(tails_, items, kernel);
  }

 private:
  using Launches = std::vector<std::function<void(const HostSpawn&)>>;

  template <class K>
  void defer(Launches& launches, Index items, const K& kernel) const {
    const std::scoped_lock lock(mutex_);
    if (items < 0) log_->error = LaunchLog::bad_item_count;
    if (items > 0) launches.emplace_back([=](const HostSpawn& spawn) { spawn.run(items, kernel); });
  }
  void run_items(Index items, const std::function<void(Index)>& run_item) const;

  HostLaunch launch_;
  LaunchLog* log_;
  mutable std::mutex mutex_;
  mutable Launches children_, tails_;
};

}  // namespace graphsolve::detail
