#pragma once

#include "solver/preconditioners/multigrid/coefficient_kernels.hpp"
#include "solver/preconditioners/multigrid/hierarchy.hpp"

namespace graphsolve {

/// Keeps arrays on cache-line boundaries within one allocation.
inline Count padded(Count elements) { return (elements + 31) / 32 * 32; }

template <class T>
std::array<T, 2> narrowed(const std::array<double, 2>& pair) {
  return {static_cast<T>(pair[0]), static_cast<T>(pair[1])};
}

/// Fills in each level's operator, smoother and transfer weights; one specialisation for each kind of
/// coefficients.
template <class Coefficients, int D>
class LevelBuilder;

/// The coarsest level's one equation is nearly singular when walls and reaction hardly hold the solution.
/// Solving it exactly would blow rounding errors up, so its diagonal is kept above this and CG finds that one
/// mode.
template <class T>
double least_coarsest_diagonal(const HierarchyPlan& plan) {
  double weakest = 0;
  for (int a = 0; a < 3; ++a) {
    const double coupling = plan.levels.back().axes[a].coupling();
    if (plan.levels.front().axes[a].cells > 1 && (weakest == 0 || coupling < weakest)) weakest = coupling;
  }
  return std::max<double>(64 * std::numeric_limits<T>::epsilon() * plan.scale * weakest,
                          std::numeric_limits<T>::min());
}

/// Each level is discretised anew from its true cell widths. No arrays are needed.
template <class T, int D>
class LevelBuilder<ConstantCoefficients<T>, D> {
 public:
  using Levels = std::vector<Level<LevelOperator<ConstantCoefficients<T>, D>>>;

  void build(Executor& /*executor*/, const HierarchyPlan& plan, const GridOperator& /*a*/, Levels& levels) {
    for (std::size_t l = 0; l < levels.size(); ++l) {
      const LevelPlan& geometry = plan.levels[l];
      ConstantCoefficients<T>& coefficients = levels[l].op.stencil.coefficients;
      coefficients.reaction = static_cast<T>(plan.scale * plan.reaction);
      for (int a = 0; a < 3; ++a) {
        coefficients.axes[a] = geometry.axes[a].couplings<T>(plan.scale);
        if (geometry.halves[a])
          levels[l].child_weights[a] = volume_fractions(geometry.axes[a], plan.levels[l + 1].axes[a]);
      }
      auto& inverse_diagonal = levels[l].op.inverse_diagonal.values;
      const double least =
          l + 1 == levels.size() ? least_coarsest_diagonal<T>(plan) : std::numeric_limits<T>::min();
      for (unsigned last_axes = 0; last_axes < inverse_diagonal.size(); ++last_axes) {
        inverse_diagonal[last_axes] = static_cast<T>(
            1 / std::max(least, plan.scale * geometry.smoother_diagonal(plan.reaction, last_axes)));
      }
      levels[l].weights = narrowed<T>(geometry.smoother_weights(plan.reaction, /*uniform=*/true));
    }
  }

 private:
  static ChildWeights<T> volume_fractions(const UniformAxis& fine, const UniformAxis& coarse) {
    return {T{0.5}, static_cast<T>(fine.width / coarse.last_width),
            static_cast<T>(fine.last_width / coarse.last_width)};
  }
};

/// Each level's coefficients are computed on the device from the level above.
template <class T, int D>
class LevelBuilder<StoredCoefficients<T>, D> {
 public:
  using Levels = std::vector<Level<LevelOperator<StoredCoefficients<T>, D>>>;

  void build(Executor& executor, const HierarchyPlan& plan, const GridOperator& a, Levels& levels) {
    const StoredCoefficients<double> source = a.stored().value();  // NOLINT(bugprone-unchecked-optional-access)
    const std::vector<Arrays> arrays =
        allocate(executor, plan, a.grid().dimensions, source.cell_reaction != nullptr);
    Recorder rec;
    for (std::size_t l = 0; l < levels.size(); ++l) {
      const Arrays& own = arrays[l];
      const bool reacts = source.cell_reaction != nullptr || plan.reaction != 0;
      auto& op = levels[l].op;
      op.stencil.coefficients = {{own.faces[0], own.faces[1], own.faces[2]}, reacts ? own.reaction : nullptr};
      if (own.reaction == nullptr)
        op.stencil.coefficients.reaction = static_cast<T>(plan.scale * plan.reaction);
      if (l == 0) {
        record_finest(rec, plan, source, own);
      } else {
        record_faces(rec, plan, l, levels[l - 1], own);
        const auto& fine = levels[l - 1].op.stencil;
        if (reacts)
          rec.run(levels[l].extent(),
                  CoarsenReaction<T>{fine.lattice, levels[l - 1].aggregation, fine.coefficients, own.reaction});
      }
      record_smoother(rec, plan, l, levels[l], own.inverse_diagonal);
    }
    executor.run_once(rec.finish());
  }

