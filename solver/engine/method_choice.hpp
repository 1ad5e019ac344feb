#pragma once

#include "solver/engine/catalog.hpp"
#include "solver/linalg/matrix_traits.hpp"
#include "solver/operators/csr/csr_operator.hpp"
#include "solver/preconditioners/transform/routes.hpp"

namespace graphsolve {

/// Options with no `automatic` left, and what the engine adds to them.
struct Attempt {
  Options options{};
  /// See StoppingCriteria.
  Count patience = 0;
  double first_reduction = 1;
  /// The rows differ so much in scale that the residual may mislead.
  bool has_uneven_rows = false;
  /// It is the attempt before it in FP64, and is left out unless that one has stalled.
  bool widens = false;

  StoppingCriteria criteria() const {
    return {options.rtol, options.atol, options.max_iterations, first_reduction, patience};
  }
};

/// What `auto` makes of some options.
struct Choice {
  /// The first to try, then the fallbacks.
  std::vector<Attempt> attempts = std::vector<Attempt>(1);
  /// Why the first was chosen. It is empty if the options left nothing to choose.
  std::string reason{};
};

/// What a closer look at a matrix has opened up. On several ranks it is nothing.
struct Openings {
  enum class Factorising {
    never,
    /// These two still depend on whether it is affordable by then.
    last,
    second,
    first,
  };
  Factorising factorising = Factorising::never;
  /// It is zero unless the matrix is a saddle point.
  Count second_block_rows = 0;
};

Choice choose_for_grid(const Options& options, const Separation& separation, const Hardware& hardware);
Choice choose_for_grid(const Options& options, const StencilOperator& grid);
/// An adaptive mesh's cycle is in FP64, so it gets no wider attempt.
Choice choose_for_mesh(const Options& options, Count cells);
/// The operator is a matrix that only the caller can apply.
Choice choose_for_operator(const Options& options, bool has_diagonal);
Choice choose_for_matrix(const Options& options, const MatrixTraits& traits, const Openings& openings = {});
/// It looks only for what the options leave open, and waits for the device.
Openings find_openings(const Options& options, const CsrOperator& a, const MatrixTraits& traits);

/// Whoever owns a grid's operator calls this before a solver gets it. Only the transform needs no arrays.
void store_coefficients_for(const Options& options, LinearOperator& a);

/// It names the method and its preconditioner, such as "gmres(30) with ilu0".
std::string name_of(const Options& options);

}  // namespace graphsolve
