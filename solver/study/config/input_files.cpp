#include "solver/study/config/input_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "graphs/cpu/cpu_executor.hpp"
#include "solver/study/io/array_parts.hpp"
#include "solver/study/io/mapped_file.hpp"

namespace graphsolve {

template <class T, class Read>
std::shared_ptr<const T> InputFiles::load(const Setting& file, const std::vector<Count>& shape,
                                          const Read& read) {
  const Path path = file.input_path();
  Kept& kept = kept_[{file.key, typeid(T)}];
  if (kept.path != path || kept.shape != shape) {
    try {
      kept = {path, shape, std::make_shared<const T>(read(path))};
    } catch (const InputError& error) {
      file.refuse(error.what());
    }
    keys_by_path_.emplace(path, file.key);
  }
  return std::static_pointer_cast<const T>(kept.content);
}

void InputFiles::note_checksum(const Setting& file, std::size_t checksum) {
  checksums_.insert(fmt::format("{}: a file with the checksum {:016x}\n", file.key, checksum));
}

std::string InputFiles::checksums() const { return fmt::to_string(fmt::join(checksums_, "")); }

std::shared_ptr<const InspectedMatrix> InputFiles::matrix(const Setting& file) {
  return load<InspectedMatrix>(file, {}, [&](const Path& path) {
    const auto share = [](std::vector<double>& values) {
      return values.empty() ? nullptr : std::make_shared<const std::vector<double>>(std::move(values));
    };
    SystemFile system = read_system(path);
    const auto note_contents = [&](const auto&... arrays) {
      if (is_shared()) note_checksum(file, (checksum_of(std::as_bytes(std::span(arrays))) + ...));
    };
    note_contents(system.matrix.offsets, system.matrix.columns, system.matrix.values, system.rhs);
    InspectedMatrix a{std::move(system.matrix), {}};
    a.rhs = share(system.rhs);
    a.initial_guess = share(system.initial_guess);
    a.traits = find_traits(*make_cpu_executor(), a.matrix.view());
    return a;
  });
}

SharedVector InputFiles::vectors(const Setting& file, std::optional<Count> size) {
  return load<std::vector<double>>(file, {size.value_or(0)}, [&](const Path& path) {
    std::vector<double> values = read_vectors(path, size);
    if (is_shared()) note_checksum(file, checksum_of(std::as_bytes(std::span(values))));
    return values;
  });
}

std::shared_ptr<const NumberTable> InputFiles::table(const Setting& file) {
  return load<NumberTable>(file, {}, [&](const Path& path) {
    NumberTable table = read_table(path, std::nullopt);
    if (is_shared()) note_checksum(file, checksum_of(std::as_bytes(std::span(table.values))));
    return table;
  });
}

OwnRows InputFiles::vectors(const Setting& file, const ArrayPart& rows) {
  if (!is_shared()) {
    const SharedVector whole = vectors(file, rows.size());
    return {whole, std::ssize(*whole) / rows.size()};
  }
  Shape wanted = rows.shape;
  for (const Shape& corner : {rows.first, rows.end}) wanted.insert(wanted.end(), corner.begin(), corner.end());
  const auto part =
      load<PartOfFile>(file, wanted, [&](const Path& path) { return read_part_of_vectors(path, rows); });
  note_checksum(file, part->checksum);
  return {{part, &part->values}, part->columns};
}

SharedVector InputFiles::field(const Setting& file, const FieldShape& shape) {
  if (!shape.part)
    return load<std::vector<double>>(file, shape.full,
                                     [&](const Path& path) { return read_field(path, shape); });
  // One key may serve two walls, of which a rank has different parts.
  const CellBox box = *shape.part;
  Shape wanted = shape.full;
  for (const auto& corner : {box.lower, box.upper}) wanted.insert(wanted.end(), corner.begin(), corner.end());
  const auto part =
      load<PartOfFile>(file, wanted, [&](const Path& path) { return read_part_of_field(path, shape, box); });
  note_checksum(file, part->checksum);
  return {part, &part->values};
}

ArrayPart InputFiles::own_rows(const SparseMatrix& a, Count block) const {
  // AMG can find the nodes of elasticity only if no rank splits one.
  constexpr Count rows_worth_levels = 60;
  if (block == 1 && a.rows >= rows_worth_levels * ranks_) block = std::gcd(a.rows, 6);
  const auto first_row_of = [&](int rank) {
    if (rank == std::max(ranks_, 1)) return a.rows;
    const Count entries_before = a.nonzeros() * rank / std::max(ranks_, 1);
    return (std::ranges::lower_bound(a.offsets, entries_before) - a.offsets.begin()) / block * block;
  };
  return {{a.rows}, {first_row_of(rank_)}, {first_row_of(rank_ + 1)}};
}

std::shared_ptr<const Checkpoint> InputFiles::checkpoint(const Setting& file, const Grid& root) {
  return load<Checkpoint>(file, shape_of(root), [&](const Path& path) {
    if (unpacked_extension_of(path) != ".npz") return Checkpoint();
    // A rank leaves the field unread, as it has its part already.
    if (const MappedFile mapped(path); is_shared() && is_zip(mapped.bytes()))
      return parse_checkpoint(open_npz(path, mapped.bytes()), root);
    const std::string bytes = read_file(path);
    return parse_checkpoint(open_npz(path, bytes), root);
  });
}

}  // namespace graphsolve
