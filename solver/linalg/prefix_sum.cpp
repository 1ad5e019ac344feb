#include "solver/linalg/prefix_sum.hpp"

#include "solver/linalg/pattern_kernels.hpp"

namespace graphsolve {

PrefixSum::PrefixSum(Executor& executor, Count places)
    : storage_(executor, places / (scan_chunk - 1) + scan_chunk), totals_(executor, 2) {}

std::vector<View<Index>> PrefixSum::tiers_over(View<Index> counts) const {
  std::vector<View<Index>> tiers{counts};
  for (Index* next = storage_.data(); tiers.size() == 1 || tiers.back().size > 1; next += tiers.back().size)
    tiers.push_back({next, (tiers.back().size + scan_chunk - 1) / scan_chunk});
  return tiers;
}

void PrefixSum::record_total(Recorder& rec, View<Index> counts) const {
  const std::vector<View<Index>> tiers = tiers_over(counts);
  rec.run(1, FillIndices{counts.data + counts.size - 1, 0});
  for (std::size_t n = 0; n == 0 || n + 2 < tiers.size(); ++n)
    rec.run(tiers[n + 1].size, SumChunks{{totals_.data() + (n == 0 ? 0 : 1)}, tiers[n], tiers[n + 1].data});
}

void PrefixSum::record_offsets(Recorder& rec, View<Index> counts) const {
  const std::vector<View<Index>> tiers = tiers_over(counts);
  for (std::size_t n = tiers.size() - 1; n > 0; --n)
    rec.run(tiers[n].size, ScanChunks{tiers[n - 1], n + 1 < tiers.size() ? tiers[n].data : nullptr});
}

}  // namespace graphsolve
