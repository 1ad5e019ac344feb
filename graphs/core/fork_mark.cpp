#include "graphs/core/fork_mark.hpp"

#include <pthread.h>

namespace graphsolve {
namespace {

std::atomic<int> process_generation{0};

}  // namespace

void ForkMark::set() {
  if (generation_ != unset) return;
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++process_generation; });
  generation_ = process_generation.load();
}

bool ForkMark::is_inherited() const { return generation_ != unset && generation_ != process_generation; }

}  // namespace graphsolve
