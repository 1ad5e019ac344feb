#pragma once

#include "solver/fields/patch.hpp"
#include "solver/study/io/page/chart.hpp"
#include "solver/study/io/report.hpp"

namespace graphsolve {

struct PageContent {
  const Report& report;
  /// Thinned residual histories, of some or all of the sweep's points.
  std::span<const Series> histories;
  /// A matrix has no root grid, and gives null.
  const Grid* root;
  const PatchField& solution;
  const Program& program;
  std::string configuration;
};

/// One HTML page that needs nothing else. Its size does not grow with cells, iterations or steps.
std::string make_page(const PageContent& content);

}  // namespace graphsolve
