#include "solver/linalg/sealed_regions.hpp"

#include "solver/linalg/pattern_kernels.hpp"
#include "solver/linalg/region_kernels.hpp"

namespace graphsolve {
namespace {

Count usual_room(Count entries) { return std::min(entries, std::max<Count>(entries / 64, 4096)); }

}  // namespace

void SealedRegions::plan(Executor& executor, const Lattice& lattice, View<const double> weights,
                         Count regions) {
  weights_ = weights;
  // Along the slowest axis a thread seldom leaves its region, and neighbouring threads read side by side.
  stride_ = std::max(SumByRegion::run, lattice.cells[2] > 1 ? lattice.stride(2) : 0);
  if (lattice.cells[2] == 1 && lattice.cells[1] > 1) stride_ = std::max(stride_, lattice.stride(1));
  members_.ensure_size(executor, weights.size + 1);
  regions_.ensure_size(executor, std::clamp(regions, usual_room(weights.size), weights.size));
  state_.ensure_size(executor, 1);
  executor.zero(members_.data(), sizeof(Index));
}

double SealedRegions::bytes(Count entries) {
  return static_cast<double>(entries) * sizeof(Index) +
         static_cast<double>(usual_room(entries)) * sizeof(Region);
}

void SealedRegions::record_labels(Recorder& rec, Verdict* verdict) const {
  Index* count = &state_.data()->count;
  rec.run(1, FillIndices{count, 0});
  rec.run(weights_.size, NumberRegions{members_.data(), regions_.view(), state_.data(), verdict});
  rec.run(weights_.size, LabelRegions{members_.data()});
  rec.only_if(count, [&] { record_sums(rec, RegionSum::volume, nullptr); });
}

void SealedRegions::record_rhs_means(Recorder& rec, View<const double> b) const {
  // The second pass removes the first one's rounding error, so that a constant minus its mean is exactly zero.
  for (const RegionSum of : {RegionSum::rhs, RegionSum::rest_of_rhs}) record_sums(rec, of, b.data);
}

void SealedRegions::record_removal(Recorder& rec, View<double> x) const {
  record_sums(rec, RegionSum::vector, x.data);
  rec.run(x.size, SubtractRegionMeans{view(), x});
}

void SealedRegions::record_sums(Recorder& rec, RegionSum of, const double* values) const {
  const RegionTerms terms{of, view(), weights_.data, values, state_.data()};
  rec.run(weights_.size, FindRegionUnit{terms});
  rec.run(SumByRegion::threads_for(weights_.size, stride_),
          SumByRegion{terms, static_cast<Index>(weights_.size), stride_});
  rec.run(regions_.size(), FinishRegionSums{terms});
}

}  // namespace graphsolve
