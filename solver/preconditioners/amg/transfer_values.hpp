#pragma once

#include "solver/preconditioners/amg/classical_kernels.hpp"
#include "solver/preconditioners/amg/transfer.hpp"

namespace graphsolve {

/// Records the values of P, R and R·A·P.
template <class T>
struct TransferValues {
  const Transfer& transfer;
  CsrView<double> a;
  T* p_values;
  T* r_values;
  /// It holds the transfer's `scratch_size` doubles.
  double* scratch;

  void record_prolongator(Recorder& rec, const double* inverse_diagonal, bool symmetric) const {
    if (transfer.is_classical) {
      rec.run(a.rows, InterpolateExtended<T>{
                          {a, transfer.couplings.data(), transfer.aggregates.data()}, p(), p_values});
      transfer.ghosts_of_p.record(rec, p_values);
      return;
    }
    // A first step by blocks is quicker than the kernel that fuses it with T.
    const int fused_steps = transfer.blocks ? 0 : std::min(transfer.steps, 1);
    if (!symmetric) rec.run(a.rows, WeighBySymmetry{a, transfer.tentative(), inverse_diagonal, scratch});
    const double* damped = symmetric ? inverse_diagonal : scratch;
    rec.run(a.rows, SmoothProlongator<T>{{p().lanes_for(1.5), a, damped, transfer.tentative(),
                                          fused_steps * transfer.damping, pattern_of(0), p()},
                                         p_values});
    transfer.ghosts_of_p.record(rec, p_values);
    for (int step = fused_steps; step < transfer.steps; ++step) record_step(rec, step, damped, symmetric);
  }

  void record_products(Recorder& rec, double* coarse_values) const {
    const CsrView<T> r{transfer.r.view(), r_values};
    record_transpose(rec, p(), r, r_values);
    if (const auto& blocks = transfer.blocks) {
      record_product(rec, a, blocks->p, p_values, blocks->ap, scratch);
      record_product(rec, r, blocks->ap, scratch, blocks->coarse, coarse_values);
      return;
    }
    transfer.to_ap.record(rec, a, p(), transfer.ap.view(), scratch);
    transfer.ghosts_of_ap.record(rec, scratch);
    transfer.to_coarse.record(rec, r, CsrView<double>{transfer.ap.view(), scratch}, transfer.coarse.view(),
                              coarse_values);
  }

 private:
  CsrView<T> p() const { return {transfer.p.view(), p_values}; }

  StepPattern pattern_of(int step) const {
    const bool is_whole = step >= std::ssize(transfer.narrower);
    return {is_whole ? transfer.p.view() : transfer.narrower[step].view(), is_whole};
  }

  /// P −= ωD⁻¹A·P, within P's pattern. Without symmetry `damped` takes the room of the rows' sums.
  void record_step(Recorder& rec, int step, const double* damped, bool symmetric) const {
    double* product = scratch + p().rows;
    double* row_sums = symmetric && transfer.vectors == 1 ? scratch : nullptr;
    if (const auto& blocks = transfer.blocks) {
      record_product(rec, a, blocks->p, p_values, blocks->p, product);
    } else {
      record_product(rec, a, p(), p(), product);
    }
    if (row_sums != nullptr) rec.run(p().rows, SumRows<T>{p(), row_sums});
    rec.run(a.rows, SmoothAgain<T>{{p().lanes_for(2), a, damped, transfer.tentative(), transfer.damping,
                                    pattern_of(step), p()},
                                   product,
                                   row_sums,
                                   p_values});
    transfer.ghosts_of_p.record(rec, p_values);
  }
};

}  // namespace graphsolve
