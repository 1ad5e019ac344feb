#include "solver/preconditioners/amg/recorded_cycle.hpp"

#include <deque>

#include "solver/preconditioners/amg/cycle.hpp"

namespace graphsolve {
namespace {

/// The stored levels as the cycle's kernels see them.
template <class T, class V>
class LevelViews {
 public:
  LevelViews(const CycleSource<T>& source, const Recorder& rec)
      : source_(source),
        // Lanes slow the CPU down, but they set the order of a row's sum.
        uses_lanes_(source.is_on_gpu || rec.is_reproducible()),
        first_small_(find_first_small()),
        diagonals_(source.levels.front().diagonals()) {
    for (int l = 0; l < std::ssize(source.levels); ++l) levels_.push_back(view_of(l));
  }

  std::vector<AlgebraicLevel<T, V>>& all() { return levels_; }
  /// The small levels share one thread block.
  std::span<const AlgebraicLevel<T, V>> small() const { return std::span(levels_).subspan(first_small_); }
  int launched() const { return std::min(first_small_ + 1, static_cast<int>(levels_.size())); }

  int lanes_for(const BlockPatternView& blocks) const {
    const PatternView rows{.rows = blocks.nodes.rows, .nonzeros = blocks.nodes.nonzeros * blocks.width};
    return lanes_for(rows, false);
  }

 private:
  /// Returns the count of levels if none is small. The finest never is, because it ends in a reduction.
  int find_first_small() const {
    constexpr Count most_nonzeros = is_pack<V> ? 2000 : 8000;
    const auto& levels = source_.levels;
    const auto count = static_cast<int>(levels.size());
    int first = count - 1;
    while (first > 1 && count - first < SmallLevels<T, V>::most_levels && levels[first - 1].share == nullptr &&
           levels[first - 1].pattern.nonzeros <= most_nonzeros)
      --first;
    return first < count - 1 ? first : count;
  }

  /// Large matrices need few lanes a row to read well, and small ones many to finish soon.
  int lanes_for(const PatternView& pattern, bool in_one_block) const {
    if (!uses_lanes_) return 1;
    const Count threads = in_one_block ? team_threads : 65'536;
    const int enough = lanes_each(pattern.rows, threads);
    return std::max(in_one_block ? 1 : pattern.lanes_for(8), std::min(enough, pattern.lanes_for(2)));
  }

  AlgebraicLevel<T, V> view_of(int l) {
    const StoredLevel<T>& stored = source_.levels[l];
    const bool in_one_block = l >= first_small_;
    const auto matrix = [&](const PatternView& pattern, const Buffer<T>& values, const RowShare* columns,
                            const BlockPattern* blocks) {
      return CycleMatrix<T>{{pattern, values.data()},
                            lanes_for(pattern, in_one_block),
                            columns != nullptr ? &columns->halo : nullptr,
                            blocks != nullptr ? &blocks_.emplace_back(blocks->view()) : nullptr};
    };
    const View<V> vectors = vectors_of(stored);
    const Smoothing& smoothing = source_.smoothing;
    AlgebraicLevel<T, V> level{matrix(stored.pattern, stored.values, stored.share,
                                      stored.blocks && stored.has_full_blocks ? &*stored.blocks : nullptr),
                               {},
                               {},
                               smoothing.sweeps,
                               {},
                               static_cast<T>(smoothing.boost),
                               stored.inverse.data(),
                               vectors.data,
                               vectors.data + vectors.size / 3,
                               vectors.data + 2 * (vectors.size / 3)};
    if (stored.distances.size() != 0) level.a.diagonals = &diagonals_;
    // Without weights, the last sweep of the finest level only turns y into z.
    if (!stored.copy && level.inverse == nullptr)
      std::ranges::transform(smoothing.weights, level.weights.begin(),
                             [](double w) { return static_cast<T>(w); });
    if (stored.transfer) {
      const auto& blocks = stored.transfer->blocks;
      level.p = matrix(stored.prolongator(), stored.p_values, source_.levels[l + 1].share,
                       blocks ? &blocks->p : nullptr);
      level.r = matrix(stored.transfer->r.view(), stored.r_values, stored.share, blocks ? &blocks->r : nullptr);
      if (uses_lanes_ && !in_one_block) {
        level.a.lanes =
            std::max(level.a.lanes, lanes_for_longest(stored.transfer->longest_of_a, stored.pattern.rows));
        level.r.lanes = std::max(level.r.lanes, lanes_for_longest(stored.transfer->longest_of_r, level.r.rows));
      }
    } else if (stored.copy) {
      level.a.halo = nullptr;
    } else if (const Index rows = stored.pattern.rows; level.inverse != nullptr) {
      level.a.lanes = lanes_for({.rows = rows, .nonzeros = rows * rows}, in_one_block);
    }
    return level;
  }

  static View<V> vectors_of(const StoredLevel<T>& stored) {
    if constexpr (is_pack<V>) {
      return stored.packs.view();
    } else {
      return stored.vectors.view();
    }
  }

