#include "solver/study/solution_files.hpp"

#include <fmt/format.h>

#include "solver/study/io/array_files.hpp"
#include "solver/study/io/picture/png.hpp"
#include "solver/study/io/picture/slices.hpp"

namespace graphsolve {
namespace {

std::string picture_of(const Grid& root, const Solution& solution) {
  const Slices slices = paint_slices(root, solution.field, root.dimensions == 3 ? 512 : 768);
  return encode_png(annotate(root, slices, solution.t ? fmt::format("t = {:.6g}", *solution.t) : ""));
}

std::string archive_of(const Solution& solution) {
  NpzWriter archive;
  const PatchField& field = solution.field;
  if (solution.has_leaves && solution.root) {
    archive.add("solution", solution.shape, root_means(*solution.root, field.patches, field.values));
    add_leaves(archive, *solution.root, field);
  } else {
    const NpyArray array = as_array(solution.shape, field.values);
    archive.add("solution", array.shape, array.values);
  }
  if (solution.t) add_position(archive, *solution.t, solution.position);
  return archive.to_bytes();
}

}  // namespace

Solution download_solution(LoadedProblem& problem, std::optional<double> t, const RunPosition& position) {
  Solution solution{problem.shape(), {}, problem.solution_on_mesh(), t};
  solution.position = position;
  solution.has_leaves = problem.refiner() != nullptr;
  const GridProblem* fields = problem.grid_problem();
  if (fields == nullptr) return solution;
  solution.root = fields->grid;
  const double time = t.value_or(0);
  if (fields->exact)
    solution.further_arrays.push_back(
        {"error", 1, [&problem, time](int) { return problem.download_error(time); }});
  if (fields->solid) {
    solution.further_arrays.push_back({"solid", 1, [solid = solution.field.solid](int) {
                                         return std::vector<double>(solid.begin(), solid.end());
                                       }});
  }
  if (!fields->face_diffusion.empty()) return solution;
  solution.further_arrays.push_back(
      {"coefficient", static_cast<int>(fields->diffusion.size()), [&problem, fields, time](int axis) {
         return problem.download_samples(fields->diffusion.at(axis), time);
       }});
  return solution;
}

void write_solution_file(const Path& path, const Solution& solution) {
  const std::string extension = extension_of(path);
  const PatchField& field = solution.field;
  if (extension == ".npz") {
    write_file(path, archive_of(solution));
    return;
  }
  if (!solution.root || (holds_plain_array(path) && is_uniform(field.patches))) {
    write_solution(path, solution.shape, field.values);
    return;
  }
  const Grid& root = *solution.root;
  if (holds_plain_array(path)) {
    write_solution(path, solution.shape, root_means(root, field.patches, field.values));
  } else if (extension == ".png") {
    write_file(path, picture_of(root, solution));
  } else if (extension == ".vti") {
    write_file(path, [&](std::ostream& out) { write_vti(out, root, field, solution.further_arrays); });
  } else {
    write_file(path, [&](std::ostream& out) { write_vtu(out, field, solution.further_arrays); });
  }
}

}  // namespace graphsolve
