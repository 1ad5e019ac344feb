#pragma once

#include "solver/linalg/sealed_regions.hpp"
#include "solver/operators/grid/factor_tables.hpp"
#include "solver/operators/grid/grid_operator.hpp"
#include "solver/operators/grid/rough_coefficients.hpp"
#include "solver/operators/grid/rough_region_kernels.hpp"
#include "solver/operators/grid/stretching.hpp"

namespace graphsolve {

struct RoughKernel;

/// The operator of a rough grid: one that is stretched or cylindrical, or has coefficients on faces, solid or
/// fixed cells, or walls whose kind varies. All but the edges may change in a refresh.
class RoughGridOperator final : public StencilOperator {
 public:
  RoughGridOperator(Executor& executor, const Grid& grid, const Stretching& stretching,
                    const RoughCoefficients& coefficients, const FieldNames& names = {},
                    std::optional<Partition> partition = {});

  /// The plan reuses the operator's storage. It throws InputError for a bad value, and must then be planned
  /// again. The names must outlive the plan.
  void plan(const RoughCoefficients& coefficients, const FieldNames& names = {});
  void record_refresh(Recorder& rec, Verdict* verdict) const override;
  /// Reads the values of walls and fixed cells again, from the same arrays. All else must be as it was.
  void refresh_values();
  static double bytes(const GridShape& shape, bool is_factored);

  void set_shift(double shift) override;
  void record_unshifted(Recorder& rec, View<const double> x, View<double> y) const override;

  bool can_refresh() const override { return given_.arrays_last; }
  const double* added_to_b() const override { return terms_.data(); }
  std::optional<StoredCoefficients<double>> stored() const override {
    return is_factored_ ? std::nullopt : std::optional(with_reaction(uniform_reaction()));
  }
  void store_coefficients() override;
  Separation separation() const override {
    return separate(stretching_.on_host(grid()), geometry_.view(), given_, shift_);
  }

 private:
  double uniform_reaction() const { return given_.reaction.constant + shift_; }
  /// The weights suit rows with this uniform reaction.
  BlockWeights cell_weights(double reaction) const;
  StoredCoefficients<double> with_reaction(double reaction) const;
  RoughKernel kernel_for(const RoughCoefficients& from, Verdict* verdict) const;
  void plan_faces();
  void use_factors();
  void record_weights(Recorder& rec, Verdict* verdict) const;
  void record_cells(Recorder& rec, const RoughCoefficients& from, double* terms, Verdict* verdict) const;
  void record_regions(Recorder& rec, Verdict* verdict) const;
  void record_entries(Recorder& rec, Index* offsets, Index* columns, double* values,
                      bool regular) const override;
  /// Calls `use` with the stencil for this uniform reaction.
  template <class Use>
  void with_stencil(double reaction, const Use& use) const;

  Stretching stretching_;
  DeviceGeometry geometry_;
  RoughCoefficients given_;
  Lattice lattice_;
  double shift_ = 0;
  /// If it is set, the rows come from `factors_`, and the operator has no faces and no regions.
  bool is_factored_ = true;
  FactorTables factors_;
  /// The weight of the unknown cells, when they were last planned.
  double total_weight_ = 0;
  std::array<Buffer<double>, 3> faces_;
  Buffer<double> weights_, sinks_, terms_;
  /// It is empty unless cells may be solid or fixed.
  Buffer<std::uint8_t> busy_;
  Buffer<Fault> faults_;
  Buffer<RegionWork> region_work_;
  SealedRegions regions_;
};

}  // namespace graphsolve
