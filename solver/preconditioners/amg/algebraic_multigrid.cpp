#include "solver/preconditioners/amg/algebraic_multigrid.hpp"

#include <fmt/format.h>

#include "solver/preconditioners/amg/cycle.hpp"
#include "solver/preconditioners/amg/transfer.hpp"
#include "solver/preconditioners/amg/value_kernels.hpp"
#include "solver/preconditioners/multigrid/coarsening.hpp"

namespace graphsolve {
namespace {

/// A level's FP64 matrix while it is being worked on. Coarse levels are computed in FP64 and only then rounded,
/// because their row sums are small differences.
struct ExactLevel {
  CsrView<double> a;
  Buffer<double> values;
  Buffer<double> row_arrays;

  ExactLevel(Executor& executor, const PatternView& pattern, const double* borrowed)
      : values(executor, borrowed != nullptr ? 0 : pattern.nonzeros),
        row_arrays(executor, Count{3} * pattern.rows) {
    a = {pattern, borrowed != nullptr ? borrowed : values.data()};
  }
  double* magnitudes() const { return row_arrays.data(); }
  double* inverse_roots() const { return magnitudes() + a.rows; }
  double* inverse_diagonal() const { return inverse_roots() + a.rows; }
};

template <class T>
struct StoredLevel {
  PatternView pattern;
  Buffer<T> values{}, vectors{};
  /// In all but the coarsest level.
  std::optional<Transfer> transfer{};
  Buffer<T> p_values{}, r_values{};
  /// In a coarsest level that is small enough.
  Buffer<double> inverse{};
};

template <class T>
class AlgebraicHierarchy final : public AlgebraicMultigrid {
  static constexpr bool narrows = std::is_same_v<T, float>;

 public:
  AlgebraicHierarchy(Executor& executor, const CsrOperator& a, NearNullSpace near_null)
      : executor_(executor), symmetric_(a.traits().symmetric), inverse_diagonal_(executor, a.size()) {
    compute(a, [&](const ExactLevel& exact) { add_level(exact, near_null); });
  }

  void refresh(const CsrOperator& a) override {
    compute(a, [](const ExactLevel& /*exact*/) {});
  }

  std::vector<LevelSize> sizes() const override {
    std::vector<LevelSize> sizes;
    sizes.reserve(levels_.size());
    for (const StoredLevel<T>& level : levels_)
      sizes.push_back({level.pattern.rows, level.pattern.nonzeros, level.p_values.size()});
    return sizes;
  }
  std::vector<double> values(int level) const override {
    const std::vector<T> stored = levels_.at(level).values.download();
    return {stored.begin(), stored.end()};
  }

  AnyIntake intake() const override {
    if constexpr (narrows) {
      return NarrowResidual{{}, levels_.front().vectors.data()};
    } else {
      return PassResidual{};
    }
  }

  Preconditioned apply_dot(Recorder& rec, View<double> r, double* rho) const override {
    const int first_small = find_first_small();
    // Lanes slow the CPU down, but they set the order of a row's sum.
    const bool uses_lanes = executor_.is_gpu() || rec.is_reproducible();
    std::vector<AlgebraicLevel<T>> levels(levels_.size());
    for (int l = 0; l < std::ssize(levels_); ++l) levels[l] = view_of(l, l >= first_small, uses_lanes);
    if constexpr (!narrows) levels.front().b = r.data;
    const auto launched = std::min(first_small + 1, static_cast<int>(levels.size()));
    v_cycle(Steps{
        {rec, levels.data(), launched}, std::span(levels).subspan(first_small), inverse_diagonal_.data(), rho});
    return levels.front().y;
  }

 private:
  /// One launch a step, down to the small levels.
  struct Steps : AlgebraicSteps<Steps, T, Recorder> {
    static constexpr bool holds_finest = true;
    std::span<const AlgebraicLevel<T>> small;
    const T* inverse_diagonal;
    double* rho;

    void solve_coarsest() const {
      if (small.empty()) {
        this->solve_last_level();
        return;
      }
      SmallLevels<T> kernel{static_cast<int>(small.size()), {}};
      std::ranges::copy(small, kernel.levels.begin());
      this->launcher.run(kernel);
    }
    void finish_level(int l, const SparseStep<T>& sweep) const {
      if (l == 0) {
        this->launcher.run(sweep.matrix.rows, LastStep<T>{sweep, inverse_diagonal, rho});
      } else {
        this->run(sweep);
      }
    }
  };

