#pragma once

#include "solver/operators/csr/csr_operator.hpp"

namespace graphsolve {

/// Irregular values from `lowest` to 1, each times the root of its diagonal entry. They leave out fixed rows
/// and the means of sealed regions, so that the process never meets those.
void fill_probe(const CsrOperator& a, View<double> probe, double lowest, unsigned seed);

/// A few steps of the Lanczos process on M⁻¹A, for set-up. They show how quickly CG would converge, and what
/// would hold it up. Every executor gets the same bits.
class Lanczos {
 public:
  using Apply = std::function<void(Recorder&, View<const double>, View<double>)>;
  struct Pencil {
    const Layout& layout;
    Apply a, preconditioner;
    /// Both operators have this sign.
    double sign;
  };
  enum class Basis { dropped, kept };

  /// The constructor runs the steps, and waits.
  Lanczos(Executor& executor, const Pencil& pencil, Buffer<double> start, int steps, Basis basis);

  /// The estimate is from above. It is negative if either operator has turned out not to be definite.
  double lowest_eigenvalue() const { return lowest_; }
  /// This estimate skips the few eigenvalues that lie far below the others, as the zeros of a singular matrix
  /// do.
  double lowest_nonzero() const { return lowest_nonzero_; }
  /// CG would take so many to gain eight digits at the rate of these steps. A few stray eigenvalues hardly
  /// raise the count.
  double expected_iterations() const { return iterations_; }
  /// The lowest eigenvalue's vector, and a multiple of what CG would have made of A⁻¹·start. Both need the
  /// basis.
  Buffer<double> slowest_vector() const { return combination(slowest_); }
  Buffer<double> solution() const { return combination(solution_); }

 private:
  void analyse(std::span<const double> diagonal, std::span<const double> beside);
  View<double> basis_vector(std::size_t n) const;
  Buffer<double> combination(const std::vector<double>& weights) const;

  Executor& executor_;
  const Layout& layout_;
  Buffer<double> basis_;
  double lowest_ = -1;
  double lowest_nonzero_ = -1;
  double iterations_ = 0;
  std::vector<double> slowest_, solution_;
};

}  // namespace graphsolve
