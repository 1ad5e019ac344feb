#include "solver/preconditioners/split/split_multigrid.hpp"

#include "solver/preconditioners/split/finest_kernels.hpp"

namespace graphsolve {

bool needs_split_multigrid(const StencilOperator& a, bool reproducible) {
  // The area is in cross-sections of the box. One large bubble has a hundredth, at its rim.
  constexpr double most_thin_area = 0.1;
  if (a.weights() != nullptr) return true;
  const auto stored = a.stored();
  if (!stored) return false;
  // Every update judges, so a sample must do. It keeps about eight rows of each plane.
  const Extent& all = a.grid().cells;
  const Selection own = a.layout().own_box();
  const Count rows_a_run = reproducible ? 1 : std::max<Count>(1, std::min(all[1], all[2]) / 8);
  const Count samples = own.counts[1] * own.counts[2] / rows_a_run * own.counts[0];
  const CountThinLayers count{{},
                              {a.layout().lattice, *stored, nullptr},
                              own,
                              Lattice(all, {}).cells,
                              a.layout().numbering().spans,
                              static_cast<Index>(rows_a_run),
                              reproducible};
  const Tally layers = HostReduction<Tally>(a.executor())(samples, count, a.layout().network());
  const Count all_samples = all[1] * all[2] / rows_a_run * all[0];
  return static_cast<double>(layers.value()) > most_thin_area * static_cast<double>(all_samples);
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
  hierarchy_->plan(*grid, options.reproducible);
}

double SplitMultigrid::bytes(const SystemShape& shape, const Options& options) {
  return shape.grid ? split_hierarchy_bytes(shape.grid->grid, options.precision) : 0;
}

}  // namespace graphsolve
