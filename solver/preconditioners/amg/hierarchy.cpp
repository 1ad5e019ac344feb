#include "solver/preconditioners/amg/hierarchy.hpp"

#include "solver/preconditioners/amg/recorded_cycle.hpp"
#include "solver/preconditioners/amg/transfer_values.hpp"
#include "solver/preconditioners/amg/upwinding.hpp"
#include "solver/preconditioners/amg/value_kernels.hpp"
#include "solver/preconditioners/gathering.hpp"

namespace graphsolve {
namespace {

/// The list is empty unless storing the matrix by its diagonals saves a good part of its bytes.
Buffer<Index> diagonals_worth_storing(Executor& executor, const PatternView& a) {
  // Smaller matrices need several lanes a row to fill a GPU.
  constexpr Index fewest_rows = 32'768;
  if (a.rows < fewest_rows || a.nonzeros / a.rows >= DiagonalSet::most) return {};
  const Index items = std::clamp(a.rows / 8, 8192, 1 << 17);
  const DiagonalSet found = HostReduction<DiagonalSet>(executor)(items, FindDiagonals{{}, a, items});
  if (found.count > DiagonalSet::most || Count{found.count} * a.rows > Count{3} * a.nonzeros / 2) return {};
  return {executor, std::span(found.distances).first(found.count)};
}

template <class T>
class Levels final : public AlgebraicHierarchy {
  static constexpr bool narrows = std::is_same_v<T, float>;

 public:
  Levels(const CsrOperator& a, const Recipe& recipe)
      : executor_(a.executor()),
        a_(a),
        symmetric_(recipe.symmetric),
        has_fixed_columns_(recipe.has_fixed_columns),
        upwinds_(recipe.upwinds),
        keeps_constants_(recipe.near_null.is_one_constant()),
        has_modes_(recipe.near_null.block > 1),
        smoothing_(recipe.smoothing),
        inverse_diagonal_(executor_, a.size()),
        gain_(executor_, 1) {
    NearNullSpace near_null = recipe.near_null.borrowed(executor_);
    levels_.push_back({a.sparse_rows(), a.share(), true});
    compute([&](std::size_t l) { plan_level(l, near_null, recipe.transfer); });
  }

  void record_refresh(Recorder& rec, Verdict* verdict) const override {
    if (!keeps_scratch_)
      throw InputError("AMG has not seen these values; call update_values with Reuse::refresh first");
    record_gain(rec, verdict);
    // These kernels differ in their use of shared memory, and large ones lose by starting early.
    constexpr Count most_overlapped_nonzeros = 1 << 18;
    for (std::size_t l = 0; l < levels_.size(); ++l) {
      rec.allow_early_starts(levels_[l].pattern.nonzeros <= most_overlapped_nonzeros);
      record_diagonals(rec, l);
      record_entries(rec, l);
      if (l + 1 < levels_.size()) record_coarsening(rec, l);
    }
    rec.allow_early_starts(true);
  }

  void refresh() override {
    if (keeps_scratch_) {
      run_judged(executor_, [this](Recorder& rec, Verdict* verdict) { record_refresh(rec, verdict); });
      return;
    }
    // Values that have come within reach of kernels may be refreshed in a graph from now on.
    keeps_scratch_ = a_.can_refresh();
    compute([](std::size_t /*level*/) {});
  }

  void set_smoothing(const Smoothing& smoothing) override { smoothing_ = smoothing; }
  Gain gain() const override { return {1, gain_.data()}; }

  std::vector<LevelSize> sizes() const override {
    std::vector<LevelSize> sizes;
    sizes.reserve(levels_.size());
    for (const StoredLevel<T>& level : levels_) {
      if (!level.copy) sizes.push_back(level.size);
    }
    return sizes;
  }
  std::vector<double> values(int level) const override {
    const std::vector<T> stored = levels_.at(level).values.download();
    return {stored.begin(), stored.end()};
  }

  float* narrow_input() const override {
    if constexpr (narrows) {
      return levels_.front().vectors.data();
    } else {
      return nullptr;
    }
  }

