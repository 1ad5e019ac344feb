// The lid-driven cavity at Re = 100, by a projection method on a staggered grid. A whole time step, with these
// kernels and the pure-Neumann pressure solve, is one CUDA graph.
//
//   example_cavity [CELLS [captured | enqueued | waiting]]
#include <graphsolve/graphsolve.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iostream>

#include "kernels.hpp"

namespace {

using graphsolve::Array;
using graphsolve::StreamHandle;

constexpr double viscosity = 0.01;
constexpr double end_time = 20;

/// u on the right face of cell (i, j), and v on its top face. On the walls both stay zero.
struct Velocity {
  int n;
  double* us;
  double* vs;

  /// Beyond a wall these give the mirror image that makes the fluid stick to it. The lid moves at 1.
  HOST_DEVICE double u(int i, int j) const {
    if (i < 0) return 0;
    if (j < 0) return -us[i];
    return j < n ? us[i + n * j] : 2 - us[i + n * (n - 1)];
  }
  HOST_DEVICE double v(int i, int j) const {
    if (j < 0) return 0;
    if (i < 0 || i == n) return -vs[(i < 0 ? 0 : n - 1) + n * j];
    return vs[i + n * j];
  }
};

/// Advection and viscosity, by central differences and an explicit step.
struct Predict {
  Velocity old, next;
  double dt;

  HOST_DEVICE double uv_at_corner(int i, int j) const {
    return (old.u(i, j) + old.u(i, j + 1)) * (old.v(i, j) + old.v(i + 1, j)) / 4;
  }
  HOST_DEVICE static double mean_squared(double a, double b) { return (a + b) * (a + b) / 4; }

  HOST_DEVICE void operator()(int i, int j) const {
    const int n = old.n;
    if (i < n - 1) {
      const double u = old.u(i, j);
      const double outflow = mean_squared(u, old.u(i + 1, j)) - mean_squared(old.u(i - 1, j), u) +
                             uv_at_corner(i, j) - uv_at_corner(i, j - 1);
      const double bend = old.u(i - 1, j) + old.u(i + 1, j) + old.u(i, j - 1) + old.u(i, j + 1) - 4 * u;
      next.us[i + n * j] = u + dt * n * (viscosity * n * bend - outflow);
    }
    if (j < n - 1) {
      const double v = old.v(i, j);
      const double outflow = mean_squared(v, old.v(i, j + 1)) - mean_squared(old.v(i, j - 1), v) +
                             uv_at_corner(i, j) - uv_at_corner(i - 1, j);
      const double bend = old.v(i - 1, j) + old.v(i + 1, j) + old.v(i, j - 1) + old.v(i, j + 1) - 4 * v;
      next.vs[i + n * j] = v + dt * n * (viscosity * n * bend - outflow);
    }
  }
};

/// The right-hand side of −div grad p = −div u / dt.
struct Compression {
  Velocity flow;
  double dt;
  double* b;

  HOST_DEVICE void operator()(int i, int j) const {
    b[i + flow.n * j] = -flow.n * (flow.u(i, j) - flow.u(i - 1, j) + flow.v(i, j) - flow.v(i, j - 1)) / dt;
  }
};

/// Takes the pressure gradient out, and keeps count of how the solves went without asking the host.
struct Project {
  Velocity predicted, flow;
  double dt;
  const double* p;
  const graphsolve::SolveResult* solve;
  double* failures_and_iterations;

