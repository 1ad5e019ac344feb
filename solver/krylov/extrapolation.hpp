#pragma once

#include "solver/krylov/extrapolation_kernels.hpp"
#include "solver/operators/linear_operator.hpp"

namespace graphsolve {

/// A solver's last solutions, and the guess that they give. All of it happens on the device.
class Extrapolation {
 public:
  /// Vectors that a method lends while it has no use for them.
  using Spare = std::array<View<double>, 3>;

  explicit Extrapolation(Executor& executor) : executor_(executor) {}

  /// It is collective. The history stays if the order and the size do. Order 0 holds nothing, and records
  /// nothing.
  void plan(const Layout& layout, int order);
  static double bytes(Count rows, int order) { return order > 0 ? vector_bytes(2 * order, rows) : 0; }
  bool is_on() const { return !differences_.empty(); }
  /// Empties the history.
  void restart() { clear(differences_); }

  /// Replaces x if the last solutions give a much smaller residual.
  void record_guess(Recorder& rec, const LinearOperator& a, const BoxView<const double>& b,
                    const double* b_mean, View<double> x, const Verdict* verdict, SolveState* solve,
                    const Spare& spare) const;
  void record_remember(Recorder& rec, const Layout& layout, View<const double> x,
                       const SolveState* solve) const;

 private:
  /// Where the history has this rank's entries.
  struct Placed {
    Lattice lattice;
    Selection own;

    StridedView<double> own_part(const Buffer<double>& vector) const {
      return lattice.box_from(vector.data(), own.first);
    }
  };

  void clear(const std::vector<Buffer<double>>& differences);
  Differences differences() const;

  Executor& executor_;
  std::vector<Buffer<double>> differences_;
  /// These take the products with A that the spare vectors cannot hold.
  std::vector<Buffer<double>> products_;
  Buffer<ExtrapolationState> state_;
  Placed placed_;
};

}  // namespace graphsolve
