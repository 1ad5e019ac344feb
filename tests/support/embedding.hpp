#pragma once

#include <cmath>

#include "graphsolve/graphsolve.hpp"
#include "tests/support/dense.hpp"
#include "tests/support/executors.hpp"

namespace graphsolve::testing {

/// tridiag(−1, 2, −1), for which b gives x = (1, 2, 3).
struct SmallSystem {
  std::vector<int> offsets{0, 2, 5, 7};
  std::vector<int> columns{0, 1, 0, 1, 2, 1, 2};
  Vector values{2, -1, -1, 2, -1, -1, 2};
  Vector b{0, 0, 4};

  CsrArrays arrays() const { return {3, offsets, columns, values}; }
};

/// Tests of the public interface. The plain CPU has three threads; the scrambled one needs one to fix its
/// order.
class EmbeddingTest : public ExecutorTest {
 protected:
  static Device device() { return GetParam().gpu ? Device::gpu() : Device::cpu(GetParam().scrambled ? 1 : 3); }
  static Options options() { return {.rtol = 1e-11, .device = device(), .mode = run_options().mode}; }
  static bool is_one_graph() { return GetParam().gpu && run_options().mode == Mode::loop; }
};

/// From zero, and it must converge.
inline Vector solution_of(Solver& solver, const Vector& b) {
  Vector x(b.size());
  EXPECT_EQ(name_of(solver.solve(b, x).status), "converged");
  return x;
}

}  // namespace graphsolve::testing
