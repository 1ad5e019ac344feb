#include <graphsolve/graphsolve.hpp>

#include <cmath>
#include <iostream>

int main() try {
  const std::vector<int> offsets{0, 2, 5, 7};
  const std::vector<int> columns{0, 1, 0, 1, 2, 1, 2};
  const std::vector<double> values{2, -1, -1, 2, -1, -1, 2};
  const std::vector<double> b{0, 0, 4};
  std::vector<double> x(3);

  graphsolve::Solver solver(graphsolve::CsrArrays{3, offsets, columns, values});
  const graphsolve::SolveResult result = solver.solve(b, x);
  std::cout << name_of(result.status) << ": " << x[0] << ' ' << x[1] << ' ' << x[2] << '\n';  // 1 2 3
  return is_success(result.status) && std::abs(x[2] - 3) < 1e-9 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
