#include "solver/preconditioners/transform/line_solver.hpp"

namespace graphsolve {
namespace {

LayerReader layer_reader(const StencilOperator& a, int line_axis) {
  const Separation separation = a.separation();
  const auto stored = separation.has_arrays() ? a.stored() : std::nullopt;
  return {separation.on_device(), a.layout().lattice, stored.value_or(StoredCoefficients<double>()), line_axis};
}

}  // namespace

void record_layer_check(Recorder& rec, const StencilOperator& a, int line_axis, Verdict* verdict) {
  a.layout().reduce(rec, CheckLayers{layer_reader(a, line_axis), {"the diffusion", "the reaction"}, verdict});
}

template <class T>
void LineSolver<T>::plan(const StencilOperator& a, int line_axis, double scale) {
  Executor& executor = a.executor();
  lines_ = Lines::along(a.grid().cells, line_axis);
  singularity_ = a.layout().singularity;
  layers_.ensure_size(executor, lines_.length);
  mean_.ensure_size(executor, 1);
  measure_ = {layer_reader(a, line_axis), a.separation().reaction, scale, layers_.data()};

  levels_.clear();
  if (executor.is_gpu() && SolveLinesInBlocks<T>::suits(lines_)) {
    level_values_ = {};
    return;
  }
  Count values = 0;
  for (Index length = lines_.length; levels_.empty() || length > 1;) {
    length = ceil_div(length, segment_nodes);
    levels_.push_back({{length, lines_.count, lines_.count}, nullptr});
    if (length > 1) values += levels_.back().size();
  }
  level_values_.ensure_size(executor, values);
  T* next = level_values_.data();
  for (std::size_t n = 0; n + 1 < levels_.size(); ++n)
    levels_[n].values = std::exchange(next, next + levels_[n].size());
}

template <class T>
void LineSolver<T>::set_eigenvalues(Executor& executor, int which, const std::vector<double>& eigenvalues) {
  const std::vector<T> narrowed(eigenvalues.begin(), eigenvalues.end());
  eigenvalues_.at(which).ensure_size(executor, std::ssize(narrowed));
  eigenvalues_.at(which).upload(narrowed);
}

template <class T>
void LineSolver<T>::record_solve(Recorder& rec, T* from, T* to) const {
  const CellRings<T> cells{lines_,
                           layers_.data(),
                           {eigenvalues_[0].data(), eigenvalues_[1].data()},
                           static_cast<Index>(eigenvalues_[0].size()),
                           from,
                           to};
  record_centring(rec, from);
  if (levels_.empty()) {
    rec.run({lines_.count, lines_.length}, SolveLinesInBlocks<T>{cells});
  } else {
    record_sweeps(rec, cells);
  }
  record_centring(rec, to);
}

template <class T>
void LineSolver<T>::record_sweeps(Recorder& rec, const CellRings<T>& cells) const {
  const auto sweep = [&](std::size_t level, bool expands) {
    const Extent segments{lines_.count, levels_[level].lines.length};
    if (level == 0) {
      rec.run(segments, SweepCells<T>{cells, levels_[0], expands});
    } else {
      rec.run(segments, SweepCondensed<T>{levels_[level - 1], levels_[level], expands});
    }
  };
  for (std::size_t level = 0; level < levels_.size(); ++level) sweep(level, false);
  for (std::size_t level = levels_.size() - 1; level > 0; --level) sweep(level - 1, true);
}

template <class T>
void LineSolver<T>::record_centring(Recorder& rec, T* values) const {
  if (!singularity_.is_possible) return;
  rec.run(lines_.length, MeasureNullMode<T>{values, lines_.stride, layers_.data(), singularity_, mean_.data()});
  rec.run(lines_.length, CentreNullMode<T>{values, lines_.stride, mean_.data()});
}

template class LineSolver<double>;
template class LineSolver<float>;

}  // namespace graphsolve
