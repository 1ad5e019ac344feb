#include <algorithm>
#include <cstdlib>
#include <random>

#include "tests/support/embedding.hpp"
#include "tests/support/matrices.hpp"
#include "tests/support/pairs.hpp"

namespace graphsolve::testing {
namespace {

/// Everything about a case comes from its seed.
class Dice {
 public:
  explicit Dice(int seed) : random_(seed) {}

  int below(int count) { return static_cast<int>(random_() % count); }
  bool one_in(int count) { return below(count) == 0; }
  double between(double low, double high) {
    return low + (high - low) * std::ldexp(static_cast<double>(random_() >> 11U), -53);
  }
  double decades(double spread) { return std::pow(10, between(-spread, spread)); }
  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[below(static_cast<int>(choices.size()))];
  }
  Vector vector(Count size, double scale) {
    Vector values(size);
    for (double& value : values) value = scale * between(-1, 1);
    return values;
  }

 private:
  std::mt19937_64 random_;
};

Options random_options(Dice& dice, const Options& base, bool on_a_grid) {
  Options options = dice.one_in(4) ? base : dice.pick(every_pair(base, on_a_grid));
  options.rtol = dice.pick<double>({0, 1e-15, 1e-12, 1e-8, 1e-8, 1e-3, 2});
  options.atol = dice.one_in(6) ? dice.decades(10) : 0;
  options.max_iterations = dice.pick<Count>({0, 1, 7, 300, 300, 300});
  options.restart = 1 + dice.below(40);
  options.relaxation = dice.between(0.3, 1.2);
  options.precision = dice.one_in(3) ? Precision::full : Precision::mixed;
  options.reproducible = dice.one_in(4);
  options.chebyshev_degree = 1 + dice.below(6);
  options.check_every = dice.below(9);
  return options;
}

/// Definite, singular, indefinite or non-symmetric, with rows and the whole on any scale. `factors` takes
/// those of the rows.
SparseMatrix random_matrix(Dice& dice, Vector& factors) {
  const Index rows = 1 + dice.below(dice.pick<int>({4, 30, 400}));
  const auto contrast = dice.pick<double>({0, 1, 5});
  const auto skew = dice.pick<double>({0, 0, 0.5, 3});
  const auto [lowest_shift, highest_shift] =
      dice.pick<std::pair<double, double>>({{0, 0}, {0, 1e-9}, {0, 1}, {0, 1}, {-3, 1}});
  Entries entries;
  for (Index row = 0; row < rows; ++row) {
    entries.push_back({row, row, dice.between(lowest_shift, highest_shift)});
    for (int left = 1 + dice.below(3); left > 0 && row > 0; --left) {
      const Index other = dice.one_in(5) ? dice.below(row) : std::max(0, row - 1 - dice.below(3));
      const double weight = dice.decades(contrast);
      connect(entries, row, other, weight);
      entries.push_back({row, other, skew * weight * dice.between(-1, 1)});
    }
  }
  const double scale = (dice.one_in(4) ? -1 : 1) * dice.decades(dice.pick<double>({0, 5, 140}));
  const bool scales_rows = dice.one_in(6);
  factors.resize(rows);
  for (double& factor : factors) factor = scale * dice.decades(scales_rows ? 6 : 0);
  for (MatrixEntry& entry : entries) entry.value *= factors[entry.row];
  return square(rows, entries);
}

/// The same finite volumes as the library's, assembled here from the equations. The parts of a diagonal stay
/// apart, because their sum would round.
SparseMatrix assemble(const GridMatrix& a, const Vector& diffusion, double reaction,
                      const std::vector<int>& walls) {
  const auto rows = static_cast<Index>(diffusion.size());
  Entries entries;
  for (Index cell = 0; cell < rows; ++cell) {
    entries.push_back({cell, cell, reaction});
    for (Index axis = 0, stride = 1; axis < std::ssize(a.cells);
         stride *= static_cast<Index>(a.cells[axis++])) {
      const auto count = static_cast<Index>(a.cells[axis]);
      const Index place = cell / stride % count;
      const double per_area = std::pow(count / a.upper[axis], 2);
      const Index next = place + 1 < count ? cell + stride : cell - place * stride;
      if (next != cell && (place + 1 < count || walls[axis] == 2))
        connect(entries, cell, next, per_area * 2 / (1 / diffusion[cell] + 1 / diffusion[next]));
      const int faces = (place == 0 ? 1 : 0) + (place + 1 == count ? 1 : 0);
      if (walls[axis] == 0) entries.push_back({cell, cell, faces * 2 * per_area * diffusion[cell]});
    }
  }
  std::ranges::stable_sort(entries, {}, &MatrixEntry::row);
  SparseMatrix matrix{rows, rows, std::vector<Index>(rows + 1), {}, {}};
  for (const MatrixEntry& entry : entries) {
    matrix.columns.push_back(entry.column);
    matrix.values.push_back(entry.value);
    matrix.offsets[entry.row + 1] = matrix.nonzeros();
  }
  return matrix;
}

long double norm_of(const Vector& v) {
  long double squares = 0;
  for (const long double value : v) squares += value * value;
  return std::sqrt(squares);
}

/// The left null vector of a symmetric matrix with scaled rows holds the reciprocals of their factors.
Vector balanced(Vector b, const Vector& row_factors) {
  long double sum = 0;
  long double total = 0;
  for (std::size_t n = 0; n < b.size(); ++n) {
    const long double weight = row_factors.empty() ? 1 : 1.0L / row_factors[n];
    sum += weight * (static_cast<long double>(b[n]) - b[0]);
    total += weight;
  }
  const long double mean = b[0] + sum / total;
  for (double& value : b) value = static_cast<double>(value - mean);
  return b;
}

class Properties : public EmbeddingTest {
 protected:
  /// Each executor has seeds of its own. GRAPHSOLVE_TEST_SEEDS asks for more of them.
  static void for_each_seed(const std::function<bool(Dice&)>& converges) {
    const char* wanted = std::getenv("GRAPHSOLVE_TEST_SEEDS");
    const int usual = GetParam().gpu ? 100 : 400;
    const int count = wanted != nullptr ? std::stoi(wanted) : usual;
    const int first = 1'000'000 * (GetParam().gpu ? 2 + static_cast<int>(run_options().mode)
                                                  : static_cast<int>(GetParam().scrambled));
    int converged = 0;
    for (int seed = first; seed < first + count; ++seed) {
      SCOPED_TRACE("seed " + std::to_string(seed));
      Dice dice(seed);
      converged += converges(dice) ? 1 : 0;
    }
    EXPECT_GT(converged, count / 5);
  }

