#pragma once

#include "graphsolve/solver.hpp"
#include "solver/engine/solve_vectors.hpp"
#include "solver/linalg/callers_array.hpp"
#include "solver/operators/linear_operator.hpp"

namespace graphsolve {

using OutputArray = detail::RealArray<void>;

/// The dense copies of b and x that a caller's arrays may need. They are made when first needed, and kept.
struct OperandCopies {
  Buffer<double> b, x;
  Buffer<double> pinned_b, pinned_x;
};

/// One call's b and x. Dense doubles on the device are used where they are. Others are copied inside the graph,
/// and pageable host arrays pass through pinned memory on the way. A rank always copies x, to give it ghosts.
class Operands {
 public:
  enum class Role {
    solve,
    /// b is r and x is z: no boundary values are added, and x is only written.
    precondition,
  };

  Operands(const LinearOperator& a, const InputArray& b, const OutputArray& x, const Call& call,
           Role role = Role::solve);

  /// Whether the host must copy before and after the solve.
  bool needs_the_host() const { return b_.needs_the_host || x_.needs_the_host; }
  bool prefetches() const {
    return call_.prefetch && (b_.residence == Residence::managed || x_.residence == Residence::managed);
  }

  SolveVectors vectors(OperandCopies& copies) const;

  /// These do the work before and after a launch. `vectors` must have been called.
  void send(const OperandCopies& copies) const;
  void bring_back(const OperandCopies& copies) const;

 private:
  struct Operand : CallersArray {
    Residence residence;
    bool needs_the_host, needs_a_copy;

    Operand(const LinearOperator& a, const char* name, const InputArray& array);
  };

  StridedView<double> pinned(Buffer<double>& copy) const;
  StridedView<double> inside(Buffer<double>& copy) const;
  RealView<void> writable_x() const;
  void copy_on_host(const CopyCells& copy) const;

  Executor& executor_;
  /// The cells of the caller's arrays, within the solver's own.
  Lattice stored_;
  Selection box_;
  Extent extent_;
  Operand b_, x_;
  Call call_;
  const double* added_to_b_;
  bool x_is_spare_ = false;
};

}  // namespace graphsolve
