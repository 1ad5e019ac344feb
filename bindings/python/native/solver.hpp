#pragma once

#include <nanobind/nanobind.h>

namespace graphsolve::python {

void define_solver(nanobind::module_& module);

}  // namespace graphsolve::python
