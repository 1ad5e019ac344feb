#pragma once

#include "solver/fields/discrete_system.hpp"
#include "solver/fields/grid_problem.hpp"
#include "solver/linalg/callers_array.hpp"
#include "solver/operators/grid/stencil_operator.hpp"

namespace graphsolve {

/// A grid problem, discretised on its own grid without refinement.
class StencilSystem : public DiscreteSystem {
 public:
  /// Takes another problem of the same kind on the same cells. Arrays are reused.
  virtual void set_problem(GridProblem problem, double t) = 0;
  virtual const GridProblem& problem() const = 0;
  virtual StencilOperator& matrix() const = 0;

  /// Samples a field at the centres of the unknown cells, where it must be finite. Other cells get what a
  /// solution has there.
  virtual void sample(const Field& field, double t, View<double> values) = 0;
  /// Marks the box's cells that are solid at the present time. The list is empty if the problem has no `solid`.
  virtual std::vector<bool> solid_cells() { return {}; }
  /// What b becomes for the matrix that `assemble` gives.
  virtual std::vector<double> symmetric_rhs(View<const double> b) const {
    return to_host(matrix().executor(), b);
  }

  void set_shift(double shift) final { matrix().set_shift(shift); }
  const LinearOperator& linear_operator() const final { return matrix(); }
  void record_unshifted(Recorder& rec, View<const double> x, View<double> y) const final {
    matrix().record_unshifted(rec, x, y);
  }

 protected:
  /// Calls `fill` with a dense array over the box, which is the vector itself unless the grid is shared.
  void fill_box(View<double> vector, const std::function<void(View<double>)>& fill) {
    if (matrix().share() == nullptr) {
      fill(vector);
      return;
    }
    const Extent counts = problem().box().extent();
    const Buffer<double> dense = matrix().layout().scratch().take<double>(matrix().executor(), counts.cells());
    fill(dense.view());
    run_now(matrix().executor(), [&](Recorder& rec) {
      record_copy(rec, counts, {StridedView<const double>::dense(dense.data(), counts), box_of(vector)});
    });
  }

  StridedView<double> box_of(View<double> vector) const {
    const Layout& layout = matrix().layout();
    return layout.lattice.box_from(vector.data, layout.own_box().first);
  }
};

}  // namespace graphsolve