  /// Goes down the levels. `prepare` sees each before its values are stored, and may add it.
  void compute(const CsrOperator& a, const std::function<void(const ExactLevel&)>& prepare) {
    if (a.size() > 1 || !a.traits().constant_null_space) require_diagonal(a.traits().zero_diagonal_row, "AMG");
    std::optional<ExactLevel> finer;
    ExactLevel exact(executor_, a.sparse_rows(), a.sparse_rows().values);
    for (std::size_t l = 0;; ++l) {
      const CsrView<double> matrix = exact.a;
      run_now(executor_, matrix.rows,
              FindInverseRoots{matrix, l == 0, exact.magnitudes(), exact.inverse_roots()});
      run_now(executor_, matrix.rows,
              InvertRowNorms{matrix, symmetric_, exact.inverse_roots(), exact.inverse_diagonal()});
      if (finer) {
        const StoredLevel<T>& above = levels_[l - 1];
        if (const std::optional<Transfer>& transfer = above.transfer)
          scale(transfer->p.with(above.p_values), finer->inverse_diagonal(), exact, false, above.p_values);
        finer.reset();
      } else {
        run_now(executor_, matrix.rows,
                NarrowVector<T>{exact.inverse_diagonal(), scale_for(a.traits()), inverse_diagonal_.data()});
      }
      prepare(exact);
      StoredLevel<T>& level = levels_[l];
      scale(matrix, nullptr, exact, l == 0 && a.has_dense_rows(), level.values);
      if (level.inverse.size() != 0) {
        run_now(executor_, {},
                InvertCoarsest{matrix, exact.magnitudes(), exact.inverse_diagonal(),
                               a.linear_operator().has_constant_null_space(), level.inverse.data()});
      }
      if (!level.transfer) return;
      finer = std::exchange(exact, coarsen(level, *level.transfer, exact));
    }
  }

  /// Brings the inverse diagonal near 1, within reach of FP32.
  static double scale_for(const MatrixTraits& traits) {
    if (traits.largest_diagonal == 0) return 1;
    return std::ldexp(1.0, (std::ilogb(traits.smallest_diagonal) + std::ilogb(traits.largest_diagonal)) / 2);
  }

  template <class From>
  void scale(const CsrView<From>& from, const double* row_divisors, const ExactLevel& columns,
             bool has_dense_rows, const Buffer<T>& to) const {
    run_now(executor_, from.rows,
            ScaleEntries<From, T>{from.lanes_for(2), from, row_divisors, columns.inverse_diagonal(),
                                  has_dense_rows, to.data()});
  }

  void add_level(const ExactLevel& exact, NearNullSpace& near_null) {
    const Count rows = exact.a.rows;
    StoredLevel<T> level{exact.a, Buffer<T>(executor_, exact.a.nonzeros), Buffer<T>(executor_, 3 * rows)};
    if (rows <= InvertCoarsest::most_rows) {
      level.inverse = Buffer<double>(executor_, rows * rows);
    } else {
      level.transfer = plan_transfer(executor_, exact.a, {exact.inverse_roots(), rows}, near_null);
    }
    if (level.transfer) {
      for (Buffer<T>* values : {&level.p_values, &level.r_values})
        *values = Buffer<T>(executor_, level.transfer->p.columns.size());
    }
    levels_.push_back(std::move(level));
  }

  /// Computes P, R and R·A·P.
  ExactLevel coarsen(const StoredLevel<T>& level, const Transfer& transfer, const ExactLevel& exact) const {
    const CsrView<T> p = transfer.p.with(level.p_values);
    const CsrView<T> r = transfer.r.with(level.r_values);
    ExactLevel coarse(executor_, transfer.coarse.view(), nullptr);
    const Buffer<double> ap(executor_, transfer.ap.columns.size());
    const Buffer<double> weighted(executor_, symmetric_ ? 0 : p.rows);
    if (!symmetric_)
      run_now(executor_, p.rows,
              WeighBySymmetry{exact.a, transfer.tentative(), exact.inverse_diagonal(), weighted.data()});
    run_now(
        executor_, p.rows,
        SmoothProlongator<T>{p.lanes_for(1.5), exact.a, symmetric_ ? exact.inverse_diagonal() : weighted.data(),
                             transfer.tentative(), transfer.damping, p, level.p_values.data()});
    transpose_values(executor_, p, r, level.r_values.data());
    product_values(executor_, exact.a, p, transfer.ap.view(), ap.data());
    product_values(executor_, r, transfer.ap.with(ap), coarse.a, coarse.values.data());
    run_now(executor_, r.rows, CoarsenMagnitudes<T>{r, exact.magnitudes(), coarse.magnitudes()});
    return coarse;
  }

