#pragma once

#include <deque>
#include <optional>

#include "tests/support/embedding.hpp"
#include "tests/support/matrices.hpp"

// What a simulation code would bring to the public interface, and the answers that it should get.
namespace graphsolve::testing {

using Floats = std::vector<float>;

/// The solves aim at 1e-11, and an independent assembly rounds differently.
inline constexpr double small_residual = 1e-10;

Floats narrowed(const Vector& values);
Vector widened(const Floats& values);
Vector scaled(Vector values, double factor);
double dot_product(const Vector& a, const Vector& b);

/// ‖values − reference‖ / ‖reference‖, whatever their magnitude.
double relative_difference(const Vector& values, const Vector& reference);

/// Uniform between half and one and a half times `size`.
Vector positive_vector(Count count, unsigned seed, double size = 1);

/// The inside of a plane that has one ghost cell all round.
Vector in_ghosts(const Vector& inside, Count nx, double ghost);

/// Diffusion on a square lattice, with random weights near `size`. The pattern depends on `side` alone.
SparseMatrix random_lattice(Index side, unsigned seed, double size = 1, double wall = 1);

CsrArrays arrays_of(const SparseMatrix& a, const LastingArray& values);
/// Returns the place of a row's diagonal among the values.
Count diagonal_entry(const SparseMatrix& a, Index row);

/// A grid's finite volumes, assembled here from the equations.
struct AssembledGrid {
  /// Its arrays are dense doubles on the host.
  explicit AssembledGrid(const GridMatrix& grid);

  /// b with the boundary values added.
  Vector whole(Vector b) const;
  double residual(const Vector& b, const Vector& x) const { return relative_residual(a, whole(b), x); }

  SparseMatrix a;
  Vector wall_terms;
};

/// Copies of a grid's host vectors in a device's memory.
class GridOnDevice {
 public:
  GridOnDevice(const Device& device, GridMatrix on_host, Memory memory = Memory::device);

  const GridMatrix& matrix() const { return matrix_; }
  /// Copies the host's present values, as a caller's kernel would write new ones.
  void upload();

 private:
  GridMatrix matrix_;
  std::deque<std::pair<const double*, Array>> copies_;
};

/// Floats in a device's memory.
class FloatArray {
 public:
  FloatArray(const Device& device, const Floats& values);

  float* data() { return reinterpret_cast<float*>(pairs_.data()); }
  const float* data() const { return reinterpret_cast<const float*>(pairs_.data()); }
  Count size() const { return size_; }
  void upload(const Floats& values);
  Floats download() const;

 private:
  Count size_;
  Array pairs_;
};

/// One graph that reads the matrix again and solves, from zero unless `from_zero` is false.
class CapturedStep {
 public:
  CapturedStep(Solver& solver, const Vector& b, bool from_zero = true);
  CapturedStep(const CapturedStep&) = delete;
  CapturedStep& operator=(const CapturedStep&) = delete;

  SolveResult run();
  /// Runs a step, which must succeed.
  Vector solution();
  Array& b() { return b_; }
  Array& x() { return x_; }
  GraphCounts graph_counts() const { return replay_.graph_counts(); }

 private:
  Solver& solver_;
  Array b_, x_;
  Replay replay_;
};

/// z = M⁻¹r, through the solver's device.
Vector preconditioned(Solver& solver, const Vector& r);

Options with_pair(Options options, Method method, PreconditionerKind preconditioner);

/// While it lives, a Replay that is recorded on the CPU fails as one on a GPU would, or does not.
class StrictReplay {
 public:
  explicit StrictReplay(bool is_strict = true);
  StrictReplay(const StrictReplay&) = delete;
  StrictReplay& operator=(const StrictReplay&) = delete;
  ~StrictReplay();

 private:
  std::optional<std::string> before_;
};

}  // namespace graphsolve::testing
