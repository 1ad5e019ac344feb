#include "solver/grid/field_sampler.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "solver/grid/setup_kernels.hpp"
#include "solver/linalg/vector_kernels.hpp"

namespace graphsolve {

FieldSampler::FieldSampler(Executor& executor, const Grid& grid, Field field, Sign sign)
    : executor_(&executor), grid_(grid), field_(std::move(field)), sign_(sign), find_refused_(executor) {
  if (!field_.values) return;
  const std::vector<double>& values = *field_.values;
  if (std::ssize(values) != grid.cells.cells()) {
    throw InputError(
        fmt::format("{}: has {} values for {} cells", field_.origin, values.size(), grid.cells.cells()));
  }
  const auto refused = std::ranges::find_if(values, [&](double value) { return !allows(value); });
  if (refused != values.end()) refuse_cell({refused - values.begin(), *refused}, 0);
}

void FieldSampler::sample(double t, View<double> values) {
  if (field_.values) {
    // A field that is asked for again, as in time stepping, stays on the device from then on.
    const std::size_t bytes = field_.values->size() * sizeof(double);
    if (was_sampled_ && uploaded_.size() == 0) uploaded_ = Buffer<double>(*executor_, *field_.values);
    executor_->copy(values.data, was_sampled_ ? uploaded_.data() : field_.values->data(), bytes);
    was_sampled_ = true;
  } else if (field_.is_uniform()) {
    run_now(*executor_, values.size, Fill{values, uniform_value(t)});
  } else {
    const FirstFound refused =
        find_refused_(grid_.cells, SampleFormula{{}, grid_, code(), t, sign_ == Sign::positive, values});
    if (refused.found()) refuse_cell(refused, t);
  }
}

CellValues FieldSampler::sample(double t, Buffer<double>& storage) {
  if (field_.is_uniform()) return {{}, uniform_value(t)};
  storage.ensure_size(*executor_, grid_.cells.cells());
  sample(t, storage.view());
  return {StridedView<const double>::dense(storage.data(), grid_.cells)};
}

void FieldSampler::add_wall_term(double t, Side side, const GridCoefficients& coefficients, View<double> b) {
  if (field_.values) throw InputError(field_.origin + ": a boundary value is a number or a formula");
  if (field_.is_uniform() && uniform_value(t) == 0) return;
  Extent layer = grid_.cells;
  layer.counts.at(side.axis) = 1;
  const AddWallTerm kernel{{},
                           grid_,
                           Lattice(grid_.cells, {}),
                           side,
                           coefficients.walls.at(side.number()),
                           coefficients.diffusion.at(side.axis),
                           code(),
                           t,
                           b};
  const FirstFound refused = find_refused_(layer, kernel);
  if (refused.found()) {
    const std::string place = grid_.describe(kernel.face_centre(cell_of(refused.index)));
    refuse(refused.value, fmt::format(" on {} at {}", side.name(), place), t);
  }
}

bool FieldSampler::allows(double value) const {
  return std::isfinite(value) && (sign_ == Sign::any || value > 0);
}

double FieldSampler::uniform_value(double t) const {
  const double value = field_.formula.at_time(t);
  if (!allows(value)) refuse(value, " everywhere", t);
  return value;
}

FormulaCode FieldSampler::code() {
  if (code_.size() == 0) code_ = Buffer<Instruction>(*executor_, field_.formula.code());
  return {code_.data(), static_cast<Index>(code_.size())};
}

Cell FieldSampler::cell_of(Count index) const {
  return cell_from_index(static_cast<Index>(index), static_cast<Index>(grid_.cells[0]),
                         static_cast<Index>(grid_.cells[1]));
}

void FieldSampler::refuse(double value, const std::string& place, double t) const {
  throw InputError(fmt::format("{}: is {}{}{}; it must be {}", field_.origin,
                               std::isnan(value) ? "not a number" : fmt::format("{:.6g}", value), place,
                               field_.varies_in_time() ? fmt::format(" when t = {:.6g}", t) : "",
                               sign_ == Sign::positive ? "positive and finite" : "finite"));
}

void FieldSampler::refuse_cell(const FirstFound& found, double t) const {
  const Cell cell = cell_of(found.index);
  refuse(found.value,
         fmt::format(" at {} (cell {})", grid_.describe(grid_.centre(cell, t)),
                     fmt::join(cell.at.begin(), cell.at.begin() + grid_.dimensions, ", ")),
         t);
}

}  // namespace graphsolve
