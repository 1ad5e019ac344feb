#include "ldu_rows.hpp"

#include <cyclicLduInterface.H>
#include <cyclicLduInterfaceField.H>
#include <fvPatch.H>
#include <globalIndex.H>
#include <processorLduInterfaceField.H>

#include <numeric>

namespace graphsolve::foam {
namespace {

using Foam::label;
using Foam::labelList;
using Foam::labelUList;

const Foam::lduAddressing& addressing_of(const LduSystem& system) { return system.matrix().lduAddr(); }

label communicator_of(const LduSystem& system) { return system.matrix().mesh().comm(); }

bool on_any_rank(bool holds, const LduSystem& system) {
  return Foam::returnReduceOr(holds, communicator_of(system));
}

template <class Kind>
const Kind* patch_as(const LduSystem& system, label patch) {
  return dynamic_cast<const Kind*>(system.interfaces().get(patch));
}

[[noreturn]] void refuse_patch(const LduSystem& system, label patch) {
  const Foam::lduInterfaceField& field = system.interfaces()[patch];
  const auto* named = dynamic_cast<const Foam::fvPatch*>(&field.interface());
  throw InputError(
      "patch " + (named != nullptr ? std::string(named->name()) : std::to_string(patch)) + " has the type " +
      std::string(field.type()) +
      ", but the only couplings that graphsolve handles are cyclic and processor; use another solver "
      "for this field");
}

/// Lists the coupled patches that have faces on this rank. Each joins a cell to exactly one other.
std::vector<label> coupled_patches(const LduSystem& system) {
  std::vector<label> patches;
  for (label patch = 0; patch < system.interfaces().size(); ++patch) {
    if (system.interfaces().get(patch) == nullptr || addressing_of(system).patchAddr(patch).empty()) continue;
    if (patch_as<Foam::cyclicLduInterfaceField>(system, patch) == nullptr &&
        patch_as<Foam::processorLduInterfaceField>(system, patch) == nullptr)
      refuse_patch(system, patch);
    patches.push_back(patch);
  }
  return patches;
}

/// A processor patch gives null.
const labelUList* cells_across_cyclic(const LduSystem& system, label patch) {
  const auto* cyclic = dynamic_cast<const Foam::cyclicLduInterface*>(&system.interfaces()[patch].interface());
  return cyclic != nullptr ? &addressing_of(system).patchAddr(cyclic->neighbPatchID()) : nullptr;
}

/// These lists and the number of cells, on all ranks, decide the pattern.
std::vector<const labelUList*> lists_of(const LduSystem& system) {
  const Foam::lduAddressing& addressing = addressing_of(system);
  std::vector<const labelUList*> lists{&addressing.lowerAddr(), &addressing.upperAddr()};
  for (const label patch : coupled_patches(system)) {
    lists.push_back(&addressing.patchAddr(patch));
    if (const labelUList* across = cells_across_cyclic(system, patch)) lists.push_back(across);
  }
  return lists;
}

/// Entries that one of OpenFOAM's arrays holds.
struct Entries {
  labelList rows, columns;
};

/// The entries come in the order of `take_values`, which leaves the columns of a row sorted, but for those of
/// patches.
std::vector<Entries> entries_of(const LduSystem& system) {
  const Foam::lduAddressing& addressing = addressing_of(system);
  const label communicator = communicator_of(system);
  const Foam::globalIndex numbering(addressing.size(), communicator);
  const labelList own =
      Foam::identity(addressing.size(), numbering.localStart(Foam::UPstream::myProcNo(communicator)));
  std::vector<Entries> entries{{labelList(addressing.upperAddr()), labelList(own, addressing.lowerAddr())},
                               {Foam::identity(addressing.size()), own},
                               {labelList(addressing.lowerAddr()), labelList(own, addressing.upperAddr())}};

  constexpr auto without_waiting = Foam::UPstream::commsTypes::nonBlocking;
  const std::vector<label> patches = coupled_patches(system);
  const label first_request = Foam::UPstream::nRequests();
  for (const label patch : patches) {
    if (cells_across_cyclic(system, patch) == nullptr)
      system.interfaces()[patch].interface().initInternalFieldTransfer(without_waiting, own,
                                                                       addressing.patchAddr(patch));
  }
  Foam::UPstream::waitRequests(first_request);
  for (const label patch : patches) {
    const labelUList* across = cells_across_cyclic(system, patch);
    entries.push_back({labelList(addressing.patchAddr(patch)),
                       across != nullptr
                           ? labelList(own, *across)
                           : labelList(system.interfaces()[patch].interface().internalFieldTransfer(
                                 without_waiting, own)())});
  }
  return entries;
}

/// A rotating patch scales each component of a vector by the diagonal of its rotation.
Foam::scalarField coupling_of(const LduSystem& system, label patch, Foam::direction component) {
  Foam::scalarField values(-system.interfaceBouCoeffs()[patch]);
  if (const auto* cyclic = patch_as<Foam::cyclicLduInterfaceField>(system, patch)) {
    cyclic->transformCoupleField(values, component);
  } else {
    patch_as<Foam::processorLduInterfaceField>(system, patch)->transformCoupleField(values, component);
  }
  return values;
}

}  // namespace

LduRows::LduRows(const LduSystem& system) : offsets_(addressing_of(system).size() + 1) {
  for (const labelUList* list : lists_of(system)) addressing_.emplace_back(*list);
  const std::vector<Entries> entries = entries_of(system);
  for (const Entries& some : entries) {
    for (const label row : some.rows) ++offsets_[row + 1];
  }
  std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
  columns_.resize(offsets_.back());
  values_.resize(columns_.size());
  std::vector<label> next = offsets_;
  for (const Entries& some : entries) {
    for (label n = 0; n < some.rows.size(); ++n)
      columns_[places_.emplace_back(next[some.rows[n]]++)] = some.columns[n];
  }
}

bool LduRows::fits(const LduSystem& system) const {
  const std::vector<const labelUList*> lists = lists_of(system);
  const bool is_same = addressing_of(system).size() == arrays().rows &&
                       std::equal(lists.begin(), lists.end(), addressing_.begin(), addressing_.end(),
                                  [](const labelUList* now, const labelUList& before) {
                                    return std::equal(now->begin(), now->end(), before.begin(), before.end());
                                  });
  return !on_any_rank(!is_same, system);
}

bool LduRows::take_values(const LduSystem& system, Foam::direction component) {
  bool has_changed = false;
  auto place = places_.begin();
  const auto take = [&](const Foam::scalarField& values) {
    for (const double value : values) has_changed |= std::exchange(values_[*place++], value) != value;
  };
  take(system.matrix().lower());
  take(system.matrix().diag());
  take(system.matrix().upper());
  for (const label patch : coupled_patches(system)) take(coupling_of(system, patch, component));
  return on_any_rank(has_changed, system);
}

}  // namespace graphsolve::foam
