#include "solver/study/io/vtk.hpp"

#include <fmt/format.h>

#include <bit>

#include "solver/text/markup.hpp"
#include "solver/text/text.hpp"

namespace graphsolve {
namespace {

template <class T>
void put(std::ostream& out, const T& value) {
  out.write(reinterpret_cast<const char*>(&value), sizeof(T));
}

template <class T>
void put_all(std::ostream& out, const std::vector<T>& values) {
  out.write(reinterpret_cast<const char*>(values.data()), std::ssize(values) * Count{sizeof(T)});
}

void begin_file(std::ostream& out, const char* type) {
  out << fmt::format(
      "<?xml version=\"1.0\"?>\n<VTKFile type=\"{}\" version=\"1.0\" byte_order=\"{}\" "
      "header_type=\"UInt64\">\n",
      type, std::endian::native == std::endian::little ? "LittleEndian" : "BigEndian");
}

/// Arrays are declared in the XML, and their bytes follow it.
class AppendedArrays {
 public:
  explicit AppendedArrays(std::ostream& out) : out_(out) {}

  void declare(const char* type, const std::string& name, int components, Count bytes,
               std::function<void()> put_array) {
    out_ << fmt::format(
                R"(<DataArray type="{}" Name="{}" NumberOfComponents="{}" format="appended" offset="{}"/>)",
                type, name, components, offset_)
         << '\n';
    offset_ += Count{sizeof(Count)} + bytes;
    arrays_.emplace_back(bytes, std::move(put_array));
  }

  /// `root` is set if the file's cells are its cells, and not the solution's.
  void declare_cell_data(const PatchField& solution, std::span<const CellArray> arrays, const Grid* root,
                         std::function<void()> put_levels) {
    const Count cells = root != nullptr ? root->cells.cells() : std::ssize(solution.values);
    const auto means = [root, &solution](const std::vector<double>& values) {
      return root_means(*root, solution.patches, values);
    };
    out_ << "<CellData Scalars=\"solution\">\n";
    declare("Float64", "solution", 1, cells * 8, [=, this, &solution] {
      if (root != nullptr) {
        put_all(out_, means(solution.values));
      } else {
        put_all(out_, solution.values);
      }
    });
    for (const CellArray& array : arrays) {
      declare("Float64", array.name, array.components, cells * array.components * 8, [=, this, &array] {
        put_interleaved(array.components,
                        [&](int n) { return root != nullptr ? means(array.fetch(n)) : array.fetch(n); });
      });
    }
    declare("UInt8", "level", 1, cells, std::move(put_levels));
    out_ << "</CellData>\n";
  }

  void finish() {
    out_ << "<AppendedData encoding=\"raw\">\n_";
    for (const auto& [bytes, put_array] : arrays_) {
      put(out_, bytes);
      put_array();
    }
    out_ << "\n</AppendedData>\n</VTKFile>\n";
  }

 private:
  void put_interleaved(int components, const std::function<std::vector<double>(int)>& fetch) {
    std::vector<double> all = components == 1 ? fetch(0) : std::vector<double>();
    for (int n = 0; components > 1 && n < components; ++n) {
      const std::vector<double> values = fetch(n);
      all.resize(values.size() * components);
      for (std::size_t cell = 0; cell < values.size(); ++cell) all[cell * components + n] = values[cell];
    }
    put_all(out_, all);
  }