  HOST_DEVICE void operator()(int i, int j) const {
    const int n = flow.n;
    const int cell = i + n * j;
    if (i < n - 1) flow.us[cell] = predicted.us[cell] - dt * n * (p[cell + 1] - p[cell]);
    if (j < n - 1) flow.vs[cell] = predicted.vs[cell] - dt * n * (p[cell + n] - p[cell]);
    if (cell != 0) return;
    failures_and_iterations[0] += solve->status == graphsolve::Status::converged ? 0 : 1;
    failures_and_iterations[1] += static_cast<double>(solve->iterations);
  }
};

graphsolve::Solver pressure_solver(const graphsolve::Device& device, int n) {
  graphsolve::GridMatrix laplacian{{n, n}};
  laplacian.boundary.fill(graphsolve::Boundary::neumann());
  graphsolve::Options options;
  options.device = device;
  options.preconditioner = graphsolve::PreconditionerKind::transform;  // It is what auto would take, too.
  return graphsolve::Solver(laplacian, options);
}

/// Compares u on the vertical centre line with Ghia, Ghia and Shin (1982).
double largest_deviation(const Velocity& flow) {
  const std::vector<std::pair<double, double>> reference{
      {0.0547, -0.03717}, {0.1016, -0.06434}, {0.1719, -0.10150}, {0.2813, -0.15662},
      {0.4531, -0.21090}, {0.5, -0.20581},    {0.6172, -0.13641}, {0.7344, 0.00332},
      {0.8516, 0.23151},  {0.9531, 0.68717},  {0.9766, 0.84123}};
  double largest = 0;
  for (const auto& [y, expected] : reference) {
    const double place = y * flow.n - 0.5;
    const int j = static_cast<int>(std::floor(place));
    const double u = (j + 1 - place) * flow.u(flow.n / 2 - 1, j) + (place - j) * flow.u(flow.n / 2 - 1, j + 1);
    largest = std::max(largest, std::fabs(u - expected));
  }
  return largest;
}

bool simulate(int n, const std::string& how) {
  const graphsolve::Device device = example_device();
  const auto field = [&] { return Array(device, std::int64_t{n} * n); };
  std::array velocities{field(), field(), field(), field()};
  Array b = field();
  Array p = field();
  Array tally(device, 2);
  const Velocity flow{n, velocities[0].data(), velocities[1].data()};
  const Velocity predicted{n, velocities[2].data(), velocities[3].data()};
  const double dt = 0.9 * std::min(1 / (4 * viscosity * n * n), viscosity);
  graphsolve::Solver pressure = pressure_solver(device, n);

  const auto step = [&](StreamHandle stream) {
    for_each_cell(device, stream, n, n, Predict{flow, predicted, dt});
    for_each_cell(device, stream, n, n, Compression{predicted, dt, b.data()});
    if (how == "waiting") {
      static_cast<void>(pressure.solve(b, p, stream));
    } else {
      pressure.enqueue(b, p, stream);
    }
    for_each_cell(device, stream, n, n,
                  Project{predicted, flow, dt, p.data(), pressure.device_result(), tally.data()});
  };

  const auto start = std::chrono::steady_clock::now();
  const int steps = static_cast<int>(end_time / dt);
  graphsolve::Replay graph(device);
  if (how == "captured") {
    graph.record(step);
    for (int count = 0; count < steps; ++count) graph.launch();
  } else {
    for (int count = 0; count < steps; ++count) step(nullptr);
  }
  const std::vector<double> counts = tally.download();
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;

  std::vector<double> u = velocities[0].download();
  const double deviation = largest_deviation({n, u.data(), nullptr});
  std::cout << device.name() << ", " << how << ": " << steps << " steps at " << steps / seconds.count()
            << " a second, " << counts[1] / steps << " iterations each, " << counts[0] << " failed\n"
            << "u on the centre line is within " << deviation << " of Ghia, Ghia and Shin\n";
  return counts[0] == 0 && deviation <= 0.01;
}

}  // namespace

int main(int argc, char** argv) try {
  const int n = argc > 1 ? std::stoi(argv[1]) : 128;
  const std::string how = argc > 2 ? argv[2] : "captured";
  if (n < 8 || n > 4096 || n % 2 != 0 || (how != "captured" && how != "enqueued" && how != "waiting")) {
    throw std::invalid_argument(
        "usage: example_cavity [EVEN CELL COUNT, 8 TO 4096 [captured | enqueued | waiting]]");
  }
  return simulate(n, how) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
