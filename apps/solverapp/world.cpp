#include "world.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <vector>

#include "graphsolve/errors.hpp"

namespace graphsolve::app {
namespace {

/// Reads the count that Open MPI, the MPICH family, or Slurm with PMIx announces. It is zero without a
/// launcher.
long launched_ranks() {
  const char* slurm = std::getenv("PMIX_RANK") != nullptr ? std::getenv("SLURM_STEP_NUM_TASKS") : nullptr;
  for (const char* count : {static_cast<const char*>(std::getenv("OMPI_COMM_WORLD_SIZE")),
                            static_cast<const char*>(std::getenv("PMI_SIZE")), slurm}) {
    if (count != nullptr) return std::strtol(count, nullptr, 10);
  }
  return 0;
}

void* load_plugin() {
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  std::filesystem::path file = folder / GRAPHSOLVE_MPI_PLUGIN;
  if (!std::filesystem::exists(file)) file = folder / GRAPHSOLVE_LIBRARY_FOLDER / GRAPHSOLVE_MPI_PLUGIN;
  if (!std::filesystem::exists(file))
    throw MachineError(
        "several ranks were launched, but this build has no MPI; install MPI's headers and build again");
  // Open MPI's own plugins look for its symbols among the global ones.
  void* plugin = dlopen(file.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (plugin == nullptr)
    throw MachineError(std::string("several ranks were launched, but MPI cannot be loaded: ") + dlerror());
  return plugin;
}

}  // namespace

World::World() {
  const long launched = launched_ranks();
  if (launched < (std::getenv("GRAPHSOLVE_HALOS_TO_SELF") != nullptr ? 1 : 2)) return;
  // This setting lets a WHILE node hold NCCL's messages. These programs never start others while such a graph
  // runs.
  setenv("NCCL_GRAPH_MIXING_SUPPORT", "0", 0);
  plugin_ = load_plugin();
  ranks_ = reinterpret_cast<graphsolve_ranks (*)()>(dlsym(plugin_, "graphsolve_join_world"))();
  if (ranks_->count != launched)
    throw MachineError("the launcher belongs to another MPI than the one that this was built with");
  if (is_first()) return;
  out_ = std::cout.rdbuf(&unprinted_);
  errors_ = std::cerr.rdbuf(&unprinted_);
}

void World::require_same_task(int task) const {
  if (!ranks_) return;
  std::vector<int> tasks(ranks_->count, task);
  if (ranks_->all_gather(ranks_->handle, tasks.data(), sizeof(task)) != 0)
    throw MachineError("the ranks cannot reach each other");
  const auto other = std::ranges::find_if(tasks, [&](int given) { return given != tasks.front(); });
  if (other != tasks.end())
    throw InputError("the ranks disagree: rank " + std::to_string(other - tasks.begin()) +
                     " has other options on its command line than rank 0");
}

World::~World() {
  if (!is_first()) {
    std::cout.rdbuf(out_);
    std::cerr.rdbuf(errors_);
  }
  if (plugin_ != nullptr) reinterpret_cast<void (*)()>(dlsym(plugin_, "graphsolve_leave_world"))();
}

}  // namespace graphsolve::app
