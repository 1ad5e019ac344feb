#pragma once

#include "solver/study/io/array_files.hpp"

// What one of several ranks reads of a file. Of .npy, and of .npz without compression, that is its own part
// alone. Other formats cannot be entered in the middle, and are read whole and cut.
namespace graphsolve {

struct PartOfFile {
  /// The part of each column, one after another.
  std::vector<double> values;
  Count columns = 1;
  /// It is equal on ranks that have the same file. It covers all values, or a sample where only a part is read.
  std::size_t checksum = 0;
};

std::size_t checksum_of(std::span<const std::byte> bytes);

/// Reads a part of what `read_vectors` would. `rows` is a part of one column, which may be shaped like a grid.
PartOfFile read_part_of_vectors(const Path& path, const ArrayPart& rows);
/// Reads a part of what `read_field` would.
PartOfFile read_part_of_field(const Path& path, const FieldShape& shape, const CellBox& box);
/// Takes those rows of each of several whole columns.
PartOfFile cut_out(std::span<const double> columns, const ArrayPart& rows);

}  // namespace graphsolve
