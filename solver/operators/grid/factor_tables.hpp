#pragma once

#include "graphs/core/buffer.hpp"
#include "solver/operators/grid/factored_stencil.hpp"

namespace graphsolve {

/// Holds the arrays of a FactoredStencil.
class FactorTables {
 public:
  /// The factors' edges are in the executor's memory.
  void plan(Executor& executor, const Factors& factors) {
    metric_.ensure_size(executor, factors.geometry.is_angle(1) ? factors.cells(0) : 0);
    for (int axis = 0; axis < 3; ++axis) {
      axes_.at(axis).ensure_size(executor, Count{3} * factors.cells(axis));
      run_now(executor, factors.cells(axis),
              TabulateFactors{factors, axis, table(axis), axis == 0 ? metric_.data() : nullptr});
    }
  }

  template <int D>
  FactoredStencil<D> stencil(const Lattice& lattice, double reaction) const {
    return {{lattice, {{table(0), table(1), table(2)}, metric_.data(), reaction}},
            {{table(0).root_of_mass, table(1).root_of_mass, table(2).root_of_mass}}};
  }

 private:
  AxisTable table(int axis) const {
    const Count cells = axes_.at(axis).size() / 3;
    double* first = axes_.at(axis).data();
    return {first, first + cells, first + 2 * cells};
  }

  std::array<Buffer<double>, 3> axes_;
  Buffer<double> metric_;
};

}  // namespace graphsolve
