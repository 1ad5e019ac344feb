#include "solver/preconditioners/amg/lanczos.hpp"

#include <Eigen/Eigenvalues>

#include "solver/linalg/scaling.hpp"
#include "solver/linalg/sealed_regions.hpp"
#include "solver/linalg/vector_kernels.hpp"
#include "solver/preconditioners/amg/lanczos_kernels.hpp"

namespace graphsolve {
namespace {

/// Follows the residuals of CG, and of the method that minimises them.
double iterations_at_this_rate(std::span<const double> diagonal, std::span<const double> beside) {
  double pivot = diagonal.front();
  double residual = 1;
  double inverse_squares = 1;
  for (std::size_t n = 0; n < beside.size(); ++n) {
    residual *= beside[n] / pivot;
    inverse_squares += 1 / (residual * residual);
    pivot = diagonal[n + 1] - beside[n] * beside[n] / pivot;
  }
  const double bits = rough_log2(std::min(inverse_squares, 0x1p100)) / 2;
  constexpr double wanted_bits = 26.6;
  return wanted_bits * static_cast<double>(beside.size()) / std::max(bits, 0.1);
}

}  // namespace

void fill_probe(const CsrOperator& a, View<double> probe, double lowest, unsigned seed) {
  const Layout& layout = a.layout();
  const Buffer<double> mean(a.executor(), 1);
  run_now(a.executor(), [&](Recorder& rec) {
    rec.make_reproducible();
    layout.run(rec, FillProbe{a.view(), layout.numbering(), lowest, seed, probe.data});
    if (a.has_constant_null_space()) layout.remove_mean(rec, probe, mean.data());
    if (a.has_separate_regions()) layout.regions->record_removal(rec, probe, RegionSum::residual);
  });
}

Lanczos::Lanczos(Executor& executor, const Pencil& pencil, Buffer<double> start, int steps, Basis basis)
    : executor_(executor),
      layout_(pencil.layout),
      basis_(executor, (basis == Basis::kept ? steps : 1) * layout_.size) {
  const Buffer<double> w = std::move(start);
  const std::array v{Buffer<double>(executor, layout_.size), Buffer<double>(executor, layout_.size)};
  const Buffer<LanczosProducts> products(executor, steps);
  run_now(executor, [&](Recorder& rec) {
    rec.make_reproducible();
    for (int step = 0; step < steps; ++step) {
      LanczosProducts* now = products.data() + step;
      const LanczosKernel shared{now, pencil.sign, w.data(), v.at(step % 2).data()};
      const View<double> z = basis_vector(basis == Basis::kept ? step : 0);
      pencil.preconditioner(rec, w.view(), z);
      layout_.dot(rec, w.view(), z, &now->rho);
      layout_.run(rec, NormalisePair{shared, z.data});
      pencil.a(rec, z, w.view());
      layout_.dot(rec, w.view(), z, &now->alpha);
      if (step + 1 < steps)
        layout_.run(rec, AdvanceLanczos{shared, step > 0 ? v.at(1 - step % 2).data() : nullptr});
    }
  });

  // Below this, the vectors so far span all that the start reaches.
  constexpr double rounding = 1e-10;
  std::vector<double> diagonal;
  std::vector<double> beside;
  for (const auto [rho, alpha] : products.download()) {
    const double square = pencil.sign * rho;
    if (!diagonal.empty() && std::fabs(square) <= rounding) break;
    if (!(square > 0) || !std::isfinite(square) || !std::isfinite(alpha)) return;
    if (!diagonal.empty()) beside.push_back(std::sqrt(square));
    diagonal.push_back(pencil.sign * alpha);
  }
  analyse(diagonal, beside);
}

void Lanczos::analyse(std::span<const double> diagonal, std::span<const double> beside) {
  using Vector = Eigen::Map<const Eigen::VectorXd>;
  const Eigen::Index size = std::ssize(diagonal);
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
  solver.computeFromTridiagonal(Vector(diagonal.data(), size), Vector(beside.data(), size - 1));
  // A singular matrix may come out below zero, by some roundings of a cycle in FP32.
  constexpr double surely_negative = -1e-5;
  constexpr double zero = 1e-7;
  if (solver.info() != Eigen::Success || solver.eigenvalues()[0] < surely_negative) return;
  lowest_ = std::max(solver.eigenvalues()[0], zero);
  // Neighbouring estimates of a dense spectrum differ up to ninefold. A body has up to six null vectors.
  Eigen::Index strays = 0;
  for (Eigen::Index n = 1; n < std::min<Eigen::Index>(size, 7); ++n) {
    if (solver.eigenvalues()[n] > 40 * solver.eigenvalues()[n - 1]) strays = n;
  }
  lowest_nonzero_ = std::max(solver.eigenvalues()[strays], zero);
  iterations_ = strays == 0 ? iterations_at_this_rate(diagonal, beside) : 10 / std::sqrt(lowest_nonzero_);
  const Eigen::MatrixXd& vectors = solver.eigenvectors();
  // Eigen's own products would sum in an order that depends on the CPU.
  for (Eigen::Index row = 0; row < size; ++row) {
    slowest_.push_back(vectors(row, 0));
    double sum = 0;
    for (Eigen::Index n = 0; n < size; ++n)
      sum += vectors(row, n) * vectors(0, n) / std::max(solver.eigenvalues()[n], zero);
    solution_.push_back(sum);
  }
}

View<double> Lanczos::basis_vector(std::size_t n) const {
  return {basis_.data() + static_cast<Count>(n) * layout_.size, layout_.size};
}

Buffer<double> Lanczos::combination(const std::vector<double>& weights) const {
  Buffer<double> sum(executor_, layout_.size);
  run_now(executor_, [&](Recorder& rec) {
    for (std::size_t n = 0; n < weights.size(); ++n)
      layout_.run(rec, Combine{weights[n], basis_vector(n), n > 0 ? 1.0 : 0.0, sum.view()});
  });
  return sum;
}

}  // namespace graphsolve
