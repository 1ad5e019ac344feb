// A blob, 1000 times as dense as the fluid round it, circles through a box, so the pressure matrix changes in
// every step. A whole step is one CUDA graph: these kernels, the matrix's update and the solve. It runs once on
// a grid and once on CSR arrays with algebraic multigrid, and each is compared with the calls that wait.
//
//   example_moving_blob [CELLS [STEPS]]
#include <graphsolve/graphsolve.hpp>

#include <chrono>
#include <cmath>
#include <iostream>
#include <optional>

#include "kernels.hpp"

namespace {

using graphsolve::Array;
using graphsolve::StreamHandle;

constexpr double density_ratio = 1000;
constexpr double radius = 0.15;
constexpr double two_pi = 6.283185307179586;
/// The four neighbours, and then the cell itself.
constexpr int entries_per_row = 5;

/// A graph freezes its kernels' arguments, so whatever changes from step to step lives in device memory.
struct Progress {
  double* values;

  static constexpr int size = 3;
  HOST_DEVICE double& time() const { return values[0]; }
  HOST_DEVICE double& failures() const { return values[1]; }
  HOST_DEVICE double& iterations() const { return values[2]; }
};

/// The coefficient and the right-hand side of −div(grad p / density) = b.
struct MoveBlob {
  int n;
  Progress progress;
  double* inverse_density;
  double* b;

  HOST_DEVICE void operator()(int i, int j) const {
    const double x = (i + 0.5) / n - (0.5 + 0.25 * std::cos(two_pi * progress.time()));
    const double y = (j + 0.5) / n - (0.5 + 0.25 * std::sin(two_pi * progress.time()));
    const double inside = (1 - std::tanh(n * (std::sqrt(x * x + y * y) - radius))) / 2;
    inverse_density[i + n * j] = 1 / (1 + (density_ratio - 1) * inside);
    b[i + n * j] = y;
  }
};

/// Across a wall it gives the cell itself, so that all rows are equally long. Duplicates are summed.
HOST_DEVICE int column_of(int n, int i, int j, int entry) {
  const int cell = i + n * j;
  if (entry == 0 && j > 0) return cell - n;
  if (entry == 1 && i > 0) return cell - 1;
  if (entry == 2 && i < n - 1) return cell + 1;
  if (entry == 3 && j < n - 1) return cell + n;
  return cell;
}

/// The matrix that GridMatrix stands for, with p = 0 on the walls, as CSR values.
struct Assemble {
  int n;
  const double* k;
  double* values;

  HOST_DEVICE void operator()(int i, int j) const {
    const int cell = i + n * j;
    double* row = values + std::int64_t{entries_per_row} * cell;
    double diagonal = 0;
    for (int entry = 0; entry < entries_per_row - 1; ++entry) {
      const int other = column_of(n, i, j, entry);
      const double coupling = 2.0 * n * n * k[cell] * k[other] / (k[cell] + k[other]);
      row[entry] = other == cell ? 0 : -coupling;
      diagonal += other == cell ? 2 * coupling : coupling;
    }
    row[entries_per_row - 1] = diagonal;
  }
};

/// Adds up p² over the steps, so that a wrong p in any of them shows at the end, and moves the time on.
struct FinishStep {
  int n;
  double dt;
  const double* p;
  const graphsolve::SolveResult* solve;
  double* squares;
  Progress progress;

  HOST_DEVICE void operator()(int i, int j) const {
    const int cell = i + n * j;
    squares[cell] += p[cell] * p[cell];
    if (cell != 0) return;
    const bool solved =
        solve->status == graphsolve::Status::converged || solve->status == graphsolve::Status::rounding_limit;
    progress.time() += dt;
    progress.failures() += solved ? 0 : 1;
    progress.iterations() += static_cast<double>(solve->iterations);
  }
};

struct Outcome {
  std::vector<double> p, squares;
  bool is_sound;
};

class Simulation {
 public:
  Simulation(const graphsolve::Device& device, int n, int steps) : device_(device), n_(n), steps_(steps) {}

  Outcome on_a_grid(bool captured) {
    return run("grid", graphsolve::GridMatrix{{n_, n_}, {0, 0, 0}, {1, 1, 1}, inverse_density_},
               graphsolve::PreconditionerKind::multigrid, captured);
  }

  Outcome on_csr_arrays(bool captured) {
    values_ = Array(device_, entries_per_row * cells());
    std::vector<int> offsets{0};
    std::vector<int> columns;
    for (int cell = 0; cell < cells(); ++cell) {
      for (int entry = 0; entry < entries_per_row; ++entry)
        columns.push_back(column_of(n_, cell % n_, cell / n_, entry));
      offsets.push_back(static_cast<int>(columns.size()));
    }
    return run("CSR", graphsolve::CsrArrays{cells(), offsets, columns, *values_},
               graphsolve::PreconditionerKind::amg, captured);
  }

