#include "solver/operators/grid/padded_coefficients.hpp"

#include "solver/linalg/callers_array.hpp"

namespace graphsolve {

RoughCoefficients PaddedCoefficients::plan(const GridShare* share, int dimensions, RoughCoefficients own) {
  share_ = share;
  copies_.clear();
  if (share == nullptr) return own;
  const Selection& box = share->own;
  Scratch scratch = share->scratch;
  const auto pad = [&](CellValues& field, const Extent& given, const Extent& stored, const Route& ghosts) {
    if (field.is_constant()) return;
    copies_.push_back({field.array, given, stored, &ghosts,
                       scratch.take<double>(share->network->executor(), stored.cells())});
    field.array = StridedView<const double>::dense(copies_.back().values.data(), stored);
  };
  const auto pad_cells = [&](CellValues& field) { pad(field, box.counts, share->extent, share->all_ghosts); };
  const std::array diffusion = own.diffusion;
  for (int axis = 0; axis < dimensions; ++axis) {
    // All ranks must pass the same number of arrays.
    if (axis > 0 && !share->network->communicator().any(diffusion.at(axis) != diffusion.at(axis - 1))) {
      own.diffusion.at(axis) = own.diffusion.at(axis - 1);
    } else {
      pad_cells(own.diffusion.at(axis));
    }
    pad(own.faces.at(axis), Lattice(box.counts, {}).faces(axis), share->placement().lattice.faces(axis),
        share->all_faces.at(axis));
  }
  pad_cells(own.solid);
  pad_cells(own.fixed_value);
  for (CellValues* field : {&own.reaction, &own.fixed}) field->array = field->array.moved_to(box.first);
  for (int side = 0; side < 6; ++side) {
    std::array<Index, 3> first = box.first;
    first.at(side / 2) = 0;
    for (auto* walls : {&own.wall_values, &own.wall_a, &own.wall_b})
      walls->at(side).array = walls->at(side).array.moved_to(first);
  }
  return own;
}

void PaddedCoefficients::record_refresh(Recorder& rec) const {
  for (const Copy& copy : copies_) {
    record_copy(rec, copy.given,
                {copy.from, Lattice(copy.stored, {}).box_from(copy.values.data(), share_->own.first)});
    copy.ghosts->record(rec, copy.values.data());
  }
}

}  // namespace graphsolve
