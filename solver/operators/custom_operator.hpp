#pragma once

#include "graphsolve/matrices.hpp"
#include "solver/operators/linear_operator.hpp"

namespace graphsolve {

/// `apply_dot` for an operator that needs its input in one fixed array.
AnyProduct apply_dot_in_parts(Recorder& rec, const LinearOperator& a, const AnyDirection& p, View<double> input,
                              View<double> q, double* curvature);

/// Records a call of a user's function.
void record_call(Recorder& rec, std::string name, const VectorFunction& function, const double* in,
                 double* out);

/// Throws InputError if the description is incomplete.
std::unique_ptr<LinearOperator> make_custom_operator(Executor& executor, const CustomOperator& description);

}  // namespace graphsolve
