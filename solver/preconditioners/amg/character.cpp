#include "solver/preconditioners/amg/character.hpp"

#include "solver/preconditioners/amg/character_kernels.hpp"
#include "solver/preconditioners/votes.hpp"

namespace graphsolve {

Signs signs_of(const CsrOperator& a) {
  using enum CountSigns::Kind;
  const auto share = count_votes(a, a.view().rows, CountSigns{{}, a.sparse_rows()});
  return {share(overdrawn) > 0, share(mixed) > 0.1, share(balanced) > 0.5,
          share(balanced) > 0.5 && share(oblique) > 0.5, share(negative) > 0.5 ? -1.0 : 1.0};
}

bool couplings_disagree(const CsrOperator& a, const double* mode) {
  return count_votes(a, a.view().rows,
                     CountDisagreement{{}, a.sparse_rows(), mode})(CountDisagreement::disagreeing) > 0.05;
}

FlowCharacter flow_of(const CsrOperator& a) {
  const SampleKernel sample = sample_of(a, 8192);
  const auto share = count_votes(a, sample.samples, CountFlow{sample, {}});
  return {share(CountFlow::one_sided) > 0.2, share(CountFlow::central) > 0.02};
}

Index elastic_block_of(const CsrOperator& a, UnknownOrder order) {
  const Count rows = a.layout().global_size();
  const SampleKernel sample = sample_of(a, 512);
  for (const Index block : {3, 2}) {
    const auto splits_a_node = [&](Count first_row) { return first_row % block != 0; };
    if (splits_a_node(rows) || (a.share() != nullptr && std::ranges::any_of(a.share()->starts, splits_a_node)))
      continue;
    const CountElasticRows kernel{sample,
                                  {},
                                  block,
                                  order == UnknownOrder::by_component ? rows / block : 0,
                                  a.layout().numbering().numbers};
    if (count_votes(a, sample.samples, kernel)(CountElasticRows::elastic) > 0.4) return block;
  }
  return 1;
}

}  // namespace graphsolve
