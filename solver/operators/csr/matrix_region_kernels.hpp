#pragma once

#include "solver/linalg/disjoint_sets.hpp"
#include "solver/linalg/fragment_kernels.hpp"
#include "solver/linalg/hash.hpp"
#include "solver/linalg/region_view.hpp"
#include "solver/linalg/row_survey.hpp"

// The kernels behind MatrixRegions.
namespace graphsolve {

/// What a matrix's sealed regions come to. It lives in device memory.
struct Sealing {
  /// The labels are those of this structure, if they are complete.
  Signature structure{};
  Flag is_labelled = 0;
  Flag is_outdated = 0;
  /// The matrix is one region whose columns cancel too, so that plain means will do.
  Flag is_whole = 0;
  /// There are regions of any other kind.
  Flag is_divided = 0;
};

struct CompareStructure {
  static constexpr const char* name = "have the sealed regions changed?";
  const RowSurvey* survey;
  Sealing* sealing;

  GS_HD void operator()() const {
    sealing->is_outdated =
        sealing->is_labelled == 0 || sealing->structure.bits != survey->structure.bits ? 1 : 0;
  }
};

/// Grounds the rows that do not sum to zero. It grounds empty ones too, because x = 0 there holds their
/// neighbours. Any other row points to an earlier neighbour, which leaves little to unite.
struct StartMatrixRegions {
  static constexpr const char* name = "start the search for sealed regions";
  CsrView<double> a;
  const double* tolerance;
  DisjointSets sets;

  GS_HD void operator()(const Cell& cell) const {
    const Index row = cell.index;
    RowSum sum;
    Index lowest = row;
    for (Index n = a.offsets[row]; n < a.offsets[row + 1]; ++n) {
      sum.add(a.values[n], a.columns[n] == row);
      if (a.values[n] != 0) lowest = std::min(lowest, a.columns[n]);
    }
    sets.lower[row + 1] = sum.is_empty() || sum.exceeds(*tolerance) ? 0 : lowest + 1;
  }
};

struct JoinMatrixRegions {
  static constexpr const char* name = "join rows that share an entry";
  CsrView<double> a;
  DisjointSets sets;

  GS_HD void operator()(const Cell& cell) const {
    const Index own = cell.index + 1;
    for (Index n = a.offsets[cell.index]; n < a.offsets[own]; ++n) {
      const Index other = a.columns[n] + 1;
      if (other <= a.rows && load_shared(sets.lower[own]) != load_shared(sets.lower[other]) && a.values[n] != 0)
        sets.unite(own, other);
    }
  }
};

/// It runs over a rank's rim.
struct LinkMatrixRegions {
  static constexpr const char* name = "link regions across ranks";
  CsrView<double> a;
  Crossings crossings;

  GS_HD void operator()(const Cell& row) const {
    for (Index n = a.offsets[row.index]; n < a.offsets[row.index + 1]; ++n) {
      if (a.columns[n] >= a.rows && a.values[n] != 0) crossings.link(row.index, a.columns[n]);
    }
  }
};

struct LabelEmptyRows {
  static constexpr const char* name = "label the empty rows";
  CsrView<double> a;
  const RowSurvey* survey;
  Index* labels;

  GS_HD void operator()(const Cell& row) const {
    if (survey->empty_rows > 0 && RowSum::of(a, row.index).is_empty())
      labels[row.index] = RegionView::empty_row;
  }
};

struct DecideSealing {
  static constexpr const char* name = "is the matrix one sealed region?";
  const RowSurvey* survey;
  /// The user says that constants are in the null space.
  bool is_declared;
  RegionState* regions;
  Sealing* sealing;

  GS_HD void operator()() const {
    regions->empty_rows = static_cast<Index>(survey->empty_rows);
    regions->lacks_weights = 0;
    const bool is_one = regions->count == 1 && survey->empty_rows == 0 && survey->is_balanced != 0;
    const bool is_whole = is_one || (is_declared && regions->all() == 0);
    *sealing = {survey->structure, regions->overflows == 0 ? 1 : 0, 0, is_whole ? 1 : 0,
                !is_whole && regions->all() > 0 ? 1 : 0};
  }
};

/// Whether wᵀA is zero in the regions: Σ wᵢ·aᵢⱼ·vⱼ for an irregular v cancels then, and otherwise only by
/// chance.
struct CheckLeftNullVector {
  static constexpr const char* name = "do the regions' columns cancel?";
  using Accumulator = Balance<ReproducibleSum>;
  CsrView<double> a;
  RegionView regions;
  /// It is null if all are 1.
  const double* weights;
  const RowSurvey* survey;
  RegionState* state;
  Numbering numbering;

  GS_HD double weight(Index row) const { return weights != nullptr ? weights[row] : 1; }
  GS_HD double scale_of(Index row) const {
    return weight(row) * (a.is_dense(row) ? 1 : RowSum::of(a, row).entries.absolute_sum.value());
  }

  GS_HD void operator()(const Cell& cell, Accumulator& columns) const {
    const Index row = cell.index;
    const Region* region = regions.region_of(row);
    if (region == nullptr) return;
    // Each region has its own scale, so that a large one cannot hide a small one. Only one rank could find that
    // scale, so several do without.
    const double factor = numbering.numbers == nullptr ? weight(row) / scale_of(region->first_entry) : 1;
    Balance<> terms;
    for (Index n = a.offsets[row]; n < a.offsets[row + 1]; ++n)
      terms.add(factor * a.values[n] * irregular(numbering(a.columns[n])));
    columns.sum.add(terms.sum.value());
    columns.absolute_sum.add(terms.absolute_sum.value());
  }
  GS_HD void finish(const Accumulator& columns) const {
    state->lacks_weights = columns.cancels(survey->column_tolerance()) ? 0 : 1;
  }
};

/// The first row that one set of labels has in a region, and another has not.
struct FindNewlySealed : StoresTotal<FirstFound> {
  static constexpr const char* name = "find a nearly sealed row";
  const Index* loose_labels;
  const Index* labels;
  Numbering numbering;

  GS_HD void operator()(const Cell& row, FirstFound& found) const {
    if (loose_labels[row.index] != 0 && labels[row.index] == 0) found.merge({numbering(row.index), 0});
  }
};

}  // namespace graphsolve
