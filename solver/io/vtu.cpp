#include "solver/io/vtu.hpp"

#include <fmt/format.h>

#include <bit>
#include <cstdint>
#include <functional>

namespace graphsolve {
namespace {

template <class T>
void put(std::ostream& out, const T& value) {
  out.write(reinterpret_cast<const char*>(&value), sizeof(T));
}

/// A patch's corner points, as the cells of a grid with one more along each axis.
Grid points_of(const Patch& patch) {
  Grid points = patch.grid;
  for (int axis = 0; axis < points.dimensions; ++axis) ++points.cells.counts.at(axis);
  return points;
}

class VtuWriter {
 public:
  VtuWriter(std::ostream& out, const PatchField& field)
      : out_(out),
        field_(field),
        dimensions_(field.patches.at(0).grid.dimensions),
        cells_(std::ssize(field.values)) {
    for (const Patch& patch : field.patches) points_ += points_of(patch).cells.cells();
  }

  void write() {
    out_ << fmt::format(
        "<?xml version=\"1.0\"?>\n"
        "<VTKFile type=\"UnstructuredGrid\" version=\"1.0\" byte_order=\"{}\" header_type=\"UInt64\">\n"
        "<UnstructuredGrid>\n<Piece NumberOfPoints=\"{}\" NumberOfCells=\"{}\">\n<Points>\n",
        std::endian::native == std::endian::little ? "LittleEndian" : "BigEndian", points_, cells_);
    declare(R"(type="Float64" Name="points" NumberOfComponents="3")", points_ * 24, [&] { put_points(); });
    out_ << "</Points>\n<Cells>\n";
    declare(R"(type="Int64" Name="connectivity")", cells_ * corners() * 8, [&] { put_corners(); });
    declare(R"(type="Int64" Name="offsets")", cells_ * 8, [&] { put_offsets(); });
    declare(R"(type="UInt8" Name="types")", cells_, [&] { put_types(); });
    out_ << "</Cells>\n<CellData Scalars=\"u\">\n";
    declare(R"(type="Float64" Name="u")", cells_ * 8, [&] { put_values(); });
    declare(R"(type="UInt8" Name="level")", cells_, [&] { put_levels(); });
    out_ << "</CellData>\n</Piece>\n</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_";
    for (const auto& [bytes, put_array] : arrays_) {
      put(out_, bytes);
      put_array();
    }
    out_ << "\n</AppendedData>\n</VTKFile>\n";
  }

 private:
  int corners() const { return 1 << dimensions_; }

  void declare(const char* attributes, Count bytes, std::function<void()> put_array) {
    out_ << fmt::format("<DataArray {} format=\"appended\" offset=\"{}\"/>\n", attributes, offset_);
    offset_ += Count{sizeof(Count)} + bytes;
    arrays_.emplace_back(bytes, std::move(put_array));
  }

  void put_points() {
    for (const Patch& patch : field_.patches) {
      const Grid points = points_of(patch);
      for (Count index = 0; index < points.cells.cells(); ++index) {
        const Cell corner = points.cell(index);
        std::array<double, 3> point{};
        for (int axis = 0; axis < dimensions_; ++axis) {
          point.at(axis) = patch.grid.lower.at(axis) + corner.at.at(axis) * patch.grid.spacing(axis);
        }
        put(out_, point);
      }
    }
  }

  void put_corners() {
    // VTK goes round the lower face, then round the upper. Bit a is set for the far end of axis a.
    constexpr std::array order{0, 1, 3, 2, 4, 5, 7, 6};
    Count first_point = 0;
    for (const Patch& patch : field_.patches) {
      const Extent points = points_of(patch).cells;
      for (Count index = 0; index < patch.grid.cells.cells(); ++index) {
        const Cell cell = patch.grid.cell(index);
        for (int n = 0; n < corners(); ++n) {
          const auto at = [&](int axis) { return Count{cell.at.at(axis)} + (order.at(n) >> axis & 1); };
          put(out_, first_point + at(0) + points[0] * (at(1) + points[1] * at(2)));
        }
      }
      first_point += points.cells();
    }
  }

  void put_offsets() {
    for (Count cell = 1; cell <= cells_; ++cell) put(out_, cell * corners());
  }
  void put_types() {
    constexpr std::array<char, 3> line_quad_hexahedron{3, 9, 12};
    out_ << std::string(cells_, line_quad_hexahedron.at(dimensions_ - 1));
  }
  void put_values() { out_.write(reinterpret_cast<const char*>(field_.values.data()), cells_ * 8); }
  void put_levels() {
    for (const Patch& patch : field_.patches)
      out_ << std::string(patch.grid.cells.cells(), static_cast<char>(patch.level));
  }

  std::ostream& out_;
  const PatchField& field_;
  int dimensions_;
  Count cells_;
  Count points_ = 0;
  Count offset_ = 0;
  std::vector<std::pair<Count, std::function<void()>>> arrays_;
};

}  // namespace

void write_vtu(std::ostream& out, const PatchField& field) { VtuWriter(out, field).write(); }

}  // namespace graphsolve
