#pragma once

#include "solver/study/config/config.hpp"
#include "solver/study/io/report.hpp"

namespace graphsolve {

/// Says why the estimated error is above the tolerance, and what to try. The text is empty if all is well.
std::string explain(const RefinementSummary& summary, const RefinementOptions& options);

/// One sentence for each expectation that does not hold in every solve. With no status given, success is
/// expected.
std::vector<std::string> missed_expectations(const Expectations& expected, const Report& report);

/// Measures how far x is from the CPU's solution, which ended with `result`.
Verification compare(const std::vector<double>& x, const std::vector<double>& reference,
                     const SolveResult& result);

}  // namespace graphsolve
