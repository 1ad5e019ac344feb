#pragma once

#include <vector>

#include "graphsolve/options.hpp"

namespace graphsolve::testing {

/// `base` with every method and preconditioner that go together, on a grid or on a matrix.
inline std::vector<Options> every_pair(Options base, bool on_a_grid) {
  using Kind = PreconditionerKind;
  std::vector<Options> all;
  const auto add = [&](Method method, Kind kind) {
    base.method = method;
    base.preconditioner = kind;
    all.push_back(base);
  };
  add(Method::automatic, Kind::automatic);
  add(Method::jacobi, Kind::none);
  if (on_a_grid) add(Method::multigrid, Kind::none);
  for (const Method method : {Method::cg, Method::bicgstab, Method::gmres}) {
    for (const Kind kind : {Kind::none, Kind::jacobi, Kind::chebyshev, Kind::amg, Kind::ilu0})
      add(method, kind);
    if (on_a_grid) add(method, Kind::multigrid);
  }
  return all;
}

inline bool divides_by_the_diagonal(const Options& options) {
  using Kind = PreconditionerKind;
  const Kind kind = options.preconditioner;
  return options.method == Method::jacobi || kind == Kind::jacobi || kind == Kind::chebyshev ||
         kind == Kind::amg;
}

}  // namespace graphsolve::testing