  Preconditioned record_cycle(Recorder& rec, View<const double> r, double* rho) const override {
    if constexpr (narrows) {
      return record_algebraic_cycle<T>(rec, source(), nullptr, rho);
    } else {
      return record_algebraic_cycle<T>(rec, source(), r.data, rho);
    }
  }

  void plan_for_columns() override {
    for (StoredLevel<T>& level : levels_) level.packs.ensure_size(executor_, level.vectors.size());
  }

  void record_for_columns([[maybe_unused]] Recorder& rec,
                          [[maybe_unused]] const PreconditionedColumns& columns) const override {
    if constexpr (narrows) record_algebraic_cycle(rec, source(), columns.r, columns.z, columns.rho);
  }

 private:
  CycleSource<T> source() const {
    return {levels_, smoothing_, a_.layout(), inverse_diagonal_.data(), executor_.is_gpu()};
  }

  /// The steps of a refresh, run one by one. `prepare` sees each level before its entries are stored, and may
  /// add the next. Scratch memory that is not kept is held for as short a time as possible.
  void compute(const std::function<void(std::size_t)>& prepare) {
    run_judged(executor_, [this](Recorder& rec, Verdict* verdict) { record_gain(rec, verdict); });
    allocate_exact(0);
    for (std::size_t l = 0; l < levels_.size(); ++l) {
      run_now(executor_, [&](Recorder& rec) { record_diagonals(rec, l); });
      if (l > 0 && !keeps_scratch_) levels_[l - 1].exact = {};
      prepare(l);
      run_now(executor_, [&](Recorder& rec) { record_entries(rec, l); });
      const std::optional<Transfer>& transfer = levels_[l].transfer;
      if (l + 1 == levels_.size()) break;
      allocate_exact(l + 1);
      if (const Count size = transfer ? transfer->scratch_size() : 0; size > product_.size())
        product_.ensure_size(executor_, size);
      run_now(executor_, [&](Recorder& rec) { record_coarsening(rec, l); });
      if (!keeps_scratch_) product_ = {};
    }
    if (!keeps_scratch_) levels_.back().exact = {};
  }

  void allocate_exact(std::size_t l) {
    StoredLevel<T>& level = levels_[l];
    level.exact.values.ensure_size(executor_, l == 0 && !upwinds_ ? 0 : level.pattern.nonzeros);
    level.exact.row_arrays.ensure_size(executor_, Count{3} * level.pattern.width);
    level.exact.labels.ensure_size(executor_, l == 0 && level.share == nullptr ? 0 : level.pattern.width);
  }

  void plan_level(std::size_t l, NearNullSpace& near_null, const TransferRecipe& recipe) {
    StoredLevel<T>& level = levels_[l];
    const Count rows = level.pattern.rows;
    plan_storage(l, near_null);
    level.vectors = Buffer<T>(executor_, Count{3} * std::max(level.pattern.width, 1));
    level.size = {on_all_ranks(level.share, rows), on_all_ranks(level.share, level.pattern.nonzeros)};
    if (level.share != nullptr &&
        level.size.rows <= std::max<Count>(most_gathered_rows(), InvertCoarsest::most_rows)) {
      level.copy = std::make_unique<CopiedRows>(*level.share, level.pattern);
    } else if (level.share != nullptr && (l == 0 || !levels_[l - 1].copy)) {
      if (const auto regrouping = regroup(*level.share, level.pattern, near_null.block))
        level.copy = std::make_unique<CopiedRows>(*level.share, level.pattern, *regrouping);
    }
    if (level.copy) {
      add_copy_of(level, near_null);
      return;
    }
    if (level.size.rows <= InvertCoarsest::most_rows) {
      level.inverse = Buffer<double>(executor_, rows * rows);
      return;
    }
    const FineLevel fine{exact_matrix(l),
                         {level.exact.inverse_roots(), rows},
                         level.share,
                         level.blocks ? &*level.blocks : nullptr};
    level.transfer = plan_transfer(executor_, fine, near_null, recipe);
    if (!level.transfer) return;
    for (Buffer<T>* values : {&level.p_values, &level.r_values})
      *values = Buffer<T>(executor_, level.transfer->p.nonzeros());
    level.size.prolongator_nonzeros = on_all_ranks(
        level.share, level.share != nullptr ? value_to_host(executor_, level.transfer->p.offsets.data() + rows)
                                            : level.p_values.size());
    levels_.push_back({level.transfer->coarse.view(), level.transfer->coarse_share.get()});
  }

