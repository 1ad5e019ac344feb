#include "solver/linalg/long_rows.hpp"

#include "solver/linalg/pattern_kernels.hpp"
#include "solver/linalg/vector_kernels.hpp"

namespace graphsolve {

Index find_longest_row(Executor& executor, const PatternView& a) {
  constexpr Index most_rows = 150'000;
  if (a.rows == 0 || a.rows > most_rows) return 0;
  return static_cast<Index>(HostReduction<Maximum>(executor)(a.rows, MeasureRows{{}, a}).value());
}

std::optional<DeviceCsr> SplitProduct::try_plan(Executor& executor, const PatternView& a, Index longest,
                                                const PatternView& b, Count most) {
  *this = {};
  // A piece takes about as long as a GPU needs for all of them.
  const Index piece = std::max(96, a.nonzeros / 8192);
  // The pieces could not leave out dense rows.
  if (longest <= 2 * piece || longest > a.longest) return try_product_pattern(executor, a, b, most);
  joiner_ = make_pattern(executor, a.rows, 0, [&](Index* offsets, Index* columns) {
    if (columns != nullptr) cuts_ = Buffer<Index>(executor, value_to_host(executor, offsets + a.rows) + 1);
    run_now(executor, a.rows, CutRows{a, piece, offsets, columns, cuts_.data()});
  });
  joiner_.column_count = joiner_.nonzeros();
  joiner_.values = Buffer<double>(executor, joiner_.nonzeros());
  run_now(executor, joiner_.nonzeros(), Fill{joiner_.values.view(), 1});
  std::optional<DeviceCsr> partial =
      try_product_pattern(executor, pieces_of(a), b, 4 * most, RowLengths::uneven);
  if (!partial) {
    *this = {};
    return try_product_pattern(executor, a, b, most);
  }
  partial_ = std::move(*partial);
  partial_.values = Buffer<double>(executor, partial_.nonzeros());
  return try_product_pattern(executor, joiner_.view(), partial_.view(), most, RowLengths::uneven);
}

}  // namespace graphsolve
