// A bubble rises through a liquid ten times as dense: case 1 of Hysing and others (2009). A phase field carries
// the interface, and a projection method on a staggered grid moves the fluid. The pressure matrix has 1/density
// on the faces, and changes in every step. A whole step is one CUDA graph: these kernels, the update and the
// solve.
//
//   example_rising_bubble [CELLS ACROSS]     writes bubble_1.pgm to bubble_6.pgm
#include <graphsolve/graphsolve.hpp>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iostream>

#include "kernels.hpp"

namespace {

using graphsolve::Array;
using graphsolve::StreamHandle;

constexpr double liquid_density = 1000;
constexpr double gas_density = 100;
constexpr double kinematic_viscosity = 0.01;  // It is the same in both phases.
constexpr double surface_tension = 24.5;
constexpr double gravity = 0.98;
constexpr double radius = 0.25;
/// The interface's thickness, in cells, and the speed at which it is restored.
constexpr double thickness = 0.6;
constexpr double sharpening_speed = 0.3;

/// Times, and the height of the centroid then, from Zahedi, Kronbichler and Kreiss (2012).
constexpr std::array<std::array<double, 2>, 6> reference{
    {{0.508, 0.557}, {0.97, 0.663}, {1.524, 0.791}, {1.985, 0.886}, {2.539, 0.993}, {2.979, 1.078}}};

/// Values on n × 2n cells, or on their faces. Beyond a wall it gives the nearest one inside.
struct Plane {
  int nx, ny;
  double* values;

  HOST_DEVICE static int within(int at, int count) {
    if (at < 0) return 0;
    return at < count ? at : count - 1;
  }
  HOST_DEVICE double& operator()(int i, int j) const { return values[within(i, nx) + nx * within(j, ny)]; }
};

HOST_DEVICE double density_of(double gas) { return liquid_density + (gas_density - liquid_density) * gas; }

/// All that the kernels share. u lies on a cell's left face, and v on its lower one.
struct Flow {
  int n;
  double dt;
  /// The share of gas in each cell, and the distance into the bubble that goes with it.
  Plane gas, next_gas, distance, curvature;
  Plane u, v, next_u, next_v;
  /// 1/density on the faces.
  Plane kx, ky;
  Plane b, p;

  /// The fluid slips along the sides, and sticks to the floor and the lid.
  HOST_DEVICE double u_at(int i, int j) const { return j < 0 || j >= 2 * n ? -u(i, j) : u(i, j); }

