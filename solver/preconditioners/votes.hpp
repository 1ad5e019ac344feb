#pragma once

#include "graphs/ranks/network.hpp"
#include "solver/operators/csr/csr_operator.hpp"
#include "solver/preconditioners/vote_kernels.hpp"

namespace graphsolve {

inline SampleKernel sample_of(const CsrOperator& a, Index most) {
  return {a.sparse_rows(), std::min(a.view().rows, most)};
}

/// Returns a function that gives each kind's share of the rows that are `coupled`.
template <class K>
auto count_votes(const CsrOperator& a, Index items, const K& kernel) {
  const auto votes = HostReduction<typename K::Accumulator>(a.executor())(items, kernel, a.layout().network());
  return [votes](typename K::Kind kind) {
    return static_cast<double>(votes.of.at(kind).value()) /
           static_cast<double>(std::max<Count>(votes.of.at(K::coupled).value(), 1));
  };
}

}  // namespace graphsolve
