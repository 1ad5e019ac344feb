#include "solver/study/io/petsc_binary.hpp"

#include <fmt/format.h>

#include <cmath>
#include <optional>

#include "graphs/core/extent.hpp"
#include "graphsolve/errors.hpp"
#include "solver/study/io/byte_order.hpp"

namespace graphsolve {
namespace {

constexpr Count vector_class = 1'211'214;
constexpr Count matrix_class = 1'211'216;
/// A dense matrix has this in place of its count of entries.
constexpr Count dense_mark = -1;

/// Returns zero unless the bytes begin with a matrix or a vector.
std::size_t index_bytes_of(std::string_view bytes) {
  if (bytes.size() < sizeof(std::int64_t)) return 0;
  const auto is_class = [](Count number) { return number == vector_class || number == matrix_class; };
  if (is_class(decode<std::int32_t>(bytes.data(), true))) return sizeof(std::int32_t);
  return is_class(decode<std::int64_t>(bytes.data(), true)) ? sizeof(std::int64_t) : 0;
}

/// One object's parts, not yet decoded.
struct Object {
  Count kind = 0;
  Count rows = 0;
  Count columns = 1;
  bool is_dense = true;
  std::string_view row_lengths{}, column_indices{}, values{};
};

/// A file does not say how long its numbers are, so this reads it as if they had these sizes.
class Parser {
 public:
  Parser(std::string_view bytes, std::size_t scalar_bytes)
      : rest_(bytes), index_bytes_(index_bytes_of(bytes)), scalar_bytes_(scalar_bytes) {
    if (index_bytes_ == 0) throw InputError("it does not begin with a matrix or a vector");
    while (!rest_.empty()) objects_.push_back(take_object());
  }

  static std::optional<Parser> if_it_fits(std::string_view bytes, std::size_t scalar_bytes) {
    try {
      return Parser(bytes, scalar_bytes);
    } catch (const InputError&) {
      return std::nullopt;
    }
  }

  PetscFile parse() const {
    PetscFile file;
    for (const Object& object : objects_) {
      if (object.kind == vector_class) {
        file.vectors.push_back(values_of(object));
      } else {
        file.matrices.push_back(matrix_of(object));
      }
    }
    return file;
  }

 private:
  std::string_view take(Count count, std::size_t bytes_each) {
    if (static_cast<std::size_t>(count) > rest_.size() / bytes_each)
      throw InputError(fmt::format("it ends inside its object number {}", objects_.size() + 1));
    const std::string_view taken = rest_.substr(0, count * bytes_each);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  Count index_at(std::string_view indices, Count n) const {
    const char* place = indices.data() + n * index_bytes_;
    return index_bytes_ == sizeof(std::int32_t) ? decode<std::int32_t>(place, true)
                                                : decode<std::int64_t>(place, true);
  }

  Count take_count(const char* what, Count lowest = 0) {
    const Count count = index_at(take(1, index_bytes_), 0);
    if (count < lowest || count > max_kernel_cells)
      throw InputError(fmt::format("it claims {} {}; 0 to {} are allowed", count, what, max_kernel_cells));
    return count;
  }

  Object take_object() {
    Object object{index_at(take(1, index_bytes_), 0)};
    if (object.kind != vector_class && object.kind != matrix_class)
      throw InputError(
          fmt::format("its object number {} is neither a matrix nor a vector", objects_.size() + 1));
    object.rows = take_count("rows");
    Count entries = dense_mark;
    if (object.kind == matrix_class) {
      object.columns = take_count("columns");
      entries = take_count("entries", dense_mark);
    }
    object.is_dense = entries == dense_mark;
    if (!object.is_dense) {
      object.row_lengths = take(object.rows, index_bytes_);
      object.column_indices = take(entries, index_bytes_);
    }
    object.values = take(object.is_dense ? object.rows * object.columns : entries, scalar_bytes_);
    return object;
  }

  std::vector<double> values_of(const Object& object) const {
    std::vector<double> values(object.values.size() / scalar_bytes_);
    for (std::size_t n = 0; n < values.size(); ++n) {
      const char* place = object.values.data() + n * scalar_bytes_;
      values[n] = scalar_bytes_ == sizeof(float) ? decode<float>(place, true) : decode<double>(place, true);
      if (!std::isfinite(values[n])) {
        throw InputError(fmt::format("value {} of its {}, counting from 0, is not finite", n,
                                     object.kind == vector_class ? "vector" : "matrix"));
      }
    }
    return values;
  }

  MatrixFile matrix_of(const Object& object) const {
    const std::vector<double> values = values_of(object);
    MatrixFile matrix{object.rows, object.columns, {}, {}, {}};
    matrix.entries.reserve(values.size());
    Count row = -1;
    Count row_end = 0;
    const auto length_of = [&](Count at) {
      return object.is_dense ? object.columns : index_at(object.row_lengths, at);
    };
    if (!object.is_dense) require_lengths_add_up(object, std::ssize(values));
    for (Count n = 0; n < std::ssize(values); ++n) {
      while (n == row_end) row_end += length_of(++row);
      const Count column = object.is_dense ? n % object.columns : index_at(object.column_indices, n);
      if (column < 0 || column >= object.columns) {
        throw InputError(fmt::format("row {}, counting from 0, has the column {}, but there are {} columns",
                                     row, column, object.columns));
      }
      matrix.entries.push_back({static_cast<Index>(row), static_cast<Index>(column), values[n]});
    }
    return matrix;
  }

  void require_lengths_add_up(const Object& object, Count entries) const {
    Count left = entries;
    for (Count row = 0; row < object.rows && left >= 0; ++row) {
      const Count length = index_at(object.row_lengths, row);
      left = length < 0 ? -1 : left - length;
    }
    if (left != 0)
      throw InputError(fmt::format("the lengths of its rows do not add up to its {} entries", entries));
  }

  std::string_view rest_;
  std::size_t index_bytes_, scalar_bytes_;
  std::vector<Object> objects_;
};

PetscFile parse(std::string_view bytes) {
  for (const std::size_t scalar_bytes : {sizeof(double), sizeof(float)}) {
    if (const auto parser = Parser::if_it_fits(bytes, scalar_bytes)) return parser->parse();
  }
  if (Parser::if_it_fits(bytes, 2 * sizeof(double)))
    throw InputError("its numbers are complex or in quadruple precision, which are not supported");
  // The usual precision gives the likeliest reason.
  return Parser(bytes, sizeof(double)).parse();
}

}  // namespace

bool is_petsc_binary(std::string_view bytes) { return index_bytes_of(bytes) != 0; }

PetscFile parse_petsc_binary(std::string_view bytes, const std::string& name) {
  try {
    return parse(bytes);
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot read {}, a binary file of PETSc's: {}", name, error.what()));
  }
}

}  // namespace graphsolve
