#pragma once

#include <optional>

#include "solver/fields/patch.hpp"
#include "solver/study/io/npz.hpp"

// A solution as .npz, with all that a time run needs to go on from it. docs/output.md lists the arrays.
namespace graphsolve {

/// Where a time run stands, beside its u and t.
struct RunPosition {
  Count steps = 0;
  /// The time at which the run's first part began.
  double start = 0;
  /// The mesh has already been fitted to the steps that follow.
  bool is_regridded = false;
  /// du/dt on the leaves, if that came from an earlier mesh with u.
  std::vector<double> rate{};
};

struct Checkpoint {
  /// Only a time run saves its t.
  std::optional<double> t{};
  RunPosition position{};
  /// Only a mesh that adapts saves its leaves. Their patches have only their level and their first cell.
  PatchField leaves{};
};

/// The leaves must be a mesh of blocks over `root`.
void add_leaves(NpzWriter& archive, const Grid& root, const PatchField& leaves);
void add_position(NpzWriter& archive, double t, const RunPosition& position);

/// Any archive will do: what it lacks stays empty.
Checkpoint parse_checkpoint(const Npz& archive, const Grid& root);

}  // namespace graphsolve
