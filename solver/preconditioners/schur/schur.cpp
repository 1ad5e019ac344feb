#include "solver/preconditioners/schur/schur.hpp"

#include <fmt/format.h>

#include <numeric>

#include "solver/linalg/sparse_algebra.hpp"
#include "solver/preconditioners/amg/algebraic_multigrid.hpp"
#include "solver/preconditioners/incomplete_lu.hpp"
#include "solver/preconditioners/jacobi.hpp"
#include "solver/preconditioners/schur/saddle_blocks.hpp"
#include "solver/preconditioners/schur/schur_kernels.hpp"

namespace graphsolve {

void SchurPreconditioner::Block::plan(const DeviceCsr& entries, const Options& options, Executor& executor) {
  matrix = std::make_unique<CsrOperator>(
      executor, CsrArrays{entries.rows, entries.offsets.data(), entries.columns.data(), entries.values.data()},
      Spmv::fused);
  const MatrixTraits traits = matrix->traits();
  // Whatever error is left here, the outer iteration has to remove.
  if (traits.off_diagonal_share <= 0.15) {
    inverse = std::make_unique<JacobiPreconditioner>(executor);
    kind = "jacobi";
  } else if (traits.diagonal_has_both_signs != 0) {
    inverse = std::make_unique<IncompleteLu>(executor);
    kind = "ilu0";
  } else {
    inverse = std::make_unique<AlgebraicMultigrid>(executor);
    kind = "amg";
  }
  inverse->plan(*matrix, {.precision = options.precision, .reproducible = options.reproducible});
}

void SchurPreconditioner::Block::record_refresh(Recorder& rec, Verdict* verdict) const {
  matrix->record_refresh(rec, verdict);
  inverse->record_refresh(rec, verdict);
}

void SchurPreconditioner::make_plan(const Options& options) {
  for (Block* block : {&first_, &far_, &near_}) {
    block->inverse.reset();
    block->matrix.reset();
  }
  take_entries();
  const std::vector<bool> is_second = options.schur_blocks
                                          ? given_second_block(*options.schur_blocks, matrix().size())
                                          : find_second_block(matrix());
  if (is_second.empty()) {
    throw InputError(
        "schur finds no block of constraints in this matrix, whose diagonal would be zero, tiny or of the "
        "other sign; give the blocks, or use preconditioner auto");
  }
  plan_patterns(is_second);
  run_judged(executor(), [this](Recorder& rec, Verdict* /*verdict*/) { record_first_block(rec); });
  first_.plan(corner_.matrix(), options, executor());
  run_judged(executor(), [this](Recorder& rec, Verdict* /*verdict*/) { record_complement(rec); });
  far_.plan(complement_, options, executor());
  near_.plan(second_corner_.matrix(), options, executor());
}

void SchurPreconditioner::plan_patterns(const std::vector<bool>& is_second) {
  const SparseMatrix host = matrix().download();
  const PatternView a = host.view();
  std::vector<Index> order(a.rows);
  std::iota(order.begin(), order.end(), 0);
  const auto second = std::ranges::stable_partition(order, [&](Index row) { return !is_second[row]; });
  const auto second_rows = static_cast<Index>(second.size());
  const Index first_rows = a.rows - second_rows;
  std::vector<Index> places(a.rows);
  for (Index place = 0; place < a.rows; ++place) places[order[place]] = place;

  const Index longest = matrix().sparse_rows().longest;
  const auto within_first = [&](Index /*row*/, Index column) {
    return is_second[column] ? nowhere : places[column];
  };
  const auto is_sparse = [&](Index row) { return a.end(row) - a.begin(row) <= longest; };
  const auto unless_dense = [&](Index row, Index column) {
    return row == column || (is_sparse(row) && (is_sparse(column) || !is_second[column])) ? places[column]
                                                                                          : nowhere;
  };
  const auto within_second = [&](Index row, Index column) {
    return is_second[column] && unless_dense(row, column) != nowhere ? places[column] - first_rows : nowhere;
  };
  const auto towards_second = [&](Index row, Index column) {
    return is_second[column] && (!is_second[row] || row == column) ? places[column] - first_rows : nowhere;
  };
  corner_ = {executor(),
             a,
             {std::span(order).first(first_rows), first_rows, within_first,
              prescribed_unknowns(host.view(), is_second)}};
  left_ = {executor(), a, {second, a.rows, unless_dense}};
  right_ = {executor(), a, {order, second_rows, towards_second}};
  second_corner_ = {executor(), a, {second, second_rows, within_second}};
  order_ = {executor(), order};
  places_ = {executor(), places};
  weighted_.ensure_size(executor(), right_.matrix().nonzeros());
  complement_ = product_pattern(executor(), left_.matrix().view(), weighted_right());
  complement_.values = {executor(), complement_.nonzeros()};
  for (Buffer<double>* vector : {&first_.diagonal, &first_vector_, &reach_})
    vector->ensure_size(executor(), first_rows);
  for (Buffer<double>* vector : {&far_.diagonal, &near_.diagonal, &second_vector_, &viscous_shares_})
    vector->ensure_size(executor(), second_rows);
  for (Buffer<double>* vector : {&row_weights_, &z_}) vector->ensure_size(executor(), a.rows);
}

CsrView<double> SchurPreconditioner::weighted_right() const {
  CsrView<double> view = right_.matrix().with(weighted_);
  view.longest = matrix().sparse_rows().longest;
  return view;
}

void SchurPreconditioner::record_values(Recorder& rec, Verdict* verdict) const {
  record_first_block(rec);
  first_.record_refresh(rec, verdict);
  record_complement(rec);
  far_.record_refresh(rec, verdict);
  near_.record_refresh(rec, verdict);
}

void SchurPreconditioner::record_first_block(Recorder& rec) const {
  for (const Submatrix* part : {&corner_, &left_, &right_, &second_corner_})
    part->record_gather(rec, matrix().view().values);
  const DeviceCsr& corner = corner_.matrix();
  rec.run(corner.rows, MendDiagonal{corner.view(), corner.values.data(), first_.diagonal.data()});
}

void SchurPreconditioner::record_complement(Recorder& rec) const {
  const SchurKernel shared{
      matrix().sparse_rows(), order_.data(),          places_.data(), static_cast<Index>(reach_.size()),
      right_.matrix().view(), first_.diagonal.data(), reach_.data(),  row_weights_.data()};
  const PatternView complement = complement_.view();
  double* values = complement_.values.data();
  first_.inverse->record_apply(rec, first_.diagonal.view(), reach_.view());
  rec.run(order_.size(), WeighCouplings{shared, weighted_.data()});
  record_product(rec, left_.matrix().view(), weighted_right(), complement, values);
  const int lanes = matrix().has_dense_rows() ? max_group_lanes : left_.matrix().view().lanes_for(2);
  const DeviceCsr& near = second_corner_.matrix();
  rec.run(complement.rows, ShapeComplement{shared, lanes, complement, values, near.view(), near.values.data(),
                                           viscous_shares_.data()});
  rec.run(complement.rows, MendDiagonal{complement, values, far_.diagonal.data()});
  rec.run(complement.rows, MendDiagonal{near.view(), near.values.data(), near_.diagonal.data()});
}

Preconditioned SchurPreconditioner::record_solve(Recorder& rec, View<const double> r, double* rho) const {
  const View<double> first = first_vector_.view();
  const View<double> second = second_vector_.view();
  const CsrView<double> right = right_.matrix().view();
  rec.run(second.size, TakeSecondBlock{order_.data() + first.size, r.data, second.data});
  rec.run(second.size,
          FinishSecondBlock{far_.inverse->record_nested(rec, second), near_.inverse->record_nested(rec, second),
                            viscous_shares_.data(), second.data});
  rec.run(first.size,
          TakeFirstBlock{right.lanes_for(8), right, order_.data(), r.data, second.data, first.data});
  matrix().layout().reduce(rec,
                           JoinBlocks{first_.inverse->record_nested(rec, first), second.data, places_.data(),
                                      static_cast<Index>(first.size), r.data, z_.data(), rho});
  return z_.data();
}

std::string SchurPreconditioner::findings() const {
  return fmt::format("; {} takes the first block's {} rows, and {} the Schur complement's {}", first_.kind,
                     first_vector_.size(), far_.kind, second_vector_.size());
}

}  // namespace graphsolve