  /// The count of levels if none is. The finest never is, because it ends in a reduction.
  int find_first_small() const {
    constexpr Count most_nonzeros = 8000;
    const auto count = static_cast<int>(levels_.size());
    int first = count - 1;
    while (first > 1 && count - first < SmallLevels<T>::most_levels &&
           levels_[first - 1].pattern.nonzeros <= most_nonzeros)
      --first;
    return first < count - 1 ? first : count;
  }

  /// Large matrices need few lanes a row to read well, and small ones many to finish soon.
  static int lanes_for(const PatternView& pattern, bool in_one_block) {
    const Count threads = in_one_block ? 1024 : 65'536;
    const int enough = static_cast<int>(
        std::bit_floor(static_cast<std::size_t>(std::clamp<Count>(threads / pattern.rows, 1, 32))));
    return std::max(in_one_block ? 1 : pattern.lanes_for(8), std::min(enough, pattern.lanes_for(2)));
  }

  AlgebraicLevel<T> view_of(int l, bool in_one_block, bool uses_lanes) const {
    const StoredLevel<T>& stored = levels_[l];
    const auto matrix = [&](const PatternView& pattern, const Buffer<T>& values) {
      return CycleMatrix<T>{{pattern, values.data()}, uses_lanes ? lanes_for(pattern, in_one_block) : 1};
    };
    const Index rows = stored.pattern.rows;
    T* vectors = stored.vectors.data();
    AlgebraicLevel<T> level{matrix(stored.pattern, stored.values),
                            {},
                            {},
                            sweep_weights(),
                            stored.inverse.data(),
                            vectors,
                            vectors + rows,
                            vectors + Count{2} * rows};
    if (stored.transfer) {
      level.p = matrix(stored.transfer->p.view(), stored.p_values);
      level.r = matrix(stored.transfer->r.view(), stored.r_values);
    } else if (level.inverse != nullptr) {
      if (uses_lanes) level.a.lanes = lanes_for({.rows = rows, .nonzeros = rows * rows}, in_one_block);
      level.weights = {};
    }
    return level;
  }

  /// With symmetry, the inverse roots of the Chebyshev polynomial for the eigenvalues that coarse levels miss.
  std::array<T, 2> sweep_weights() const {
    if (!symmetric_) return {1, 1};
    const std::vector<double> weights = RoughWaves{.lowest = 0.15, .highest = 1}.sweep_weights(2);
    return {static_cast<T>(weights[1]), static_cast<T>(weights[0])};
  }

  Executor& executor_;
  bool symmetric_;
  Buffer<T> inverse_diagonal_;
  std::vector<StoredLevel<T>> levels_;
};

NearNullSpace near_null_space(Executor& executor, const AmgOptions& options, Count rows) {
  if (options.block_size < 1 || options.block_size > most_near_null_vectors || rows % options.block_size != 0) {
    throw InputError(fmt::format("block_size is {}; it must be from 1 to {}, and divide the matrix's {} rows",
                                 options.block_size, most_near_null_vectors, rows));
  }
  if (!options.near_null) return {options.block_size, options.block_size};
  const std::vector<double>& values = *options.near_null;
  if (values.empty() || std::ssize(values) % rows != 0 || std::ssize(values) / rows > most_near_null_vectors) {
    throw InputError(fmt::format("near_null has {} values; it must hold 1 to {} vectors of {}", values.size(),
                                 most_near_null_vectors, rows));
  }
  if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); }))
    throw InputError("near_null has a value that is not finite");
  return {options.block_size, static_cast<Index>(std::ssize(values) / rows), Buffer<double>(executor, values)};
}

}  // namespace

std::unique_ptr<AlgebraicMultigrid> AlgebraicMultigrid::build(Executor& executor, const CsrOperator& a,
                                                              const AmgOptions& options, Precision precision) {
  const MatrixTraits& traits = a.traits();
  NearNullSpace near_null = near_null_space(executor, options, a.size());
  const bool fits_fp32 = traits.largest_diagonal <= 0x1p70 * traits.smallest_diagonal;
  if (precision == Precision::mixed && fits_fp32)
    return std::make_unique<AlgebraicHierarchy<float>>(executor, a, std::move(near_null));
  return std::make_unique<AlgebraicHierarchy<double>>(executor, a, std::move(near_null));
}

}  // namespace graphsolve
