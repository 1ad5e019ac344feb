#pragma once

#include "graphs/core/buffer.hpp"
#include "solver/linalg/csr_view.hpp"

namespace graphsolve {

/// A matrix in compressed sparse rows, zero-based. `Array` says where it is kept. A pattern has no values.
template <template <class...> class Array>
struct Csr {
  Count rows = 0;
  Count column_count = 0;
  Array<Index> offsets{}, columns{};
  Array<double> values{};

  Count nonzeros() const { return static_cast<Count>(columns.size()); }
  CsrView<double> view() const { return with(values); }
  /// The same pattern with other values.
  template <class T>
  CsrView<T> with(const Array<T>& others) const {
    return {{offsets.data(), columns.data(), static_cast<Index>(rows), static_cast<Index>(column_count),
             static_cast<Index>(nonzeros())},
            others.data()};
  }
};

/// Its arrays are in an executor's memory.
using DeviceCsr = Csr<Buffer>;

inline double csr_bytes(Count rows, Count nonzeros) {
  return static_cast<double>((sizeof(double) + sizeof(Index)) * nonzeros + sizeof(Index) * rows);
}

}  // namespace graphsolve