 private:
  std::int64_t cells() const { return std::int64_t{n_} * n_; }

  void write_matrix(StreamHandle stream) {
    for_each_cell(device_, stream, n_, n_,
                  MoveBlob{n_, {progress_.data()}, inverse_density_.data(), b_.data()});
    if (values_) for_each_cell(device_, stream, n_, n_, Assemble{n_, inverse_density_.data(), values_->data()});
  }

  template <class Matrix>
  Outcome run(const char* name, const Matrix& a, graphsolve::PreconditionerKind preconditioner, bool captured) {
    graphsolve::Options options;
    options.device = device_;
    options.method = graphsolve::Method::cg;
    options.preconditioner = preconditioner;
    options.rtol = 1e-10;
    write_matrix(nullptr);
    graphsolve::Solver pressure(a, options);

    const auto step = [&](StreamHandle stream) {
      write_matrix(stream);
      if (captured) {
        pressure.enqueue_update(stream);
        pressure.enqueue(b_, p_, stream);
      } else {
        pressure.update(a, stream);
        static_cast<void>(pressure.solve(b_, p_, stream));
      }
      for_each_cell(
          device_, stream, n_, n_,
          FinishStep{
              n_, 1.0 / steps_, p_.data(), pressure.device_result(), squares_.data(), {progress_.data()}});
    };

    graphsolve::Replay graph(device_);
    if (captured) graph.record(step);
    const graphsolve::GraphCounts before = pressure.graph_counts();
    const auto start = std::chrono::steady_clock::now();
    for (int count = 0; count < steps_; ++count) captured ? graph.launch() : step(nullptr);
    graphsolve::GraphCounts counts = graph.graph_counts();
    counts += pressure.graph_counts();
    std::vector<double> tally = progress_.download();
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;

    const Progress progress{tally.data()};
    std::cout << name << (captured ? ", captured: " : ", waiting: ") << steps_ << " steps at "
              << steps_ / seconds.count() << " a second, " << progress.iterations() / steps_
              << " iterations each, " << progress.failures() << " failed\n";
    bool is_sound = progress.failures() == 0;
    if (captured && pressure.is_on_gpu()) {
      const std::int64_t instantiations = counts.instantiations - before.instantiations;
      const std::int64_t waits = counts.host_syncs - before.host_syncs;
      std::cout << "  " << instantiations << " instantiation, and " << waits << " waits on the host\n";
      is_sound = is_sound && instantiations == 1 && waits == 0;
    }
    return {p_.download(), squares_.download(), is_sound};
  }

  graphsolve::Device device_;
  int n_, steps_;
  Array inverse_density_{device_, cells()};
  Array b_{device_, cells()};
  Array p_{device_, cells()};
  Array squares_{device_, cells()};
  Array progress_{device_, Progress::size};
  std::optional<Array> values_;
};

double relative_difference(const std::vector<double>& values, const std::vector<double>& reference) {
  double difference = 0;
  double size = 0;
  for (std::size_t n = 0; n < values.size(); ++n) {
    difference += (values[n] - reference[n]) * (values[n] - reference[n]);
    size += reference[n] * reference[n];
  }
  return std::sqrt(difference / size);
}

bool agree(const Outcome& captured, const Outcome& waiting) {
  const double at_the_end = relative_difference(captured.p, waiting.p);
  const double on_the_way = relative_difference(captured.squares, waiting.squares);
  std::cout << "  the answers differ by " << at_the_end << " at the end, and " << on_the_way << " on the way\n";
  return captured.is_sound && waiting.is_sound && at_the_end <= 1e-6 && on_the_way <= 1e-6;
}

}  // namespace

int main(int argc, char** argv) try {
  const graphsolve::Device device = example_device();
  const int usual_steps = device.is_gpu() ? 1000 : 24;
  const int n = argc > 1 ? std::stoi(argv[1]) : 128;
  const int steps = argc > 2 ? std::stoi(argv[2]) : usual_steps;
  if (n < 8 || n > 2048 || steps < 1)
    throw std::invalid_argument("usage: example_moving_blob [CELL COUNT, 8 TO 2048 [STEP COUNT]]");

  std::cout << device.name() << '\n';
  bool all_agree = true;
  for (const auto way : {&Simulation::on_a_grid, &Simulation::on_csr_arrays}) {
    const Outcome captured = (Simulation(device, n, steps).*way)(true);
    const Outcome waiting = (Simulation(device, n, steps).*way)(false);
    all_agree = agree(captured, waiting) && all_agree;
  }
  return all_agree ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
