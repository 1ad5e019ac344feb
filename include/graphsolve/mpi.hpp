#pragma once

#include "graphsolve/graphsolve.hpp"
#include "graphsolve/mpi.h"
#include "graphsolve/ranks.hpp"

namespace graphsolve {

/// A Solver that the ranks of a communicator share; docs/ranks.md is the guide. Making it, destroying it, and
/// every call that solves or changes it are collective, and an error on one rank is thrown on all.
class MpiSolver : public Solver {
 public:
  /// `a` describes the whole grid, but its arrays cover this rank's box, as b and x will.
  MpiSolver(MPI_Comm comm, const GridMatrix& a, const Box& own, const Options& options = {},
            StreamHandle stream = nullptr)
      : Solver(graphsolve_mpi_ranks(comm), a, own, options, stream) {}

  /// This rank's rows follow those of the rank before, and have the whole matrix's columns. A rank may have no
  /// rows.
  MpiSolver(MPI_Comm comm, const CsrArrays& own_rows, const Options& options = {},
            StreamHandle stream = nullptr)
      : Solver(graphsolve_mpi_ranks(comm), own_rows, options, stream) {}
};

}  // namespace graphsolve
