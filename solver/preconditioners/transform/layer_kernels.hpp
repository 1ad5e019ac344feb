#pragma once

#include "solver/linalg/singularity.hpp"
#include "solver/linalg/verdict.hpp"
#include "solver/operators/grid/factors.hpp"
#include "solver/operators/grid/stencil.hpp"
#include "solver/preconditioners/transform/line_kernels.hpp"

// The kernels that describe the lines' rings, and that keep the null mode free of a mean.
namespace graphsolve {

/// The axes other than that of the lines, in their order.
GS_HD std::array<int, 2> other_axes(int line_axis) { return {line_axis == 0 ? 1 : 0, line_axis == 2 ? 1 : 2}; }

/// Reads what varies from layer to layer. Where the operator has arrays, its first line stands for all.
struct LayerReader {
  Factors factors;
  Lattice lattice;
  /// Its faces are null if the factors say it all.
  StoredCoefficients<double> stored;
  int line_axis;

  GS_HD bool has_arrays() const { return stored.faces[0] != nullptr; }

  /// The product of the masses of a cell, except along two axes.
  GS_HD double section(const std::array<Index, 3>& at, int without = -1) const {
    double product = 1;
    for (const int axis : other_axes(line_axis)) product *= axis != without ? factors.mass(axis, at[axis]) : 1;
    return product;
  }
  GS_HD std::array<Index, 3> in_first_line(Index layer) const {
    return {line_axis == 0 ? layer : 0, line_axis == 1 ? layer : 0, line_axis == 2 ? layer : 0};
  }
  GS_HD double face(const std::array<Index, 3>& at, int axis, bool upper) const {
    return stored
        .faces[axis][lattice.lower_face(lattice.cell_at(at), axis) + (upper ? lattice.stride(axis) : 0)];
  }

  GS_HD double link(Index layer, bool upper) const {
    if (has_arrays()) return face(in_first_line(layer), line_axis, upper) / section({});
    return factors.diffusion[line_axis] * factors.link(line_axis, layer + (upper ? 1 : 0));
  }
  /// What the links of another axis are multiplied by in this layer.
  GS_HD double across(Index layer, int axis) const {
    const bool upper = factors.link(axis, 1) != 0;
    const double unit = factors.link(axis, upper ? 1 : 0);
    if (unit == 0) return 0;
    if (has_arrays()) return face(in_first_line(layer), axis, upper) / (unit * section({}, axis));
    return factors.diffusion[axis] * factors.mass(line_axis, layer) * factors.metric(axis, layer);
  }
  GS_HD double cell_reaction(Index layer) const {
    if (stored.cell_reaction == nullptr) return 0;
    return stored.cell_reaction[lattice.cell_at(in_first_line(layer)).index] / section({});
  }
};

template <class T>
struct MeasureLayers : LayerReader {
  static constexpr const char* name = "coefficients of the layers";
  double reaction;
  /// A power of two that brings the operator within reach of FP32.
  double scale;
  Layer<T>* layers;

  GS_HD void operator()(const Cell& cell) const {
    const Index layer = cell.index;
    const bool has_walls = !factors.periodic[line_axis];
    const bool is_below_wall = has_walls && layer == factors.cells(line_axis) - 1;
    const double mass = factors.mass(line_axis, layer);
    const double above = link(layer, true);
    double sink = reaction * mass + cell_reaction(layer);
    if (has_walls && layer == 0) sink += link(layer, false);
    if (is_below_wall) sink += above;
    const auto scaled = [&](double value) { return static_cast<T>(scale * value); };
    const std::array<int, 2> others = other_axes(line_axis);
    layers[layer] = {scaled(is_below_wall ? 0 : above),
                     scaled(sink),
                     {scaled(across(layer, others[0])), scaled(across(layer, others[1]))},
                     static_cast<T>(mass)};
  }
};

/// Refuses the first cell whose coefficients are not those of its layer.
struct CheckLayers : LayerReader {
  static constexpr const char* name = "check the layers";
  static constexpr int dimensions = 3;
  using Accumulator = FirstFound;
  /// A refusal names the first for the diffusion, and the second for the reaction.
  std::array<Subject, 2> subjects;
  Verdict* verdict;

  GS_HD void operator()(const Cell& cell, FirstFound& refused) const {
    const Index layer = cell.at[line_axis];
    const auto expect = [&](double value, double wanted, int subject) {
      if (std::fabs(value - wanted) > 1e-12 * std::fabs(wanted))
        refused.merge({cell.index, static_cast<double>(subject)});
    };
    GS_ROLLED
    for (int axis = 0; axis < factors.geometry.grid.dimensions; ++axis) {
      const double shared = section(cell.at, axis) * (axis == line_axis ? 1 : across(layer, axis));
      for (const bool upper : {false, true}) {
        if (upper && !lattice.is_last(cell, axis)) continue;
        const double own =
            axis == line_axis ? link(layer, upper) : factors.link(axis, cell.at[axis] + (upper ? 1 : 0));
        expect(face(cell.at, axis, upper), shared * own, 0);
      }
    }
    if (stored.cell_reaction != nullptr)
      expect(stored.cell_reaction[cell.index], section(cell.at) * cell_reaction(layer), 1);
  }
  GS_HD void finish(const FirstFound& refused) const {
    if (!refused.found()) return;
    const auto at = cell_from_index(static_cast<Index>(refused.index), lattice.cells[0], lattice.cells[1]).at;
    verdict->refuse({Fault::Kind::not_layered,
                     factors.geometry.grid.dimensions,
                     subjects[refused.value != 0 ? 1 : 0],
                     {at[0], at[1], at[2]},
                     static_cast<double>(line_axis)});
  }
};

template <class S>
struct WeightedSum {
  S sum, weight;

  GS_HD void merge(const WeightedSum& other) {
    sum.merge(other.sum);
    weight.merge(other.weight);
  }
};

/// The first line holds the mode that is constant along the other axes.
template <class T>
struct MeasureNullMode {
  static constexpr const char* name = "mean of the null mode";
  using Accumulator = WeightedSum<Sum>;
  const T* values;
  Index stride;
  const Layer<T>* layers;
  Singularity singularity;
  double* mean;

  GS_HD void operator()(const Cell& cell, auto& total) const {
    total.sum.add_product(layers[cell.index].mass, values[Count{cell.index} * stride]);
    total.weight.add(layers[cell.index].mass);
  }
  GS_HD void finish(const auto& total) const {
    *mean = singularity.holds() ? total.sum.value() / total.weight.value() : 0;
  }
};

template <class T>
struct CentreNullMode {
  static constexpr const char* name = "centre the null mode";
  T* values;
  Index stride;
  const double* mean;

  GS_HD void operator()(const Cell& cell) const { values[Count{cell.index} * stride] -= static_cast<T>(*mean); }
};

}  // namespace graphsolve
