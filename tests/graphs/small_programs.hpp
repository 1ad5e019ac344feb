#pragma once

#include "graphs/core/buffer.hpp"
#include "tests/graphs/test_kernels.hpp"

namespace graphsolve::testing {

inline Program adding(View<double> x, double value) {
  Recorder rec;
  rec.run(x.size, AddValue{x, value});
  return rec.finish();
}

/// Adds `value` three times in a loop, and does all that `loops` times.
inline Program adding_in_loops(View<double> x, double value, Flag* counter, int loops = 1) {
  Recorder rec;
  for (int loop = 0; loop < loops; ++loop) {
    rec.run(SetCounter{counter, 3});
    rec.loop_while(counter, [&] {
      rec.run(x.size, AddValue{x, value});
      rec.run(CountDown{counter});
    });
  }
  return rec.finish();
}

inline Buffer<double> zeros(Executor& executor, Count size) {
  Buffer<double> x(executor, size);
  executor.zero(x.data(), x.bytes());
  return x;
}

}  // namespace graphsolve::testing