  /// One component of the interface's unit normal on the face from cell (i − di, j − dj) to (i, j).
  HOST_DEVICE double normal(int i, int j, int di, int dj) const {
    const double across = distance(i, j) - distance(i - di, j - dj);
    const double along = (distance(i + dj, j + di) + distance(i - di + dj, j - dj + di) -
                          distance(i - dj, j - di) - distance(i - di - dj, j - dj - di)) /
                         4;
    return across / (std::sqrt(across * across + along * along) + 1e-12);
  }
};

struct MeasureDistance : Flow {
  HOST_DEVICE void operator()(int i, int j) const {
    const double share = std::fmin(std::fmax(gas(i, j), 1e-14), 1 - 1e-14);
    distance(i, j) = thickness * std::log(share / (1 - share));
  }
};

/// Advects the gas, with a flux that keeps the interface's profile and conserves its volume (Jain, 2022).
struct MoveInterface : Flow {
  HOST_DEVICE double flux(int i, int j, int di, int dj) const {
    const double speed = di != 0 ? u(i, j) : v(i, j);
    const double profile = std::tanh((distance(i, j) + distance(i - di, j - dj)) / (4 * thickness));
    const double spreading = thickness * (gas(i, j) - gas(i - di, j - dj));
    const double sharpening = (1 - profile * profile) / 4 * normal(i, j, di, dj);
    return speed * (gas(i, j) + gas(i - di, j - dj)) / 2 + sharpening_speed * (sharpening - spreading);
  }
  HOST_DEVICE void operator()(int i, int j) const {
    next_gas(i, j) =
        gas(i, j) -
        dt * n * (flux(i + 1, j, 1, 0) - flux(i, j, 1, 0) + flux(i, j + 1, 0, 1) - flux(i, j, 0, 1));
    curvature(i, j) =
        -n * (normal(i + 1, j, 1, 0) - normal(i, j, 1, 0) + normal(i, j + 1, 0, 1) - normal(i, j, 0, 1));
  }
};

/// All forces but the pressure's, in one explicit step. It also writes the pressure matrix.
struct Predict : Flow {
  HOST_DEVICE double viscosity(int i, int j) const { return kinematic_viscosity * density_of(gas(i, j)); }
  /// The shear stress at a cell's lower left corner.
  HOST_DEVICE double shear(int i, int j) const {
    const double mean =
        (viscosity(i, j) + viscosity(i - 1, j) + viscosity(i, j - 1) + viscosity(i - 1, j - 1)) / 4;
    return mean * n * (u_at(i, j) - u_at(i, j - 1) + v(i, j) - v(i - 1, j));
  }
  HOST_DEVICE double tension(int i, int j, int di, int dj) const {
    return surface_tension * (curvature(i, j) + curvature(i - di, j - dj)) / 2 *
           (gas(i, j) - gas(i - di, j - dj));
  }
  HOST_DEVICE void operator()(int i, int j) const {
    if (i > 0) {
      const double k = kx(i, j) = 1 / density_of((gas(i, j) + gas(i - 1, j)) / 2);
      const double stretch =
          viscosity(i, j) * (u(i + 1, j) - u(i, j)) - viscosity(i - 1, j) * (u(i, j) - u(i - 1, j));
      const double force = 2 * n * stretch + shear(i, j + 1) - shear(i, j) + tension(i, j, 1, 0);
      const double v_here = (v(i, j) + v(i - 1, j) + v(i, j + 1) + v(i - 1, j + 1)) / 4;
      const double advection =
          u(i, j) * (u(i + 1, j) - u(i - 1, j)) + v_here * (u_at(i, j + 1) - u_at(i, j - 1));
      next_u(i, j) = u(i, j) + dt * n * (k * force - advection / 2);
    }
    if (j > 0) {
      const double k = ky(i, j) = 1 / density_of((gas(i, j) + gas(i, j - 1)) / 2);
      const double stretch =
          viscosity(i, j) * (v(i, j + 1) - v(i, j)) - viscosity(i, j - 1) * (v(i, j) - v(i, j - 1));
      const double force = 2 * n * stretch + shear(i + 1, j) - shear(i, j) + tension(i, j, 0, 1);
      const double u_here = (u(i, j) + u(i, j - 1) + u(i + 1, j) + u(i + 1, j - 1)) / 4;
      const double advection = u_here * (v(i + 1, j) - v(i - 1, j)) + v(i, j) * (v(i, j + 1) - v(i, j - 1));
      next_v(i, j) = v(i, j) + dt * n * (k * force - advection / 2) - dt * gravity;
    }
  }
};

/// The right-hand side of −div(grad p / density) = b.
struct MeasureInflow : Flow {
  HOST_DEVICE void operator()(int i, int j) const {
    b(i, j) = n / dt * (next_u(i, j) - next_u(i + 1, j) + next_v(i, j) - next_v(i, j + 1));
  }
};

struct Project : Flow {
  const graphsolve::SolveResult* solve;
  /// The counts of failed solves, and of iterations.
  double* counts;

  HOST_DEVICE void operator()(int i, int j) const {
    if (i > 0) u(i, j) = next_u(i, j) - dt * n * kx(i, j) * (p(i, j) - p(i - 1, j));
    if (j > 0) v(i, j) = next_v(i, j) - dt * n * ky(i, j) * (p(i, j) - p(i, j - 1));
    gas(i, j) = next_gas(i, j);
    if (i != 0 || j != 0) return;
    counts[0] += solve->status == graphsolve::Status::converged ? 0 : 1;
    counts[1] += static_cast<double>(solve->iterations);
  }
};

class Simulation {
 public:
  Simulation(const graphsolve::Device& device, int n) : device_(device), n_(n), step_(device) {
    // Capillary waves and viscosity both limit an explicit step.
    const double h = 1.0 / n;
    const double dt = std::min(0.2 * std::sqrt(liquid_density * h * h * h / surface_tension / 2),
                               h * h / (10 * kinematic_viscosity));
    arrays_.reserve(12);
    const auto plane = [&](int more_x, int more_y) {
      const int nx = n + more_x;
      const int ny = 2 * n + more_y;
      return Plane{nx, ny, arrays_.emplace_back(device, std::int64_t{nx} * ny).data()};
    };
    flow_ = {n,           dt,          plane(0, 0), plane(0, 0), plane(0, 0), plane(0, 0), plane(1, 0),
             plane(0, 1), plane(1, 0), plane(0, 1), plane(1, 0), plane(0, 1), plane(0, 0), plane(0, 0)};
    place_bubble();

    // The faces on the walls keep their zero, which closes them.
    graphsolve::GridMatrix a{{n, 2 * std::int64_t{n}}, {0, 0, 0}, {1, 2, 1}};
    a.face_diffusion = {flow_.kx.values, flow_.ky.values};
    predict(nullptr);
    graphsolve::Options options;
    options.device = device;
    options.extrapolation = 2;
    pressure_ = std::make_unique<graphsolve::Solver>(a, options);
    step_.record([&](StreamHandle stream) {
      predict(stream);
      pressure_->enqueue_update(stream);
      pressure_->enqueue(flow_.b.values, flow_.p.values, stream);
      run(stream, Project{flow_, pressure_->device_result(), counts_.data()});
    });
  }

