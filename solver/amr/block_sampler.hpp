#pragma once

#include "graphs/core/accumulators.hpp"
#include "solver/amr/block_field.hpp"
#include "solver/amr/composite_rows.hpp"
#include "solver/amr/forest.hpp"
#include "solver/fields/checked_field.hpp"

namespace graphsolve {

/// Evaluates one field on a forest's leaves, on the device. A field from a file is constant in each root cell.
class BlockSampler {
 public:
  BlockSampler(Executor& executor, const Forest& forest, Field field, Sign sign = Sign::any);

  const Field& field() const { return field_.field(); }
  BlockField at(double t);

  /// Samples the field at the leaves' cell centres.
  void sample(double t, View<double> values);

  /// Takes the field as the boundary value on one side, and adds its part of the right-hand side to b.
  void add_wall_term(double t, Side side, const CompositeRows& rows, View<double> b);

 private:
  /// A mesh that holds just this cell's block, on the host.
  BlockMesh fetch_block(Count cell, Block& copy) const;

  Executor* executor_;
  const Forest* forest_;
  CheckedField field_;
  HostReduction<FirstFound> find_refused_;
};

/// Gives every covered cell the mean of the leaves under it, and copies the root level in grid order.
void average_to_root(Recorder& rec, const Forest& forest, View<double> values, View<double> on_grid);

}  // namespace graphsolve