  std::ostream& out_;
  Count offset_ = 0;
  std::vector<std::pair<Count, std::function<void()>>> arrays_;
};

/// A patch's corner points, as the cells of a grid with one more along each axis.
Grid points_of(const Patch& patch) {
  Grid points = patch.grid;
  for (int axis = 0; axis < points.dimensions; ++axis) ++points.cells.counts.at(axis);
  return points;
}

void put_points(std::ostream& out, const Patch& patch, const Stretching& stretching) {
  const Grid points = points_of(patch);
  const Geometry geometry = stretching.on_host(patch.grid);
  for (Count index = 0; index < points.cells.cells(); ++index) {
    const Cell corner = points.cell(index);
    std::array<double, 3> point{};
    for (int axis = 0; axis < points.dimensions; ++axis)
      point.at(axis) = geometry.edge(axis, corner.at.at(axis));
    if (geometry.is_angle(1)) point = {point[0] * std::cos(point[1]), point[0] * std::sin(point[1]), point[2]};
    put(out, point);
  }
}

void put_corners(std::ostream& out, const std::vector<Patch>& patches) {
  // VTK goes round the lower face, then round the upper. Bit a is set for the far end of axis a.
  constexpr std::array order{0, 1, 3, 2, 4, 5, 7, 6};
  Count first_point = 0;
  for (const Patch& patch : patches) {
    const Extent points = points_of(patch).cells;
    for (Count index = 0; index < patch.grid.cells.cells(); ++index) {
      const Cell cell = patch.grid.cell(index);
      for (int n = 0; n < 1 << patch.grid.dimensions; ++n) {
        const auto at = [&](int axis) { return Count{cell.at.at(axis)} + (order.at(n) >> axis & 1); };
        put(out, first_point + at(0) + points[0] * (at(1) + points[1] * at(2)));
      }
    }
    first_point += points.cells();
  }
}

}  // namespace

void write_vtu(std::ostream& out, const PatchField& solution, std::span<const CellArray> arrays) {
  constexpr std::array<char, 3> line_quad_hexahedron{3, 9, 12};
  const std::vector<Patch>& patches = solution.patches;
  const int dimensions = patches.at(0).grid.dimensions;
  const Count corners = Count{1} << dimensions;
  const Count cells = std::ssize(solution.values);
  Count points = 0;
  for (const Patch& patch : patches) points += points_of(patch).cells.cells();

  AppendedArrays data(out);
  begin_file(out, "UnstructuredGrid");
  out << fmt::format("<UnstructuredGrid>\n<Piece NumberOfPoints=\"{}\" NumberOfCells=\"{}\">\n<Points>\n",
                     points, cells);
  data.declare("Float64", "points", 3, points * 24, [&] {
    for (const Patch& patch : patches) put_points(out, patch, solution.stretching);
  });
  out << "</Points>\n<Cells>\n";
  data.declare("Int64", "connectivity", 1, cells * corners * 8, [&] { put_corners(out, patches); });
  data.declare("Int64", "offsets", 1, cells * 8, [&] {
    for (Count cell = 1; cell <= cells; ++cell) put(out, cell * corners);
  });
  data.declare("UInt8", "types", 1, cells,
               [&] { out << std::string(cells, line_quad_hexahedron.at(dimensions - 1)); });
  out << "</Cells>\n";
  data.declare_cell_data(solution, arrays, nullptr, [&] {
    for (const Patch& patch : patches)
      out << std::string(patch.grid.cells.cells(), static_cast<char>(patch.level));
  });
  out << "</Piece>\n</UnstructuredGrid>\n";
  data.finish();
}

void write_vti(std::ostream& out, const Grid& root, const PatchField& solution,
               std::span<const CellArray> arrays) {
  std::string extent;
  std::string origin;
  std::string spacing;
  for (int axis = 0; axis < 3; ++axis) {
    const bool exists = axis < root.dimensions;
    const char* gap = axis > 0 ? " " : "";
    extent += fmt::format("{}0 {}", gap, exists ? root.cells[axis] : 0);
    origin += fmt::format("{}{}", gap, exists ? root.lower.at(axis) : 0);
    spacing += fmt::format("{}{}", gap, root.spacing(exists ? axis : 0));
  }
  AppendedArrays data(out);
  begin_file(out, "ImageData");
  out << fmt::format("<ImageData WholeExtent=\"{0}\" Origin=\"{1}\" Spacing=\"{2}\">\n<Piece Extent=\"{0}\">\n",
                     extent, origin, spacing);
  data.declare_cell_data(solution, arrays, is_uniform(solution.patches) ? nullptr : &root,
                         [&] { put_all(out, finest_levels(root, solution.patches)); });
  out << "</Piece>\n</ImageData>\n";
  data.finish();
}

void write_pvd(std::ostream& out, std::span<const SeriesEntry> series) {
  begin_file(out, "Collection");
  out << "<Collection>\n";
  for (const auto& [time, file] : series)
    out << fmt::format("<DataSet timestep=\"{:.15g}\" file=\"{}\"/>\n", time, escaped(file));
  out << "</Collection>\n</VTKFile>\n";
}

std::vector<SeriesEntry> parse_pvd(std::string_view text) {
  const auto value_after = [&](std::string_view key) {
    const std::size_t at = text.find(key);
    text.remove_prefix(at == std::string_view::npos ? text.size() : at + key.size());
    return text.substr(0, text.find('"'));
  };
  std::vector<SeriesEntry> series;
  while (!text.empty()) {
    const std::optional<double> time = parse_number(value_after(" timestep=\""));
    const std::string_view file = value_after(" file=\"");
    if (time && !file.empty()) series.push_back({*time, unescaped(file)});
  }
  return series;
}

}  // namespace graphsolve
