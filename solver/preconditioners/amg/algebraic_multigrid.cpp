#include "solver/preconditioners/amg/algebraic_multigrid.hpp"

#include "solver/preconditioners/amg/hierarchy.hpp"
#include "solver/preconditioners/amg/recipe_search.hpp"

namespace graphsolve {

AlgebraicMultigrid::AlgebraicMultigrid(Executor& executor, Search search)
    : MatrixPreconditioner(executor, "amg"), search_(search) {}
AlgebraicMultigrid::~AlgebraicMultigrid() = default;

void AlgebraicMultigrid::make_plan(const Options& options) {
  hierarchy_.reset();
  take_entries();
  const MatrixTraits traits = matrix().traits();
  const bool narrows =
      options.precision == Precision::mixed && traits.largest_diagonal <= 0x1p70 * traits.smallest_diagonal;
  const auto build = [&](const Recipe& recipe) {
    hierarchy_.reset();
    hierarchy_ =
        (narrows ? make_algebraic_hierarchy<float> : make_algebraic_hierarchy<double>)(matrix(), recipe);
  };
  RecipeSearch search(matrix(), traits, options.amg,
                      {build, [&](const Smoothing& smoothing) { hierarchy_->set_smoothing(smoothing); },
                       [&](Recorder& rec, View<const double> r, View<double> z) { record_apply(rec, r, z); }});
  // A matrix that is its own coarsest level is inverted, whatever its kind.
  const bool has_levels = traits.rows > most_coarsest_rows;
  search_ == Search::full && has_levels && &matrix() == &a() ? search.adapt() : search.follow_options();
  findings_.clear();
  for (const std::string& finding : search.findings()) findings_ += "; " + finding;
}

bool AlgebraicMultigrid::plan_for_columns() {
  if (narrow_input() == nullptr || matrix().share() != nullptr || &matrix() != &a()) return false;
  hierarchy_->plan_for_columns();
  return true;
}

void AlgebraicMultigrid::record_for_columns(Recorder& rec, const PreconditionedColumns& columns) const {
  hierarchy_->record_for_columns(rec, columns);
}

void AlgebraicMultigrid::refresh() {
  refresh_entries();
  hierarchy_->refresh();
}

void AlgebraicMultigrid::record_values(Recorder& rec, Verdict* verdict) const {
  hierarchy_->record_refresh(rec, verdict);
}

float* AlgebraicMultigrid::narrow_input() const { return hierarchy_->narrow_input(); }

Preconditioned AlgebraicMultigrid::record_solve(Recorder& rec, View<const double> r, double* rho) const {
  return hierarchy_->record_cycle(rec, r, rho);
}

Gain AlgebraicMultigrid::gain() const { return hierarchy_->gain(); }
std::vector<LevelSize> AlgebraicMultigrid::sizes() const { return hierarchy_->sizes(); }
std::vector<double> AlgebraicMultigrid::values(int level) const { return hierarchy_->values(level); }

}  // namespace graphsolve