  /// Checks what is promised of any solve.
  static bool converges(Solver& solver, const SparseMatrix& a, Dice& dice, const Vector& row_factors = {}) {
    const double scale = dice.decades(dice.pick<double>({0, 5, 140}));
    const Vector given = dice.vector(a.rows, scale);
    Vector x = dice.vector(
        a.rows, dice.one_in(3) ? scale * dice.decades(8) / std::max(std::fabs(a.values.back()), 1e-140) : 0);
    const SolveResult result = solver.solve(given, x);
    SCOPED_TRACE(solver.choice() + ": " + solver.explain(result));
    const Options& options = solver.options();
    EXPECT_TRUE(std::ranges::all_of(x, [](double value) { return std::isfinite(value); }));
    EXPECT_LE(result.iterations, options.max_iterations);
    EXPECT_TRUE(result.status == Status::converged || !solver.explain(result).empty());
    if (!is_success(result.status)) return false;

    const Vector b = result.projected_out != 0 ? balanced(given, row_factors) : given;
    if (norm_of(b) == 0) return true;
    const double residual = relative_residual(a, b, x);
    const double tolerance = std::max(options.rtol, static_cast<double>(options.atol / norm_of(b)));
    const double rounding =
        4 * result.rounding_floor + 1e-14 * residual + 1e-15 * static_cast<double>(norm_of(given) / norm_of(b));
    EXPECT_NEAR(result.relative_residual, residual, rounding);
    EXPECT_LE(residual, (result.status == Status::converged ? tolerance : 1e-5) +
                            std::min(rounding, 1e-13 + result.rounding_floor / 500));
    return result.status == Status::converged;
  }
};
GS_ON_EVERY_EXECUTOR(Properties);

TEST_P(Properties, HoldForRandomMatrices) {
  for_each_seed([](Dice& dice) {
    Vector factors;
    const SparseMatrix a = random_matrix(dice, factors);
    const Options chosen = random_options(dice, options(), false);
    if (a.view().at(0, 0) == 0 && divides_by_the_diagonal(chosen)) return false;
    Solver solver(CsrArrays{a.rows, a.offsets, a.columns, a.values}, chosen);
    return converges(solver, a, dice, factors);
  });
}

TEST_P(Properties, HoldForRandomGrids) {
  for_each_seed([](Dice& dice) {
    const int dimensions = 1 + dice.below(3);
    GridMatrix a;
    std::vector<int> walls;
    Count size = 1;
    for (int axis = 0; axis < dimensions; ++axis) {
      a.cells.push_back(1 + dice.below(std::array{200, 30, 10}.at(dimensions - 1)));
      size *= a.cells.back();
      a.upper.at(axis) = dice.decades(1);
      walls.push_back(dice.below(3));
      for (const int side : {0, 1})
        a.boundary.at(2 * axis + side) =
            std::array{Boundary::dirichlet(), Boundary::neumann(), Boundary::periodic()}.at(walls.back());
    }
    const double scale = dice.decades(dice.pick<double>({0, 12}));
    const auto contrast = dice.pick<double>({0, 0.5, 3});
    Vector diffusion(size);
    for (double& value : diffusion) value = scale * dice.decades(contrast);
    a.diffusion = diffusion;
    if (contrast == 0) a.diffusion = scale;
    const double reaction = scale * dice.pick<double>({0, 0, 0, 1e-6, 50, -30});
    a.reaction = reaction;
    const SparseMatrix expected = assemble(a, diffusion, reaction, walls);
    const Options chosen = random_options(dice, options(), true);
    if (size == 1 && reaction == 0 && divides_by_the_diagonal(chosen)) return false;
    Solver solver(a, chosen);
    return converges(solver, expected, dice);
  });
}

}  // namespace
}  // namespace graphsolve::testing
