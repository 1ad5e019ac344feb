#pragma once

#include <functional>
#include <ostream>

#include "solver/fields/patch.hpp"

// VTK's XML formats, with raw binary data. Each file has the cell arrays `solution` and `level`.
namespace graphsolve {

/// A further cell array. Its values are fetched only as they are written, so that one is in memory at a time.
struct CellArray {
  std::string name;
  int components = 1;
  /// Returns one component, in the order of a PatchField's values.
  std::function<std::vector<double>(int component)> fetch;
};

/// Writes an unstructured grid of lines, quadrilaterals or hexahedra.
void write_vtu(std::ostream& out, const PatchField& solution, std::span<const CellArray> arrays = {});

/// Writes an image of the root grid. A refined cell has the means of the cells in it, and their finest level.
void write_vti(std::ostream& out, const Grid& root, const PatchField& solution,
               std::span<const CellArray> arrays = {});

struct SeriesEntry {
  double time;
  /// The name is relative to the .pvd file.
  std::string file;
};

void write_pvd(std::ostream& out, std::span<const SeriesEntry> series);
/// Reads what `write_pvd` wrote, and passes over anything else.
std::vector<SeriesEntry> parse_pvd(std::string_view text);

}  // namespace graphsolve
