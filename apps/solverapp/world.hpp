#pragma once

#include <optional>
#include <sstream>

#include "graphsolve/ranks.hpp"

namespace graphsolve::app {

/// The processes that mpiexec or srun has started together. While it lives, only the first prints.
class World {
 public:
  /// Throws MachineError if there are several, and the MPI plugin cannot be loaded.
  World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  /// A process that is alone gives null.
  const graphsolve_ranks* ranks() const { return ranks_ ? &*ranks_ : nullptr; }
  bool is_first() const { return !ranks_ || ranks_->rank == 0; }

  /// All ranks throw what `work` throws on any.
  void together(const std::function<void()>& work) const {
    ranks_ ? graphsolve::together(*ranks_, work) : work();
  }

  /// Throws InputError unless all ranks are about to do the same.
  void require_same_task(int task) const;

 private:
  void* plugin_ = nullptr;
  std::optional<graphsolve_ranks> ranks_;
  std::stringbuf unprinted_;
  std::streambuf* out_ = nullptr;
  std::streambuf* errors_ = nullptr;
};

}  // namespace graphsolve::app
