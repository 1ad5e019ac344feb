#include "solver/preconditioners/split/split_multigrid.hpp"

#include "solver/preconditioners/split/finest_kernels.hpp"

namespace graphsolve {

bool needs_split_multigrid(const StencilOperator& a) {
  // In cross-sections of the box. One large bubble has a hundredth, at its rim.
  constexpr double most_thin_area = 0.1;
  if (a.weights() != nullptr) return true;
  const auto stored = a.stored();
  if (!stored) return false;
  // Every update judges, so a sample must do. It keeps about eight rows of each plane.
  const Lattice& lattice = a.layout().lattice;
  const Index rows_a_run = std::max(1, std::min(lattice.cells[1], lattice.cells[2]) / 8);
  const Count samples = Count{lattice.cells[1] * lattice.cells[2] / rows_a_run} * lattice.cells[0];
  const Tally layers =
      HostReduction<Tally>(a.executor())(samples, CountThinLayers{{}, {lattice, *stored, nullptr}, rows_a_run});
  return static_cast<double>(layers.value()) > most_thin_area * static_cast<double>(samples);
}

void SplitMultigrid::make_plan(const Options& options) {
  const auto* grid = dynamic_cast<const StencilOperator*>(&a());
  if (grid == nullptr || !grid->stored())
    throw InputError("split multigrid needs a grid with stored coefficients");
  if (!hierarchy_ || options.precision != precision_) {
    precision_ = options.precision;
    hierarchy_.reset();
    hierarchy_ = (precision_ == Precision::mixed ? make_split_hierarchy<float>
                                                 : make_split_hierarchy<double>)(executor());
  }
  hierarchy_->plan(*grid);
}

double SplitMultigrid::bytes(const SystemShape& shape, const Options& options) {
  return shape.grid ? split_hierarchy_bytes(shape.grid->grid, options.precision) : 0;
}

}  // namespace graphsolve
