#include "solver/linalg/prefix_sum.hpp"

#include "solver/linalg/prefix_sum_kernels.hpp"

namespace graphsolve {
namespace {

constexpr Count most_tiers = 4;

/// The first tier's last place holds no count.
ChunkKernel chunks_of(const std::vector<View<Index>>& tiers, std::size_t n) {
  return {tiers[n].data, static_cast<Index>(tiers[n].size - (n == 0 ? 1 : 0))};
}

}  // namespace

PrefixSum::PrefixSum(Executor& executor, Count places)
    : storage_(executor, places / (scan_chunk - 1) + most_tiers), totals_(executor, 2) {}

std::vector<View<Index>> PrefixSum::tiers_over(View<Index> counts) const {
  std::vector<View<Index>> tiers{counts};
  for (Index* next = storage_.data(); tiers.size() == 1 || tiers.back().size > 1; next += tiers.back().size)
    tiers.push_back({next, (tiers.back().size + scan_chunk - 1) / scan_chunk});
  return tiers;
}

void PrefixSum::record_total(Recorder& rec, View<Index> counts) const {
  const std::vector<View<Index>> tiers = tiers_over(counts);
  for (std::size_t n = 0; n == 0 || n + 2 < tiers.size(); ++n)
    rec.run(tiers[n + 1].size,
            SumChunks{chunks_of(tiers, n), {totals_.data() + (n == 0 ? 0 : 1)}, tiers[n + 1].data});
}

void PrefixSum::record_offsets(Recorder& rec, View<Index> counts) const {
  const std::vector<View<Index>> tiers = tiers_over(counts);
  for (std::size_t n = tiers.size() - 1; n > 0; --n)
    rec.run(tiers[n].size, ScanChunks{chunks_of(tiers, n - 1), static_cast<Index>(tiers[n - 1].size),
                                      n + 1 < tiers.size() ? tiers[n].data : nullptr});
}

}  // namespace graphsolve
