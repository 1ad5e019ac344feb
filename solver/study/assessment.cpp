#include "solver/study/assessment.hpp"

#include <fmt/format.h>

namespace graphsolve {

std::string explain(const RefinementSummary& summary, const RefinementOptions& options) {
  const double error = summary.estimated_error.value_or(0);
  const std::string finding =
      error > options.tolerance
          ? fmt::format("the estimated error is {:.2e}, for a tolerance of {:.2e}", error, options.tolerance)
          : "refinement.where asks for finer cells";
  switch (summary.limit) {
    case RefinementLimit::max_level:
      return fmt::format("refinement_limit: {}, and refinement.max_level ({}) allows no finer cells", finding,
                         options.max_level);
    case RefinementLimit::max_cells:
      return fmt::format("refinement_limit: {}, and refinement.max_cells ({}) allows no more cells", finding,
                         options.max_cells);
    case RefinementLimit::memory:
      return fmt::format("refinement_limit: {}, and memory holds no more cells", finding);
    case RefinementLimit::none:
      break;
  }
  return summary.lagged ? finding + ": the solution outran the mesh. Lower refinement.every" : "";
}

std::vector<std::string> missed_expectations(const Expectations& expected, const Report& report) {
  std::vector<std::string> missed;
  if (expected.status ? report.status != *expected.status : !is_success(report.status)) {
    missed.push_back(fmt::format("expect.status: expected {}, got {}",
                                 name_of(expected.status.value_or(Status::converged)), name_of(report.status)));
  }
  Count iterations = 0;
  Count cells = 0;
  Maximum error;
  for (const SolveRecord& solve : report.solves) {
    iterations = std::max(iterations, solve.iterations);
    cells = std::max(cells, solve.cells);
    if (solve.error && solve.ends_point) error.add(solve.error->max);
  }
  if (expected.max_iterations && iterations > *expected.max_iterations) {
    missed.push_back(fmt::format("expect.max_iterations: expected at most {}, took {}",
                                 *expected.max_iterations, iterations));
  }
  if (expected.max_error && !(error.value() <= *expected.max_error)) {
    missed.push_back(fmt::format("expect.max_error: expected at most {:.4g}, got {:.4g}", *expected.max_error,
                                 error.value()));
  }
  if (expected.max_cells && cells > *expected.max_cells) {
    missed.push_back(fmt::format("expect.max_cells: expected at most {}, used {}", *expected.max_cells, cells));
  }
  return missed;
}

Verification compare(const std::vector<double>& x, const std::vector<double>& reference,
                     const SolveResult& result) {
  Norm<> difference;
  Norm<> size;
  Maximum largest;
  for (std::size_t n = 0; n < x.size(); ++n) {
    difference.add(x[n] - reference[n]);
    size.add(reference[n]);
    largest.add(std::fabs(x[n] - reference[n]));
  }
  return {result.status, result.iterations, largest.value(),
          difference.value() == 0 ? 0 : difference.value() / size.value()};
}

}  // namespace graphsolve
