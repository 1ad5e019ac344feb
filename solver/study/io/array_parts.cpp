#include "solver/study/io/array_parts.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "solver/study/io/mapped_file.hpp"

namespace graphsolve {
namespace {

/// A format that must be read whole gives no reader.
std::optional<NpyReader> open_for_part(const MappedFile& file, const Path& path, const ArrayPart& part) {
  if (file.bytes().starts_with(npy_magic)) return NpyReader(ByteSource::of(file.bytes()), path.string());
  if (!is_zip(file.bytes())) return std::nullopt;
  const Npz archive = open_npz(path, file.bytes());
  if (archive.has("format")) return std::nullopt;
  // One rank is enough to find damage, and exactly one has the first element.
  const bool has_first_element = part.size() > 0 && std::ranges::max(part.first) == 0;
  return archive.open_main_array(has_first_element);
}

std::size_t checksum_of_sample(const NpyReader& array) {
  constexpr Count samples = 32;
  // Steps by the golden ratio do not fall in line with a grid's rows or walls.
  constexpr double step = std::numbers::phi - 1;
  const Count size = size_of(array.shape());
  std::vector<double> values{static_cast<double>(size)};
  for (Count n = 0; n < samples; ++n)
    values.push_back(array[static_cast<Count>(std::fmod(static_cast<double>(n) * step, 1) * values.front())]);
  return checksum_of(std::as_bytes(std::span(values)));
}

}  // namespace

std::size_t checksum_of(std::span<const std::byte> bytes) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

PartOfFile cut_out(std::span<const double> columns, const ArrayPart& rows) {
  const Count size = size_of(rows.shape);
  PartOfFile part{{}, std::ssize(columns) / size, checksum_of(std::as_bytes(columns))};
  part.values.reserve(part.columns * rows.size());
  for (Count start = 0; start < std::ssize(columns); start += size)
    rows.for_each([&](Count row) { part.values.push_back(columns[start + row]); });
  return part;
}

PartOfFile read_part_of_vectors(const Path& path, const ArrayPart& rows) {
  const Count size = size_of(rows.shape);
  const MappedFile file(path);
  const std::optional<NpyReader> array = open_for_part(file, path, rows);
  if (!array) return cut_out(read_vectors(path, size), rows);
  const Count columns = size_of(rows_and_columns_of(array->shape(), path, size)) / size;
  const Count own_rows = rows.size();
  PartOfFile part{std::vector<double>(columns * own_rows), columns, checksum_of_sample(*array)};
  Count own_row = 0;
  rows.for_each([&](Count row) {
    for (Count column = 0; column < columns; ++column) {
      const Count position = row * columns + column;
      require_finite(part.values[column * own_rows + own_row] = (*array)[position], position, path);
    }
    ++own_row;
  });
  return part;
}

PartOfFile read_part_of_field(const Path& path, const FieldShape& shape, const CellBox& box) {
  const ArrayPart cells = part_of_array(box, shape.full);
  const MappedFile file(path);
  const std::optional<NpyReader> array = open_for_part(file, path, cells);
  if (!array) return cut_out(read_field(path, shape), cells);
  shape.require(array->shape(), path);
  return {array->values_in(cells), 1, checksum_of_sample(*array)};
}

}  // namespace graphsolve