  const CycleSource<T>& source_;
  bool uses_lanes_;
  int first_small_;
  DiagonalPattern diagonals_;
  std::deque<BlockPatternView> blocks_;
  std::vector<AlgebraicLevel<T, V>> levels_;
};

/// Each step is a launch, down to the small levels.
template <class T, class V>
struct LaunchedSteps : AlgebraicSteps<LaunchedSteps<T, V>, T, V, Recorder> {
  static constexpr bool holds_finest = true;
  const CycleSource<T>& source;
  const LevelViews<T, V>& views;
  double* rho;

  void run(const CycleMatrix<T>& matrix, const StepTerms<T, V>& terms) const {
    if constexpr (!is_pack<V>) {
      fill_ghosts(matrix, terms);
      if (matrix.blocks != nullptr) {
        const BlockStep<T> kernel = by_blocks(matrix, terms);
        this->launcher.run(kernel.items(), kernel);
        return;
      }
    }
    if (matrix.diagonals != nullptr) {
      this->launcher.run(matrix.rows, DiagonalStep<T, V>{terms, *matrix.diagonals, matrix.values});
    } else {
      this->launcher.run(matrix.rows, SparseStep<T, V>{terms, matrix.lanes, matrix});
    }
  }

  void finish_level(int l, const StepTerms<T, V>& terms) const {
    if constexpr (!is_pack<V>) {
      if (l == 0) {
        end_cycle(terms);
        return;
      }
    }
    run(this->levels[l].a, terms);
  }

  void solve_coarsest() const {
    if (views.small().empty()) {
      this->solve_last_level();
      return;
    }
    SmallLevels<T, V> kernel{static_cast<int>(views.small().size()), {}};
    std::ranges::copy(views.small(), kernel.levels.begin());
    this->launcher.run(kernel);
  }

 private:
  void fill_ghosts(const CycleMatrix<T>& matrix, const StepTerms<T, V>& terms) const {
    // Ghosts are no part of a vector's value.
    if (matrix.halo != nullptr) matrix.halo->record(this->launcher, const_cast<V*>(terms.in));
  }

  BlockStep<T> by_blocks(const CycleMatrix<T>& matrix, const StepTerms<T, T>& terms) const {
    return {terms, views.lanes_for(*matrix.blocks), *matrix.blocks, matrix.values};
  }

  void end_cycle(const StepTerms<T, V>& terms) const {
    const CycleMatrix<T>& matrix = this->levels[0].a;
    const CycleEnd<T> end{source.inverse_diagonal, rho};
    fill_ghosts(matrix, terms);
    if (matrix.blocks != nullptr) {
      const LastBlockStep<T> kernel{end, by_blocks(matrix, terms)};
      this->launcher.run(kernel.step.items(), kernel);
    } else if (matrix.diagonals != nullptr) {
      source.layout.reduce(this->launcher, LastDiagonalStep<T>{end, {terms, *matrix.diagonals, matrix.values}});
    } else {
      source.layout.reduce(this->launcher, LastStep<T>{end, {terms, matrix.lanes, matrix}});
    }
  }
};

/// Passes over the levels that ranks copy to each other.
template <class T>
struct StepsOnRanks {
  LaunchedSteps<T, T> steps;

  const CopiedRows* copy(int l) const { return steps.source.levels[l].copy.get(); }
  int count() const { return steps.count(); }
  void solve_coarsest() const { steps.solve_coarsest(); }

  void smooth_down(int l) const {
    if (copy(l) == nullptr) steps.smooth_down(l);
  }

  void restrict_residual(int l) const {
    if (copy(l) == nullptr) {
      steps.restrict_residual(l);
    } else {
      copy(l)->rows.record(steps.launcher, steps.levels[l].b, steps.levels[l + 1].b);
    }
  }

  void smooth_up(int l) const {
    if (copy(l) == nullptr) {
      steps.smooth_up(l);
      return;
    }
    const AlgebraicLevel<T>& level = steps.levels[l];
    copy(l)->back.record(steps.launcher, steps.levels[l + 1].y, l == 0 ? level.temporary : level.y);
    if (l == 0) steps.last_sweep(l);
  }
};

}  // namespace

template <class T>
const T* record_algebraic_cycle(Recorder& rec, const CycleSource<T>& source, const T* r, double* rho) {
  LevelViews<T, T> views(source, rec);
  if (r != nullptr) views.all().front().b = const_cast<T*>(r);  // The cycle only reads it.
  v_cycle(StepsOnRanks<T>{{{rec, views.all().data(), views.launched()}, source, views, rho}});
  return views.all().front().y;
}

template const float* record_algebraic_cycle(Recorder&, const CycleSource<float>&, const float*, double*);
template const double* record_algebraic_cycle(Recorder&, const CycleSource<double>&, const double*, double*);

void record_algebraic_cycle(Recorder& rec, const CycleSource<float>& source, const PerColumn<const float*>& r,
                            const PerColumn<float*>& z, const PerColumn<double*>& rho) {
  LevelViews<float, RowPack<float>> views(source, rec);
  const auto& finest = views.all().front();
  source.layout.run(rec, PackVectors<float>{r, finest.b});
  v_cycle(LaunchedSteps<float, RowPack<float>>{
      {rec, views.all().data(), views.launched()}, source, views, nullptr});
  source.layout.reduce(rec, UnpackResults{source.inverse_diagonal, finest.b, finest.y, z, rho});
}

}  // namespace graphsolve