  void plan_storage(std::size_t l, const NearNullSpace& near_null) {
    StoredLevel<T>& level = levels_[l];
    const bool is_whole = level.share == nullptr;
    if (const std::optional<Transfer>& above = levels_[l > 0 ? l - 1 : 0].transfer; above && above->blocks) {
      level.blocks = above->blocks->coarse.borrowed(executor_);
      level.has_full_blocks = true;
    } else if (is_whole && (near_null.block > 1 || near_null.vectors > 1)) {
      level.blocks = blocks_of(executor_, level.pattern, near_null.block);
      level.has_full_blocks = near_null.block > 1 && is_made_of(executor_, level.pattern, *level.blocks);
    } else if (is_whole && l == 0) {
      level.distances = diagonals_worth_storing(executor_, level.pattern);
    }
    const Count by_diagonals = level.distances.size() * level.pattern.rows;
    level.values = Buffer<T>(executor_, by_diagonals != 0 ? by_diagonals : level.pattern.nonzeros);
  }

  void add_copy_of(const StoredLevel<T>& level, NearNullSpace& near_null) {
    PatternView copy = level.copy->pattern.view();
    copy.longest = level.pattern.longest;
    if (near_null.has_values) {
      Buffer<double> all(executor_, Count{copy.rows} * near_null.vectors);
      run_now(executor_, [&](Recorder& rec) {
        for (Count n = 0; n < near_null.vectors; ++n)
          level.copy->rows.record(rec, near_null.values.data() + n * level.pattern.rows,
                                  all.data() + n * copy.rows);
      });
      near_null.values = std::move(all);
    }
    levels_.push_back({copy, level.copy->share.get(), level.is_finest});
  }

  template <class Value>
  void record_ghosts(Recorder& rec, std::size_t l, Value* values) const {
    if (levels_[l].share != nullptr) levels_[l].share->halo.record(rec, values);
  }

  bool has_regions() const { return keeps_constants_ && a_.layout().regions != nullptr; }

  CsrView<double> exact_matrix(std::size_t l) const {
    return {levels_[l].pattern, l == 0 && !upwinds_ ? a_.view().values : levels_[l].exact.values.data()};
  }

  LevelRegions regions_of(std::size_t l) const {
    if (!keeps_constants_) return {};
    return {a_.layout().singularity, a_.layout().region_view(), levels_[l].exact.labels.data()};
  }

  void record_gain(Recorder& rec, Verdict* verdict) const {
    rec.run(ChooseGain{
        a_.survey(), {"AMG", a_.layout().global_size(), a_.layout().singularity, verdict}, gain_.data()});
  }

  /// The smoother's diagonal, and what the level above needs of it.
  void record_diagonals(Recorder& rec, std::size_t l) const {
    const CsrView<double> matrix = exact_matrix(l);
    const ExactLevel& exact = levels_[l].exact;
    if (l == 0 && upwinds_) rec.run(matrix.rows, Upwind{a_.sparse_rows(), exact.values.data()});
    if (l == 0 && has_regions()) a_.layout().regions->record_common_labels(rec, exact.labels.data());
    rec.run(matrix.rows, FindInverseRoots{matrix, levels_[l].is_finest, regions_of(l), exact.magnitudes(),
                                          exact.inverse_roots()});
    record_ghosts(rec, l, exact.magnitudes());
    record_ghosts(rec, l, exact.inverse_roots());
    // A fixed row's diagonal is arbitrary, and must not scale its neighbours' sums.
    const bool scales_sums = symmetric_ && !(has_fixed_columns_ && levels_[l].is_finest);
    rec.run(matrix.rows, InvertRowNorms{matrix, scales_sums, exact.inverse_roots(), exact.inverse_diagonal()});
    record_ghosts(rec, l, exact.inverse_diagonal());
    if (l == 0) {
      rec.run(matrix.rows, NarrowVector<T>{exact.inverse_diagonal(), gain_.data(), inverse_diagonal_.data()});
      return;
    }
    const StoredLevel<T>& above = levels_[l - 1];
    if (above.copy) return;
    const CsrView<T> p = above.prolongator();
    rec.run(p.rows, ScaleEntries<T, T>{p.lanes_for(2), p, above.exact.inverse_diagonal(),
                                       exact.inverse_diagonal(), false, above.p_values.data()});
  }

