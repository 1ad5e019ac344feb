#include "solver/preconditioners/transform/eigenvectors.hpp"

#include <Eigen/Eigenvalues>

#include "graphsolve/errors.hpp"

namespace graphsolve {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

/// The orthonormal eigenvectors of K with the masses' roots divided out on both sides.
MatrixXd symmetric_modes(const AxisOperator& axis, const VectorXd& roots) {
  const Index cells = axis.cells();
  const Eigen::Map<const VectorXd> links(axis.links.data(), cells + 1);
  const double unit = std::max(axis.largest_eigenvalue(), std::numeric_limits<double>::min());
  const VectorXd diagonal = (links.head(cells) + links.tail(cells)).cwiseQuotient(roots.cwiseAbs2()) / unit;
  const VectorXd beside =
      -links.segment(1, cells - 1).cwiseQuotient(roots.head(cells - 1).cwiseProduct(roots.tail(cells - 1))) /
      unit;
  Eigen::SelfAdjointEigenSolver<MatrixXd> solver;
  if (axis.is_periodic) {
    MatrixXd lower = diagonal.asDiagonal();
    lower.diagonal(-1) = beside;
    lower(cells - 1, 0) -= links[0] / (roots[0] * roots[cells - 1]) / unit;
    solver.compute(lower);
  } else {
    solver.computeFromTridiagonal(diagonal, beside);
  }
  if (solver.info() != Eigen::Success)
    throw InputError("preconditioner transform found no eigenvectors for this grid; use multigrid");
  return solver.eigenvectors();
}

/// The energy is a sum of squares, which keeps the digits of small eigenvalues.
double energy(const AxisOperator& axis, const double* mode) {
  const Index last = axis.cells() - 1;
  const auto squared = [](double value) { return value * value; };
  double sum = axis.is_periodic
                   ? axis.links.front() * squared(mode[0] - mode[last])
                   : axis.links.front() * squared(mode[0]) + axis.links.back() * squared(mode[last]);
  for (Index at = 1; at <= last; ++at) sum += axis.links[at] * squared(mode[at] - mode[at - 1]);
  return sum;
}

}  // namespace

Modes find_modes(const AxisOperator& axis) {
  const Index cells = axis.cells();
  const VectorXd roots = Eigen::Map<const VectorXd>(axis.masses.data(), cells).cwiseSqrt();
  MatrixXd modes = symmetric_modes(axis, roots);
  if (axis.is_closed()) {
    const VectorXd constant = roots.normalized();
    for (Index k = 1; k < cells; ++k) modes.col(k) -= constant.dot(modes.col(k)) * constant;
  }
  modes.array().colwise() /= roots.array();
  if (axis.is_closed()) modes.col(0).setConstant(1 / roots.norm());

  Modes found{{}, {modes.data(), modes.data() + modes.size()}};
  for (Index k = 0; k < cells; ++k) found.eigenvalues.push_back(energy(axis, modes.col(k).data()));
  return found;
}

}  // namespace graphsolve