  /// Gives the gas in each cell at the step nearest to that time.
  std::vector<double> advance_to(double time) {
    for (; (steps_ + 0.5) * flow_.dt < time; ++steps_) step_.launch();
    step_.wait();
    return arrays_.front().download();
  }

  /// Says how the solves went, and whether all converged.
  bool report() const {
    const std::vector<double> counts = counts_.download();
    std::cout << steps_ << " steps, " << counts[1] / steps_ << " iterations each, " << counts[0] << " failed\n";
    return counts[0] == 0;
  }

 private:
  template <class Kernel>
  void run(StreamHandle stream, const Kernel& kernel) const {
    for_each_cell(device_, stream, n_, 2 * n_, kernel);
  }

  void predict(StreamHandle stream) const {
    run(stream, MeasureDistance{flow_});
    run(stream, MoveInterface{flow_});
    run(stream, Predict{flow_});
    run(stream, MeasureInflow{flow_});
  }

  void place_bubble() {
    std::vector<double> gas;
    for (int j = 0; j < 2 * n_; ++j) {
      for (int i = 0; i < n_; ++i) {
        const double inside = n_ * radius - std::hypot(i + 0.5 - n_ / 2.0, j + 0.5 - n_ / 2.0);
        gas.push_back(1 / (1 + std::exp(-inside / thickness)));
      }
    }
    arrays_.front().upload(gas);
  }

  graphsolve::Device device_;
  int n_;
  int steps_ = 0;
  /// The first array holds the gas.
  std::vector<Array> arrays_;
  Array counts_{device_, 2};
  Flow flow_{};
  std::unique_ptr<graphsolve::Solver> pressure_;
  graphsolve::Replay step_;
};

double centroid_height(int n, const std::vector<double>& gas) {
  double volume = 0;
  double moment = 0;
  for (int j = 0; j < 2 * n; ++j) {
    for (int i = 0; i < n; ++i) {
      volume += gas[i + n * j];
      moment += gas[i + n * j] * (j + 0.5) / n;
    }
  }
  return moment / volume;
}

/// The gas is white.
void write_picture(const std::string& name, int n, const std::vector<double>& gas) {
  std::ofstream file(name, std::ios::binary);
  file << "P5\n" << n << ' ' << 2 * n << "\n255\n";
  for (int j = 2 * n - 1; j >= 0; --j) {
    for (int i = 0; i < n; ++i)
      file.put(static_cast<char>(std::lround(64 + 191 * std::clamp(gas[i + n * j], 0.0, 1.0))));
  }
  if (!file.flush()) throw std::runtime_error("cannot write " + name);
}

}  // namespace

int main(int argc, char** argv) try {
  const graphsolve::Device device = example_device();
  const int usual_cells = device.is_gpu() ? 128 : 40;
  const int n = argc > 1 ? std::stoi(argv[1]) : usual_cells;
  if (n < 16 || n > 1024) throw std::invalid_argument("usage: example_rising_bubble [CELL COUNT, 16 TO 1024]");

  std::cout << device.name() << '\n';
  Simulation simulation(device, n);
  bool is_close = true;
  int picture = 0;
  for (const auto& [time, expected] : reference) {
    const std::vector<double> gas = simulation.advance_to(time);
    const double height = centroid_height(n, gas);
    std::cout << "t = " << time << ": the centroid is at " << height << ", and should be at " << expected
              << '\n';
    is_close = is_close && std::fabs(height - expected) <= 0.01;
    write_picture("bubble_" + std::to_string(++picture) + ".pgm", n, gas);
  }
  return simulation.report() && is_close ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
