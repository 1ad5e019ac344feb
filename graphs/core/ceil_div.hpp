#pragma once

#include "graphs/core/portable.hpp"

namespace graphsolve {

/// How many parts of `each` hold `count`, which must not be negative.
template <class A, class B>
GS_HD constexpr auto ceil_div(A count, B each) {
  return (count + each - 1) / each;
}

}  // namespace graphsolve