 private:
  struct Arrays {
    std::array<T*, 3> faces{};
    T* reaction = nullptr;
    T* inverse_diagonal = nullptr;
  };

  std::vector<Arrays> allocate(Executor& executor, const HierarchyPlan& plan, int dimensions,
                               bool cell_reaction) {
    std::vector<Arrays> arrays(plan.levels.size());
    std::vector<std::pair<T**, Count>> offsets;
    Count total = 0;
    const auto reserve = [&](T*& array, Count elements) {
      offsets.emplace_back(&array, std::exchange(total, total + padded(elements)));
    };
    for (std::size_t l = 0; l < arrays.size(); ++l) {
      const Lattice lattice = plan.levels[l].lattice();
      for (int axis = 0; axis < dimensions; ++axis) reserve(arrays[l].faces[axis], lattice.faces(axis).cells());
      if (l > 0 || cell_reaction) reserve(arrays[l].reaction, lattice.extent().cells());
      reserve(arrays[l].inverse_diagonal, lattice.extent().cells());
    }
    storage_.ensure_size(executor, total);
    for (const auto& [array, offset] : offsets) *array = storage_.data() + offset;
    return arrays;
  }

  static void record_finest(Recorder& rec, const HierarchyPlan& plan, const StoredCoefficients<double>& source,
                            const Arrays& own) {
    const Lattice lattice = plan.levels.front().lattice();
    for (int axis = 0; axis < 3 && own.faces[axis] != nullptr; ++axis) {
      rec.run(lattice.faces(axis).cells(),
              ScaleCoefficients<T>{source.faces[axis], 0, plan.scale, own.faces[axis]});
    }
    if (own.reaction == nullptr) return;
    rec.run(lattice.extent().cells(),
            ScaleCoefficients<T>{source.cell_reaction, source.reaction, plan.scale, own.reaction});
  }

  static void record_faces(Recorder& rec, const HierarchyPlan& plan, std::size_t l,
                           const typename Levels::value_type& fine, const Arrays& own) {
    const auto& finest = plan.levels.front().axes;
    const auto widths = [&](std::size_t level, int a) {
      const UniformAxis& axis = plan.levels[level].axes[a];
      return Widths{axis.width / finest[a].width, axis.last_width / finest[a].width,
                    static_cast<Index>(axis.cells)};
    };
    for (int a = 0; a < 3 && own.faces[a] != nullptr; ++a) {
      const auto film = [&](const Wall& wall) {
        return wall.a == 0 ? 0 : finest[a].width * wall.b / wall.a / plan.scale;
      };
      rec.run(fine.aggregation.coarse.faces(a),
              CoarsenFaces<T>{a,
                              finest[a].periodic,
                              fine.op.stencil.lattice,
                              fine.aggregation,
                              {widths(l - 1, 0), widths(l - 1, 1), widths(l - 1, 2)},
                              widths(l, a),
                              {film(finest[a].walls[0]), film(finest[a].walls[1])},
                              fine.op.stencil.coefficients.faces[a],
                              own.faces[a]});
    }
  }

  static void record_smoother(Recorder& rec, const HierarchyPlan& plan, std::size_t l,
                              typename Levels::value_type& level, T* inverse) {
    level.op.inverse_diagonal.values = inverse;
    if (l + 1 == plan.levels.size()) {
      const auto volume = static_cast<double>(plan.levels.front().extent().cells());
      const auto least = static_cast<T>(volume * least_coarsest_diagonal<T>(plan));
      rec.run(level.extent(), InvertSmootherDiagonal<T, D>{level.op.stencil, 1, least, inverse});
      return;
    }
    rec.run(level.extent(),
            InvertSmootherDiagonal<T, D>{level.op.stencil, T{0.5}, std::numeric_limits<T>::min(), inverse});
    level.weights = narrowed<T>(plan.levels[l].smoother_weights(plan.reaction, /*uniform=*/false));
  }

  Buffer<T> storage_;
};

}  // namespace graphsolve
