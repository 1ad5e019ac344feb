#include "solver/preconditioners/direct/direct_solve.hpp"

#include <fmt/format.h>

#include "solver/preconditioners/direct/direct_kernels.hpp"

namespace graphsolve {
namespace {

/// Kernels count a dense matrix's entries in 32 bits.
constexpr Count most_dense_rows = 46'000;

/// Pivoting and the lack of symmetry take about four times the entries, and each has an index.
double sparse_bytes(const SparseCost& cost) { return 4 * (sizeof(double) + sizeof(Index)) * cost.entries; }

/// The host program needs some of the memory too.
bool fits(const Executor& executor, double bytes) {
  return bytes <= static_cast<double>(executor.free_bytes()) / 2;
}

std::unique_ptr<Factorisation> make_factorisation(const CsrOperator& a) {
  Executor& executor = a.executor();
#if GRAPHSOLVE_CUDA
  if (executor.is_gpu()) {
    if (a.size() > most_dense_rows) {
      throw InputError(
          fmt::format("direct takes up to {} rows on a GPU, not {}; use the CPU, or preconditioner auto",
                      most_dense_rows, a.size()));
    }
    return make_dense_factorisation(executor, a.view().rows);
  }
#endif
  // So many operations take an hour, by when no memory would be left either.
  constexpr double hopeless = 1e12;
  const SparseCost cost = estimate_sparse_cost(a.view(), hopeless);
  if (sparse_bytes(cost) > static_cast<double>(executor.free_bytes()))
    throw OutOfMemory(static_cast<std::size_t>(sparse_bytes(cost)), executor.free_bytes());
  if (cost.operations > hopeless)
    throw InputError("direct would take hours to factorise this matrix; use preconditioner auto");
  return make_sparse_factorisation();
}

}  // namespace

bool DirectSolve::is_affordable(const CsrOperator& a) {
#if GRAPHSOLVE_CUDA
  if (a.executor().is_gpu()) {
    return a.size() <= most_dense_rows && fits(a.executor(), dense_factorisation_bytes(a.size())) &&
           can_load_dense_factorisation();
  }
#endif
  // The lower limit takes some seconds. A full matrix of `small_rows` is allowed its half minute.
  const double most = a.size() <= small_rows ? 1e11 : 5e9;
  const SparseCost cost = estimate_sparse_cost(a.view(), most);
  return cost.operations <= most && fits(a.executor(), sparse_bytes(cost));
}

bool DirectSolve::is_quick(const CsrOperator& a) {
  if (a.size() > small_rows || !is_affordable(a)) return false;
  constexpr double most = 3e7;
  return a.executor().is_gpu() || estimate_sparse_cost(a.view(), most).operations <= most;
}

void DirectSolve::make_plan(const Options& /*options*/) {
  factorisation_.reset();
  take_entries();
  const Count rows = matrix().size();
  factorisation_ = make_factorisation(matrix());
  balancing_ = {executor(), matrix().view()};
  for (Buffer<double>* vector : {&scaled_r_, &scaled_z_, &z_, &former_x_})
    vector->ensure_size(executor(), rows);
  mean_.ensure_size(executor(), 1);
  growth_.ensure_size(executor(), 2);
  host_growth_.ensure_size(executor(), 2, MemoryKind::pinned);
  run_judged(executor(), [this](Recorder& rec, Verdict* verdict) { record_values(rec, verdict); });
}

void DirectSolve::record_values(Recorder& rec, Verdict* /*verdict*/) const {
  const CsrView<double> a = matrix().view();
  const ScaledMatrix scaled{a, balancing_.row_factors(), balancing_.column_factors(),
                            matrix().layout().region_view()};
  balancing_.record(rec, a);
  factorisation_->record_factorise(rec, scaled);
  rec.run(a.rows, FillIrregular{scaled_r_.data()});
  // Two steps of inverse iteration, as the first vector may by chance be nearly in the matrix's range.
  for (Maximum* growth : {growth_.data(), growth_.data() + 1}) {
    if (growth != growth_.data()) rec.run(a.rows, Normalise{growth_.data(), z_.data(), scaled_r_.data()});
    factorisation_->record_solve(rec, scaled_r_.view(), z_.view());
    rec.run(a.rows, MeasureGrowth{{growth}, z_.data()});
  }
  rec.copy_to_host(host_growth_.data(), growth_.data(), growth_.size());
}

bool DirectSolve::is_singular() const {
  return !std::ranges::all_of(std::span(host_growth_.data(), 2),
                              [](const Maximum& growth) { return growth.value() < 1e13; });
}

Preconditioned DirectSolve::record_solve(Recorder& rec, View<const double> r, double* rho) const {
  const Layout& rows = matrix().layout();
  rows.run(rec, ScaleVector{balancing_.row_factors(), r.data, scaled_r_.data()});
  factorisation_->record_solve(rec, scaled_r_.view(), scaled_z_.view());
  rows.reduce(rec, UnscaleSolution{{balancing_.column_factors(), scaled_z_.data(), z_.data()}, r.data, rho});
  return z_.data();
}

void DirectSolve::record_correction(Recorder& rec, View<double> r, const double* /*size*/,
                                    View<double> x) const {
  const ScaledVector z = record_nested(rec, r);
  const Singularity& singularity = layout().singularity;
  if (singularity.is_possible) layout().measure_mean(rec, z_.view(), mean_.data());
  layout().run(rec, AddCorrection{z, singularity, mean_.data(), x.data, former_x_.data()});
}

}  // namespace graphsolve
