#pragma once

#include <variant>

#include "arrays.hpp"

namespace graphsolve::python {

/// A matrix as the dictionary of a System in Python describes it, with the arrays that it points to.
struct Description {
  std::variant<GridMatrix, CsrArrays, CustomOperator> matrix;
  /// This rank's part of a grid.
  Box box;
  std::vector<Tensor> arrays;

  Description(const nb::dict& given, bool solver_is_on_gpu);
};

/// `function` gets the two vectors as DLPack arrays, which last only for the call, and the first is ready.
/// There may be no second. On a GPU it needs the mode `stream`.
VectorFunction calling(nb::object function, std::size_t size, bool is_on_gpu);

}  // namespace graphsolve::python