  void record_entries(Recorder& rec, std::size_t l) const {
    const CsrView<double> matrix = exact_matrix(l);
    const StoredLevel<T>& level = levels_[l];
    if (level.distances.size() != 0) {
      rec.run(matrix.rows, ScaleIntoDiagonals<T>{matrix, level.exact.inverse_diagonal(), level.diagonals(),
                                                 level.values.data()});
      return;
    }
    rec.run(matrix.rows,
            ScaleEntries<double, T>{matrix.lanes_for(2), matrix, nullptr, level.exact.inverse_diagonal(),
                                    level.is_finest && (l > 0 || a_.has_dense_rows()), level.values.data()});
    if (level.inverse.size() == 0) return;
    rec.run(InvertCoarsest{matrix, level.exact.magnitudes(), level.exact.inverse_diagonal(),
                           a_.layout().singularity, regions_of(l), level.inverse.data(),
                           !level.is_finest && has_modes_, a_.layout().region_view()});
  }

  /// Computes P, R and R·A·P.
  void record_coarsening(Recorder& rec, std::size_t l) const {
    const StoredLevel<T>& level = levels_[l];
    const ExactLevel& coarse = levels_[l + 1].exact;
    const CsrView<double> matrix = exact_matrix(l);
    if (level.copy) {
      level.copy->entries.record(rec, matrix.values, coarse.values.data());
      level.copy->rows.record(rec, level.exact.magnitudes(), coarse.magnitudes());
      if (has_regions()) level.copy->rows.record(rec, level.exact.labels.data(), coarse.labels.data());
      if (has_regions()) record_ghosts(rec, l + 1, coarse.labels.data());
      return;
    }
    const TransferValues<T> values{level.to_coarse(), matrix, level.p_values.data(), level.r_values.data(),
                                   product_.data()};
    values.record_prolongator(rec, level.exact.inverse_diagonal(), symmetric_);
    values.record_products(rec, coarse.values.data());
    const CsrView<T> r = level.to_coarse().r.with(level.r_values);
    rec.run(r.rows, CoarsenMagnitudes<T>{r, level.exact.magnitudes(), coarse.magnitudes(), regions_of(l),
                                         coarse.labels.data()});
    if (has_regions()) record_ghosts(rec, l + 1, coarse.labels.data());
  }

  Executor& executor_;
  const CsrOperator& a_;
  bool symmetric_, has_fixed_columns_, upwinds_;
  /// Whether a constant on a coarse level is one on the finest.
  bool keeps_constants_;
  bool has_modes_;
  bool keeps_scratch_ = a_.can_refresh();
  Smoothing smoothing_;
  Buffer<T> inverse_diagonal_;
  Buffer<double> gain_;
  /// The transfers take turns with this scratch.
  Buffer<double> product_;
  std::vector<StoredLevel<T>> levels_;
};

}  // namespace

template <class T>
std::unique_ptr<AlgebraicHierarchy> make_algebraic_hierarchy(const CsrOperator& a, const Recipe& recipe) {
  return std::make_unique<Levels<T>>(a, recipe);
}

template std::unique_ptr<AlgebraicHierarchy> make_algebraic_hierarchy<float>(const CsrOperator&, const Recipe&);
template std::unique_ptr<AlgebraicHierarchy> make_algebraic_hierarchy<double>(const CsrOperator&,
                                                                              const Recipe&);

}  // namespace graphsolve
