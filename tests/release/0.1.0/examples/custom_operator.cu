// A matrix-free operator and a preconditioner of your own: a stiff beam on springs.
#include <graphsolve/graphsolve.hpp>

#include <cmath>
#include <iostream>

#include "kernels.hpp"

namespace {

constexpr int size = 2000;

HOST_DEVICE double spring(int i) { return 1 + i % 50; }

struct Beam {
  const double* x;
  double* y;

  HOST_DEVICE double at(int i) const { return i >= 0 && i < size ? x[i] : 0; }
  HOST_DEVICE void operator()(int i, int /*j*/) const {
    y[i] = at(i - 2) - 4 * at(i - 1) + (6 + spring(i)) * x[i] - 4 * at(i + 1) + at(i + 2);
  }
};

struct DivideByDiagonal {
  const double* r;
  double* z;

  HOST_DEVICE void operator()(int i, int /*j*/) const { z[i] = r[i] / (6 + spring(i)); }
};

}  // namespace

int main() try {
  const graphsolve::Device device = example_device();
  graphsolve::CustomOperator beam;
  beam.rows = size;
  beam.apply = [=](const double* x, double* y, graphsolve::StreamHandle stream) {
    for_each_cell(device, stream, size, 1, Beam{x, y});
  };

  graphsolve::Options options;
  options.device = device;
  options.rtol = 1e-12;
  options.custom_preconditioner = [=](const double* r, double* z, graphsolve::StreamHandle stream) {
    for_each_cell(device, stream, size, 1, DivideByDiagonal{r, z});
  };

  std::vector<double> wanted(size);
  std::vector<double> b(size);
  std::vector<double> x(size);
  for (int i = 0; i < size; ++i) wanted[i] = std::sin(i);
  for (int i = 0; i < size; ++i) Beam{wanted.data(), b.data()}(i, 0);

  graphsolve::Solver solver(beam, options);
  const graphsolve::SolveResult result = solver.solve(b, x);
  double error = 0;
  for (int i = 0; i < size; ++i) error = std::fmax(error, std::fabs(x[i] - wanted[i]));
  std::cout << name_of(result.status) << " in " << result.iterations << " iterations; max error " << error
            << '\n';
  return is_success(result.status) && error < 1e-8 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
