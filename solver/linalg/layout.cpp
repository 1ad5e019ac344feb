#include "solver/linalg/layout.hpp"

#include "solver/linalg/sealed_regions.hpp"
#include "solver/linalg/vector_kernels.hpp"

namespace graphsolve {

double Layout::total_weight() const {
  return std::visit([](const auto& kind) { return kind.total; }, weights);
}

Selection Layout::own_box() const {
  if (share == nullptr) return Selection::box({}, lattice.extent());
  return share->own.is_all() ? Selection::box({}, share->extent) : share->own;
}

RegionView Layout::region_view() const { return regions != nullptr ? regions->view() : RegionView(); }

void Layout::fit(Executor& executor, Buffer<double>& vector) const {
  if (arrays != nullptr) {
    arrays->fit(vector, size / arrays->items());
  } else {
    vector.ensure_size(executor, size);
  }
}

void Layout::dot(Recorder& rec, View<const double> x, View<const double> y, double* result) const {
  reduce(rec, DotProduct{runtime_weights(), x, y, result});
}

void Layout::measure_mean(Recorder& rec, const BoxView<const double>& x, double* mean, bool refine) const {
  std::visit([&]<class W>(const W& kind) { reduce(rec, MeasureMean<W>{kind, x, mean, refine}); }, weights);
}

void Layout::remove_mean(Recorder& rec, View<double> x, double* mean) const {
  measure_mean(rec, x, mean);
  run(rec, SubtractMean{x, mean});
}

void Layout::clear_gaps(Recorder& rec, View<double> x) const {
  if (has_gaps) run(rec, FillGaps{runtime_weights(), nullptr, x});
}

void Layout::fill_gaps(Recorder& rec, View<double> solution) const {
  if (has_gaps) run(rec, FillGaps{runtime_weights(), gap_values, solution});
}

Difference Layout::difference(Executor& executor, View<const double> x, View<const double> y) const {
  const Distance distance = std::visit(
      [&]<class W>(const W& kind) { return measure(executor, MeasureDistance<W>{{}, kind, x, y}); }, weights);
  return {distance.norm.value() / std::sqrt(total_weight()), distance.largest.value()};
}

}  // namespace graphsolve
