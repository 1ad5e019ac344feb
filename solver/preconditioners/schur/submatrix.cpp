#include "solver/preconditioners/schur/submatrix.hpp"

namespace graphsolve {

Submatrix::Submatrix(Executor& executor, const PatternView& on_host, const Choice& choice) {
  std::vector<Index> offsets{0};
  std::vector<Index> columns;
  std::vector<Index> source_offsets;
  std::vector<Index> sources;
  std::vector<std::pair<Index, Index>> entries;
  for (const Index row : choice.rows) {
    entries = {{choice.column_of(row, row), nowhere}};
    const bool is_doubled = !choice.is_doubled.empty() && choice.is_doubled[row];
    for (Index n = on_host.begin(row); n < on_host.end(row); ++n) {
      const Index column = on_host.columns[n];
      entries.insert(entries.end(), is_doubled && column == row ? 2 : 1, {choice.column_of(row, column), n});
    }
    std::ranges::sort(entries);
    Index last = nowhere;
    for (const auto& [column, position] : entries) {
      if (column == nowhere) continue;
      if (std::exchange(last, column) != column) {
        columns.push_back(column);
        source_offsets.push_back(static_cast<Index>(sources.size()));
      }
      if (position != nowhere) sources.push_back(position);
    }
    offsets.push_back(static_cast<Index>(columns.size()));
  }
  source_offsets.push_back(static_cast<Index>(sources.size()));
  matrix_ = {std::ssize(choice.rows),
             choice.width,
             {executor, offsets},
             {executor, columns},
             {executor, std::ssize(columns)}};
  sources_ = {std::ssize(columns), on_host.nonzeros, {executor, source_offsets}, {executor, sources}};
}

}  // namespace graphsolve
