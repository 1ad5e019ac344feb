#pragma once

#include "graphsolve/solver.hpp"
#include "solver/engine/linear_solver.hpp"
#include "solver/linalg/callers_array.hpp"

namespace graphsolve {

/// The dense copies of b and x that a caller's arrays may need. They are made when first needed, and kept.
struct OperandCopies {
  Buffer<double> b, x;
  Buffer<double> pinned_b, pinned_x;
};

/// One call's b and x. Dense arrays on the device are used where they are. Others are copied inside the graph,
/// and pageable host arrays pass through pinned memory on the way.
class Operands {
 public:
  /// `added_to_b` is dense, or null.
  Operands(Executor& executor, const Extent& extent, ArrayRef<const double> b, ArrayRef<double> x,
           const Call& call, const double* added_to_b);

  /// Whether the host must copy before and after the solve.
  bool needs_the_host() const { return b_.needs_the_host || x_.needs_the_host; }
  bool prefetches() const {
    return call_.prefetch && (b_.residence == Residence::managed || x_.residence == Residence::managed);
  }

  SolveVectors vectors(OperandCopies& copies) const;

  /// After `vectors`: the work before and after a launch.
  void send(const OperandCopies& copies) const;
  void bring_back(const OperandCopies& copies) const;

 private:
  struct Operand : CallersArray {
    Residence residence;
    bool needs_the_host, needs_a_copy;

    Operand(Executor& executor, const char* name, ArrayRef<const double> array, const Extent& extent);
  };

  StridedView<double> dense(Buffer<double>& copy, MemoryKind kind) const;
  StridedView<double> writable_x() const;
  void copy_on_host(const CopyCells& copy, bool is_dense) const;

  Executor& executor_;
  Extent extent_;
  Operand b_, x_;
  Call call_;
  const double* added_to_b_;
};

}  // namespace graphsolve
