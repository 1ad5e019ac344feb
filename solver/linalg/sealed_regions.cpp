#include "solver/linalg/sealed_regions.hpp"

#include "solver/linalg/pattern_kernels.hpp"
#include "solver/linalg/region_kernels.hpp"

namespace graphsolve {
namespace {

/// Lone cells of a grid need room, which a matrix's empty rows do not.
Count usual_room(Count entries, bool is_matrix) {
  return std::min(entries, std::max<Count>(entries / 64, is_matrix ? 256 : 4096));
}

}  // namespace

void SealedRegions::plan(Executor& executor, const Lattice& lattice, View<const double> weights,
                         Count regions) {
  weights_ = weights;
  // Along the slowest axis a thread seldom leaves its region, and neighbouring threads read side by side.
  stride_ = std::max(SumByRegion::run, lattice.cells[2] > 1 ? lattice.stride(2) : 0);
  if (lattice.cells[2] == 1 && lattice.cells[1] > 1) stride_ = std::max(stride_, lattice.stride(1));
  members_.ensure_size(executor, weights.size + 1);
  regions_.ensure_size(executor,
                       std::clamp(regions, usual_room(weights.size, weights.data == nullptr), weights.size));
  state_.ensure_size(executor, 1);
  executor.zero(state_.data(), state_.bytes());
  executor.zero(members_.data(), sizeof(Index));
}

void SealedRegions::plan_for_matrix(Executor& executor, Count rows, Count regions, const Flag* applies) {
  applies_ = applies;
  plan(executor, Lattice(rows, {}), {nullptr, rows}, regions);
}

void SealedRegions::plan_reordered(Executor& executor, const SealedRegions& original, const Index* order) {
  order_ = order;
  weights_ = original.weights_;
  applies_ = original.applies_;
  stride_ = original.stride_;
  members_.ensure_size(executor, original.members_.size());
  rhs_weights_.ensure_size(executor, original.rhs_weights_.size());
  regions_ = Buffer<Region>::borrow(executor, original.regions_.data(), original.room());
  state_ = Buffer<RegionState>::borrow(executor, original.state(), 1);
}

void SealedRegions::record_reordering(Recorder& rec, const SealedRegions& original) const {
  rec.only_if(applies_, [&] {
    rec.run(weights_.size,
            ReorderRegions{order_, original.labels(), labels(), original.rhs_weights(), rhs_weights_.data()});
  });
}

void SealedRegions::take_rhs_weights(Executor& executor, Buffer<double> weights) {
  if (rhs_weights_.size() == 0) {
    rhs_weights_ = std::move(weights);
  } else {
    executor.copy(rhs_weights_.data(), weights.data(), weights.bytes());
  }
}

double SealedRegions::bytes(Count entries, bool is_matrix) {
  return static_cast<double>(entries) * sizeof(Index) +
         static_cast<double>(usual_room(entries, is_matrix)) * sizeof(Region);
}

void SealedRegions::record_labels(Recorder& rec, Verdict* verdict) const {
  rec.run(1, FillIndices{&state_.data()->count, 0});
  rec.run(weights_.size, NumberRegions{members_.data(), regions_.view(), state_.data(), verdict});
  rec.run(weights_.size, LabelRegions{members_.data()});
}

void SealedRegions::record_volumes(Recorder& rec) const {
  rec.only_if(applies_ != nullptr ? applies_ : &state_.data()->count, [&] {
    record_sums(rec, RegionSum::volume, nullptr);
    if (rhs_weights() != nullptr) record_sums(rec, RegionSum::rhs_volume, nullptr);
  });
}

void SealedRegions::record_rhs_means(Recorder& rec, View<const double> b) const {
  if (applies_ != nullptr) rec.run(b.size, MeasureEmptyRows{view(), b.data, order_, state_.data()});
  // The second pass removes the first one's rounding error, so that a constant minus its mean is exactly zero.
  for (const RegionSum of : {RegionSum::rhs, RegionSum::rest_of_rhs}) record_sums(rec, of, b.data);
}

void SealedRegions::record_removal(Recorder& rec, View<double> x, RegionSum of) const {
  record_sums(rec, of, x.data);
  rec.run(x.size, SubtractRegionMeans{view(), x});
}

void SealedRegions::record_sums(Recorder& rec, RegionSum of, const double* values) const {
  const bool is_of_rhs = of != RegionSum::volume && of != RegionSum::solution && rhs_weights() != nullptr;
  const RegionTerms terms{of, view(), is_of_rhs ? rhs_weights() : weights_.data, values, state_.data()};
  rec.run(weights_.size, FindRegionUnit{terms});
  rec.run(SumByRegion::threads_for(weights_.size, stride_),
          SumByRegion{terms, static_cast<Index>(weights_.size), stride_});
  rec.run(regions_.size(), FinishRegionSums{terms});
}

}  // namespace graphsolve
