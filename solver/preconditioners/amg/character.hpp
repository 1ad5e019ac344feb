#pragma once

#include "solver/operators/csr/csr_operator.hpp"

// What AMG can tell from a matrix's entries alone. All of these wait, and are collective.
namespace graphsolve {

/// The usual recipe suits a symmetric matrix with neither overdrawn nor mixed rows.
struct Signs {
  /// Some rows sum to less than zero, so the constant may not be the slow mode.
  bool has_overdrawn_rows = false;
  /// Many couplings have the diagonal's sign, as under anisotropy that follows no axis.
  bool has_mixed_rows = false;
  bool is_mostly_balanced = true;
  /// Most rows show that anisotropy so plainly that no trial is needed.
  bool is_oblique = false;
  /// Most diagonal entries have this sign.
  double sign = 1;
};
Signs signs_of(const CsrOperator& a);

/// Whether a good part of the couplings keep the diagonal's sign with the unknowns scaled by this mode, which
/// no mere scaling of a diffusion problem would leave.
bool couplings_disagree(const CsrOperator& a, const double* mode);

struct FlowCharacter {
  bool dominates = false;
  /// The flow is differenced centrally, at a cell Péclet number above 2.
  bool is_central = false;
};
FlowCharacter flow_of(const CsrOperator& a);

enum class UnknownOrder { by_node, by_component };

/// The unknowns of a node, if the matrix is one of elasticity with its rows in that order; else 1. A scalar
/// problem on very flat cells can pass for one.
Index elastic_block_of(const CsrOperator& a, UnknownOrder order);

}  // namespace graphsolve
