#include "graphs/cpu/run_on_host.hpp"

#include <numeric>

#include "graphs/core/fork_mark.hpp"

namespace graphsolve::detail {

void for_each_piece(Count pieces, const HostLaunch& launch, const std::function<void(Count)>& body) {
  // In a forked child, OpenMP would wait for ever for the threads that only the parent has.
  static ForkMark started_threads;
  const int most_threads = started_threads.is_inherited() ? 1 : launch.threads;
  const int threads = static_cast<int>(std::clamp<Count>(pieces / 2, 1, most_threads));
  const auto run = [&](Count piece) {
    if (launch.abandon == nullptr || !launch.abandon->load(std::memory_order_relaxed)) body(piece);
  };
  if (threads == 1) {
    for (Count n = 0; n < pieces; ++n) run(launch.scrambled ? pieces - 1 - n : n);
    return;
  }
  started_threads.set();
#pragma omp parallel for schedule(static) num_threads(threads)
  for (Count piece = 0; piece < pieces; ++piece) run(piece);
}

Count scrambling_step(Count count) {
  Count step = count * 5 / 8 + 1;
  while (std::gcd(step, count) != 1) ++step;
  return step;
}

}  // namespace graphsolve::detail
