#include "solver/preconditioners/incomplete_lu.hpp"

#include "solver/preconditioners/ilu_kernels.hpp"
#include "solver/linalg/pattern_kernels.hpp"
#include "solver/linalg/vector_kernels.hpp"

namespace graphsolve {

IncompleteLu::IncompleteLu(Executor& executor, const CsrOperator& a)
    : executor_(executor),
      pivots_(executor, a.size()),
      z_(executor, a.size()),
      colours_(executor, a.size()),
      rows_by_colour_(executor, a.size()) {
  const PatternView given = a.sparse_rows();
  run_now(executor, a.size(), LabelSparseRows{given, colours_.data()});
  sorter_ = pattern_of_labels(executor, colours_.view(), given.width);
  pattern_ = product_pattern(executor, given, sorter_.view());
  values_ = Buffer<double>(executor, pattern_.columns.size());
  list_colours(colour_rows(a));
  refresh(a);
}

Index IncompleteLu::colour_rows(const CsrOperator& a) {
  const Pattern transpose = transposed_pattern(executor_, pattern_.view());
  run_now(executor_, a.size(), TakeDiagonal{a.sparse_rows(), pivots_.data()});
  run_now(executor_, a.size(), FillIndices{colours_.data(), nowhere});
  const HostReduction<ColouringProgress> round(executor_);
  while (true) {
    const ColouringProgress progress =
        round(a.size(), ColourRows{{}, {pattern_.view(), transpose.view()}, pivots_.data(), colours_.data()});
    if (progress.waiting.value() == 0) return static_cast<Index>(progress.last_colour.value()) + 1;
  }
}

void IncompleteLu::list_colours(Index count) {
  const Count rows = colours_.size();
  const Buffer<Index> offsets(executor_, rows + 1);
  colour_starts_ = {0};
  for (Index colour = 0; colour < count; ++colour) {
    run_now(executor_, rows, ListColour{colours_.data(), colour, offsets.data(), nullptr});
    const Count members = counts_to_offsets(executor_, offsets.view());
    run_now(
        executor_, rows,
        ListColour{colours_.data(), colour, offsets.data(), rows_by_colour_.data() + colour_starts_.back()});
    colour_starts_.push_back(colour_starts_.back() + members);
  }
}

void IncompleteLu::refresh(const CsrOperator& a) {
  const MatrixTraits& traits = a.traits();
  const bool may_be_definite = traits.symmetric && !traits.diagonal_has_both_signs && !traits.zero_diagonal_row;
  const Buffer<double> ones(executor_, sorter_.columns.size());
  run_now(executor_, ones.size(), Fill{ones.view(), 1});
  product_values(executor_, a.sparse_rows(), sorter_.with(ones), pattern_.view(), values_.data());
  run_now(executor_, [&](Recorder& rec) {
    rec.run(a.size(), TakeDiagonal{a.sparse_rows(), pivots_.data()});
    for (Index colour = 0; colour < colour_count(); ++colour)
      rec.run(rows_of(colour), FactoriseColour{factors(colour), may_be_definite});
  });
}

ColourOfFactors IncompleteLu::factors(Index colour) const {
  return {pattern_.view(), values_.data(), pivots_.data(),
          colours_.data(), colour,         rows_by_colour_.data() + colour_starts_[colour]};
}

Preconditioned IncompleteLu::apply_dot(Recorder& rec, View<double> r, double* rho) const {
  const int lanes = executor_.is_gpu() || rec.is_reproducible() ? pattern_.view().lanes_for(4) : 1;
  const auto substitute = [&](Index colour, bool forward, bool backward) {
    rec.run(rows_of(colour), SubstituteColour{factors(colour), lanes, forward, backward, r.data, z_.data()});
  };
  // The last colour has no entries in U, so one launch takes it both ways.
  const Index last = colour_count() - 1;
  for (Index colour = 0; colour <= last; ++colour) substitute(colour, true, colour == last);
  for (Index colour = last - 1; colour >= 0; --colour) substitute(colour, false, true);
  rec.run(r.size, DotProduct{r, z_.view(), rho});
  return z_.data();
}

}  // namespace graphsolve
