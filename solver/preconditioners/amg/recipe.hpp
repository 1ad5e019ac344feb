#pragma once

#include <array>

#include "graphs/core/buffer.hpp"
#include "solver/preconditioners/amg/level_size.hpp"

namespace graphsolve {

/// The vectors that a level's A nearly annihilates, and that coarse levels must represent.
struct NearNullSpace {
  /// A node has so many rows.
  Index block = 1;
  Index vectors = 1;
  /// The vectors lie one after another. Without values, each is a constant in one component.
  Buffer<double> values{};
  bool has_values = false;
  /// The one vector is interpolated as it is, so that on the next level the constant stands for it.
  bool is_mode = false;

  bool is_one_constant() const { return block == 1 && !has_values; }
  /// The copy shares the values, and must not outlive the original.
  NearNullSpace borrowed(Executor& executor) const {
    return {block, vectors, Buffer<double>::borrow(executor, values.data(), values.size()), has_values,
            is_mode};
  }
};

/// How each level is made from the one above.
struct TransferRecipe {
  bool is_classical = false;
  /// The share of a node's strongest coupling above which aggregates follow one, and above which P does. The
  /// default is above a quarter, which is what the corners of stretched bilinear elements reach.
  double grouping_share = 0.3;
  double leaning_share = 0.3;
  /// On the finest level a coupling's size counts, whatever its sign.
  bool ignores_signs = false;
  /// P = (I − ωD⁻¹A)ˢ·T. ω is above the textbook 4/3, because D overestimates the largest eigenvalue on most
  /// matrices.
  int steps = 1;
  double damping = 1.6;
};

/// The sweeps on each side of the coarse correction.
struct Smoothing {
  int sweeps = 2;
  std::array<double, most_sweeps> weights{};
  /// The correction's factor.
  double boost = 1;
};

/// All that is decided before a hierarchy is built.
struct Recipe {
  bool symmetric = false;
  /// The matrix is symmetric only without the columns of its fixed rows.
  bool has_fixed_columns = false;
  /// The levels are those of A with so much diffusion added that its flow is upwinded.
  bool upwinds = false;
  NearNullSpace near_null{};
  TransferRecipe transfer{};
  Smoothing smoothing{};
};

}  // namespace graphsolve
