#include "solver/engine/diagnosis.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "solver/operators/csr/csr_operator.hpp"
#include "solver/operators/grid/stencil_operator.hpp"

namespace graphsolve {
namespace {

/// Explains a failure of BiCGSTAB or GMRES, the two methods that take any matrix.
std::string general_cause(Status status, const Options& options) {
  if (status == Status::breakdown)
    return "A sends a search direction to zero. The matrix is probably singular, with no solution for this b";
  const char* finding = status == Status::diverged ? "the residual grew" : "the residual stopped falling";
  if (status == Status::max_iterations)
    finding = "raise solver.max_iterations if the residual is still falling";
  return fmt::format("{}. Unless the matrix is singular, {} or another preconditioner", finding,
                     options.method == Method::bicgstab ? "try method gmres" : "try a larger solver.restart");
}

std::string float32_cause(const SolveResult& result) {
  if (result.status == Status::not_finite)
    return "x lies beyond the range of float32. Rescale the system, or use doubles";
  return fmt::format(
      "rounding x to float32 sets a floor of about {:.1e} for this system, so the tolerance cannot be met",
      result.rounding_floor);
}

/// Whether the outcome's particulars belong to this result.
bool is_last(const SolveResult& result, const Circumstances& known) {
  const SolveResult& last = known.outcome.result;
  return last.status == result.status && last.relative_residual == result.relative_residual;
}

std::string floor_cause(const SolveResult& result, const Circumstances& known) {
  std::string source = "FP64 rounding sets";
  if (const double imprecision = is_last(result, known) ? known.outcome.imprecision : 0; imprecision != 0) {
    source = known.a != nullptr && known.a->imprecision().always != 0
                 ? "the operator's own rounding sets"
                 : fmt::format(
                       "rows that are taken to sum to zero miss it by {:.0e} of their size. That rounding sets",
                       imprecision);
  }
  return fmt::format("{} a floor of about {:.1e} for this system, so the tolerance cannot be met", source,
                     result.rounding_floor);
}

std::string cause(const SolveResult& result, const Circumstances& known) {
  const Options& options = known.options;
  if (known.outcome.is_due_to_float32 != 0 && known.outcome.result.status == result.status)
    return float32_cause(result);
  const bool jacobi = options.method == Method::jacobi;
  const bool general = options.method == Method::bicgstab || options.method == Method::gmres;
  if (general && result.status >= Status::max_iterations && result.status <= Status::diverged)
    return general_cause(result.status, options);
  switch (result.status) {
    case Status::rounding_limit:
      return floor_cause(result, known);
    case Status::stagnated:
      return fmt::format(
          "it stopped falling; the FP64 rounding floor is about {:.1e}. The system is singular or very badly "
          "scaled",
          result.rounding_floor);
    case Status::max_iterations:
      return jacobi ? "raise solver.max_iterations, or use method cg, which is far faster"
                    : "raise solver.max_iterations";
    case Status::breakdown:
      return "a search direction had no curvature. The matrix is probably singular, with no solution for this "
             "b, or indefinite";
    case Status::indefinite:
      return "the curvature changed sign. The method needs a symmetric definite matrix; check signs, such as a "
             "negative reaction, or use method gmres";
    case Status::diverged:
      return jacobi ? "the residual grew. Jacobi needs a dominant diagonal; lower solver.relaxation, or use "
                      "method cg"
                    : "the residual grew. The matrix is probably singular or not symmetric";
    case Status::not_finite:
      return "a value overflowed or was not a number. Rescale the system";
    case Status::interrupted:
      return "stopped on request";
    case Status::stale_graph:
      return "the solver has changed since this graph was captured. Capture it again";
    case Status::not_run:
      return "no solve has run yet";
    case Status::bad_matrix:
      return describe(known.outcome.fault);
    case Status::converged:
    case Status::refinement_limit:
      break;
  }
  return {};
}

std::string explain_status(const SolveResult& result, const Circumstances& known) {
  if (result.status == Status::converged) return {};
  if (result.status >= Status::stale_graph)
    return fmt::format("{}: {}", name_of(result.status), cause(result, known));
  return fmt::format("{} after {} iteration{}, at a relative residual of {:.2e}: {}", name_of(result.status),
                     result.iterations, result.iterations == 1 ? "" : "s", result.relative_residual,
                     cause(result, known));
}

const CsrOperator* matrix_of(const Circumstances& known) { return dynamic_cast<const CsrOperator*>(known.a); }

std::string region_at(Count entry, const Circumstances& known) {
  if (matrix_of(known) != nullptr) return fmt::format("the region of row {}, counting from 1", entry + 1);
  const Extent& cells = dynamic_cast<const StencilOperator&>(*known.a).grid().cells;
  const std::array at{entry % cells[0], entry / cells[0] % cells[1], entry / cells[0] / cells[1]};
  return fmt::format("the region of cell ({}), counting from 0",
                     fmt::join(at.begin(), at.begin() + known.a->dimensions(), ", "));
}

std::string explain_projection(const SolveResult& result, const Circumstances& known) {
  if (result.projected_out <= known.options.rtol) return {};
  const Outcome& last = known.outcome;
  if (last.least_balanced == nowhere || known.a == nullptr || known.a->layout().regions == nullptr) {
    return fmt::format(
        "b was projected: constants are in the null space, so b must sum to zero. The part removed is {:.2e} "
        "of its norm",
        result.projected_out);
  }
  std::string place = region_at(last.least_balanced, known);
  if (last.least_balanced_is_empty != 0) {
    place =
        fmt::format("row {}, counting from 1, which is empty and so must have b = 0", last.least_balanced + 1);
  } else if (known.a->layout().regions->rhs_weights() != nullptr) {
    place +=
        ". The columns do not sum to zero as the rows do, so b is weighted by the left null vector, such as "
        "the cells' volumes";
  }
  return fmt::format(
      "b was projected: it must balance in each sealed region, of which there {} {}. The part removed is "
      "{:.2e} of its norm, most of all in {}",
      last.sealed_regions == 1 ? "is" : "are", last.sealed_regions, result.projected_out, place);
}

std::string explain_row_scales(const SolveResult& result, const Circumstances& known) {
  const double rtol = known.options.rtol;
  const double reached = std::max({rtol, result.relative_residual, std::numeric_limits<double>::epsilon()});
  if (result.scaled_residual > std::sqrt(reached)) {
    return fmt::format(
        "the rows' scales make the tolerance meaningless: a few large rows, such as penalties, dominate the "
        "residual. With each row divided by its diagonal it is still {:.2e}. Scale or eliminate those rows, or "
        "lower solver.rtol",
        result.scaled_residual);
  }
  const double error = is_last(result, known) ? known.outcome.possible_error : 0;
  if (!is_success(result.status) || error <= std::max(1e-5, 20 * rtol)) return {};
  const bool is_grid = known.a != nullptr && matrix_of(known) == nullptr && known.a->imprecision().always == 0;
  return fmt::format(
      "the rows' scales make the tolerance meaningless: in the smallest rows, the residual that could be "
      "reached allows an error of {:.1e} times the largest value of x. {}",
      error,
      is_grid ? "Give a penalty as fixed cells (problem.fixed) and an insulator as solid ones, or lower the "
                "contrast"
              : "Scale the rows alike, eliminate penalties, or lower the contrast");
}

std::string explain_near_singularity(const SolveResult& result, const Circumstances& known) {
  const NearlySealed& found = known.nearly_sealed;
  const bool has_struggled = result.status == Status::rounding_limit || is_failure_of_method(result.status);
  if (found.row == nowhere || !(has_struggled || (found.looks_rounded && is_success(result.status)))) return {};
  return fmt::format(
      "the matrix is nearly singular: in {}, the rows sum to zero but for {:.0e} of their size, so x may be "
      "off by a large constant. If that is the rounding of saved digits or of floats, set null_space: constant",
      region_at(found.row, known), found.error);
}

std::string explain_singularity(const SolveResult& result, const Circumstances& known) {
  if (!known.is_singular) return {};
  const std::string finding =
      "the matrix is singular or nearly so, with a condition number above 1e13 after scaling. ";
  if (is_failure_of_method(result.status)) return finding + "This b may have no solution in FP64";
  // Sealed regions are singular by design, and their x is the one with no mean.
  if (!is_success(result.status) || known.outcome.sealed_regions > 0) return {};
  return finding + "So x may be only one of many that meet the tolerance";
}

}  // namespace

std::vector<std::string> remarks_on(const SolveResult& result, const Circumstances& known) {
  const Options& options = known.options;
  std::vector<std::string> remarks{explain_status(result, known), explain_projection(result, known),
                                   explain_row_scales(result, known), explain_near_singularity(result, known),
                                   explain_singularity(result, known)};
  if (options.rtol >= 1) {
    remarks.push_back(
        fmt::format("solver.rtol is {:g}, which even x = 0 meets, so x may be far from the solution. Is a "
                    "minus missing, as in 1e-8?",
                    options.rtol));
  }
  const bool failed = is_failure_of_method(result.status);
  if (failed && known.is_asymmetric && options.method == Method::cg)
    remarks.emplace_back("the matrix is not symmetric, which CG needs; use method auto, bicgstab or gmres");
  if (failed && is_last(result, known) && known.outcome.lacks_weights != 0) {
    remarks.push_back(fmt::format(
        "b was not projected: the rows of a region sum to zero but its columns do not, and no left null vector "
        "is known for these values. {}",
        known.a != nullptr && known.a->layout().share != nullptr
            ? "Several ranks do not look for one, so b must be balanced already"
            : "update_values looks for one, which enqueue_update cannot"));
  }
  std::erase(remarks, "");
  return remarks;
}

}  // namespace graphsolve
