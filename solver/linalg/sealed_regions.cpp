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

template <class K>
void SealedRegions::run_over_own(Recorder& rec, const K& kernel, Network* network) const {
  const Extent extent = share_ != nullptr ? share_->extent : weights_.size;
  const Selection own = share_ != nullptr ? share_->own : Selection();
  if constexpr (Reduction<K>) {
    rec.sum_over(network, extent, kernel, own);
  } else {
    rec.run(extent, kernel, own);
  }
}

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
  executor.zero(members_.data(), share_ != nullptr ? members_.bytes() : sizeof(Index));
  fragments_.reset();
  if (share_ != nullptr) fragments_.emplace(*share_, labels(), regions_.view(), state(), most_shared_);
}

bool SealedRegions::outgrows_shared_room() {
  if (!fragments_) return false;
  // A table that is at most a quarter full stays quick, and lets regions come and go.
  const Count wanted = 4 * std::ranges::max(network()->communicator().gather(fragments_->shared()));
  if (wanted <= most_shared_) return false;
  most_shared_ = static_cast<Count>(std::bit_ceil(static_cast<std::size_t>(wanted)));
  return true;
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
  rec.run(1, FillIndices{&state_.data()->numbered, 0});
  run_over_own(rec, NumberRegions{members_.data(), regions_.view(), state_.data(), verdict});
  run_over_own(rec, LabelRegions{members_.data()});
}

void SealedRegions::record_volumes(Recorder& rec) const {
  rec.only_if(applies_ != nullptr ? applies_ : &state_.data()->count, [&] {
    record_sums(rec, RegionSum::volume);
    if (rhs_weights() != nullptr) record_sums(rec, RegionSum::rhs_volume);
  });
}

void SealedRegions::record_rhs_means(Recorder& rec, const BoxView<const double>& b) const {
  if (applies_ != nullptr)
    run_over_own(rec, MeasureEmptyRows{view(), b, order_, numbering(), state_.data()}, network());
  // The second pass removes the first one's rounding error, so that a constant minus its mean is exactly zero.
  for (const RegionSum of : {RegionSum::rhs, RegionSum::rest_of_rhs}) record_sums(rec, of, b);
}

void SealedRegions::record_removal(Recorder& rec, View<double> x, RegionSum of) const {
  record_sums(rec, of, x);
  run_over_own(rec, SubtractRegionMeans{view(), x});
}

void SealedRegions::record_sums(Recorder& rec, RegionSum of, const BoxView<const double>& values) const {
  const bool is_of_rhs = of != RegionSum::volume && of != RegionSum::solution && rhs_weights() != nullptr;
  const RegionTerms terms{of, view(), is_of_rhs ? rhs_weights() : weights_.data, values, state_.data()};
  run_over_own(rec, FindRegionUnit{terms}, network());
  rec.run(SumByRegion::threads_for(weights_.size, stride_),
          SumByRegion{terms, static_cast<Index>(weights_.size), stride_});
  if (fragments_) fragments_->record_sums(rec);
  rec.sum_over(of == RegionSum::rest_of_rhs ? network() : nullptr, regions_.size(),
               FinishRegionSums{terms, numbering()});
}

}  // namespace graphsolve
