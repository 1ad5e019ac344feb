#pragma once

#include "graphs/core/atomics.hpp"
#include "graphs/core/kernel.hpp"
#include "graphs/core/view.hpp"
#include "solver/linalg/box_view.hpp"
#include "solver/linalg/csr_view.hpp"
#include "solver/linalg/numbering.hpp"
#include "solver/linalg/region_view.hpp"
#include "solver/linalg/scaling.hpp"
#include "solver/linalg/verdict.hpp"

// The kernels behind SealedRegions.
namespace graphsolve {

/// Gives each set but the ground's a region, and replaces its root with the label.
struct NumberRegions {
  static constexpr const char* name = "number the sealed regions";
  using Accumulator = Tally;
  /// Entry n is member n + 1.
  Index* members;
  View<Region> regions;
  RegionState* state;
  /// It takes the refusal of more regions than fit, and may be null.
  Verdict* verdict;

  GS_HD void operator()(const Cell& cell, Tally& found) const {
    const Index member = cell.index + 1;
    if (members[member] != member) return;
    found.add(1);
    const Index number = increment_shared(state->numbered);
    members[member] = number < regions.size ? ~number : 0;
    if (number < regions.size) regions[number] = {{}, 0, 0, 0, 0, cell.index};
  }
  GS_HD void finish(const Tally& found) const {
    state->count = static_cast<Index>(found.value());
    state->overflows = found.value() > regions.size ? 1 : 0;
    if (verdict != nullptr && found.value() > regions.size)
      verdict->refuse({Fault::Kind::too_many_regions, 1, {}, {}, static_cast<double>(found.value())});
  }
};

/// Hands each root's label down to the other members.
struct LabelRegions {
  static constexpr const char* name = "label the sealed regions";
  Index* members;

  GS_HD void operator()(const Cell& cell) const {
    Index label = load_shared(members[cell.index + 1]);
    if (label <= 0) return;
    while (label > 0) label = load_shared(members[label]);
    store_shared(members[cell.index + 1], label);
  }
};

/// What is summed over each region, and where the result goes.
struct RegionTerms {
  RegionSum of;
  RegionView view;
  /// It is null if all are 1.
  const double* weights;
  /// A sum of volumes has no values.
  BoxView<const double> values;
  RegionState* state;

  GS_HD double term(Index entry, const Region& region) const {
    const double weight = weights != nullptr ? weights[entry] : 1;
    if (values.data == nullptr) return weight;
    return weight * (values[entry] - (of == RegionSum::rest_of_rhs ? region.rhs_mean : 0));
  }
};

/// Each of a Region's digits takes this many bits of a term, so that 2³¹ terms cannot overflow it.
inline constexpr double digit_base = 0x1p30;

struct FindRegionUnit : RegionTerms {
  static constexpr const char* name = "largest term in sealed regions";
  static constexpr int batch = 4;
  using Accumulator = Maximum;

  GS_HD double read(const Cell& cell) const {
    const Region* region = view.region_of(cell.index);
    return region != nullptr ? std::fabs(term(cell.index, *region)) : 0;
  }
  GS_HD void operator()(const Cell& /*cell*/, double size, Maximum& largest) const { largest.add(size); }
  GS_HD void finish(const Maximum& largest) const {
    state->unit = std::isfinite(largest.value()) ? 2 * power_of_two_near(largest.value()) : 0;
  }
};

struct DigitSums {
  std::array<Count, 3> digits{};

  GS_HD void merge(const DigitSums& other) {
    GS_UNROLL
    for (int n = 0; n < 3; ++n) digits[n] += other.digits[n];
  }
  GS_HD void add_to(Region& region) const {
    GS_UNROLL
    for (int n = 0; n < 3; ++n) {
      if (digits[n] != 0) add_shared(region.digits[n], digits[n]);
    }
  }
};

/// A thread walks through `run` entries that lie `stride` apart, and adds to a region only when it leaves it.
/// The first region is often the whole box, so it is summed by a reduction, without atomics.
struct SumByRegion : RegionTerms {
  static constexpr const char* name = "sum over each sealed region";
  static constexpr Index run = 32;
  using Accumulator = DigitSums;
  Index entries, stride;

  static Count threads_for(Count entries, Count stride) {
    return (entries + run * stride - 1) / (run * stride) * stride;
  }

  GS_HD void operator()(const Cell& thread, DigitSums& first_region) const {
    if (state->unit == 0) return;
    const double scale = 1 / state->unit;
    Region* current = nullptr;
    DigitSums sums;
    const auto hand_in = [&] {
      if (current == view.regions) {
        first_region.merge(sums);
      } else if (current != nullptr) {
        sums.add_to(*current);
      }
      sums = {};
    };
    Count entry = Count{thread.index / stride} * run * stride + thread.index % stride;
    for (Index step = 0; step < run && entry < entries; ++step, entry += stride) {
      Region* region = view.region_of(static_cast<Index>(entry));
      if (region == nullptr) continue;
      if (region != current) hand_in();
      current = region;
      double rest = scale * term(static_cast<Index>(entry), *region);
      GS_UNROLL
      for (int n = 0; n < 3; ++n) {
        const double whole = std::trunc(rest * digit_base);
        sums.digits[n] += static_cast<Count>(whole);
        rest = rest * digit_base - whole;
      }
    }
    hand_in();
  }
  GS_HD void finish(const DigitSums& first_region) const { first_region.add_to(*view.regions); }
};

/// What projection takes out of b, over all regions and in the one that loses the most.
struct Imbalance {
  Norm<ReproducibleSum> total;
  double largest = -1;
  Count first_entry = 0;

  GS_HD void consider(double size, Count entry) {
    if (size < largest || (size == largest && entry > first_entry)) return;
    largest = size;
    first_entry = entry;
  }
  GS_HD void merge(const Imbalance& other) {
    total.merge(other.total);
    consider(other.largest, other.first_entry);
  }
};

/// All of b is taken out of an empty row.
struct MeasureEmptyRows {
  static constexpr const char* name = "b in empty rows";
  using Accumulator = Imbalance;
  RegionView view;
  BoxView<const double> b;
  /// The caller's number of each row. It is null unless the rows are reordered.
  const Index* order;
  Numbering numbering;
  RegionState* state;

  GS_HD void operator()(const Cell& row, Imbalance& imbalance) const {
    if (!view.is_empty_row(row.index)) return;
    imbalance.total.add(b[row.index]);
    imbalance.consider(std::fabs(b[row.index]), order != nullptr ? order[row.index] : numbering(row.index));
  }
  GS_HD void finish(const Imbalance& imbalance) const {
    state->worst_empty_row = imbalance.first_entry;
    state->largest_in_empty_rows = imbalance.largest;
    state->removed_from_empty_rows = imbalance.total.value();
  }
};

/// It runs over the regions, and leaves their digits at zero, for the next sum.
struct FinishRegionSums : RegionTerms {
  static constexpr const char* name = "means of the sealed regions";
  using Accumulator = Imbalance;
  Numbering numbering;

  GS_HD void operator()(const Cell& number, Imbalance& imbalance) const {
    if (number.index >= state->numbered) return;
    Region& region = view.regions[number.index];
    double sum = 0;
    GS_UNROLL
    for (int n = 2; n >= 0; --n) sum = (sum + static_cast<double>(region.digits[n])) / digit_base;
    region.digits = {};
    sum *= state->unit;
    if (of == RegionSum::volume) region.volume = sum;
    if (of == RegionSum::volume || of == RegionSum::rhs_volume) region.rhs_volume = sum;
    const bool is_of_x = of == RegionSum::solution;
    const double volume = is_of_x ? region.volume : region.rhs_volume;
    const double mean = volume > 0 && (is_of_x || state->lacks_weights == 0) ? sum / volume : 0;
    if (is_of_x || of == RegionSum::residual) region.mean = mean;
    if (of == RegionSum::rhs) region.rhs_mean = mean;
    if (of != RegionSum::rest_of_rhs) return;
    region.rhs_mean += mean;
    if (region.first_entry == nowhere) return;
    const double size = std::fabs(region.rhs_mean) * std::sqrt(region.volume);
    imbalance.total.add(size);
    imbalance.consider(size, numbering(region.first_entry));
  }
  GS_HD void finish(Imbalance imbalance) const {
    if (of != RegionSum::rest_of_rhs) return;
    if (state->empty_rows > 0) {
      imbalance.total.add(state->removed_from_empty_rows);
      imbalance.consider(state->largest_in_empty_rows, state->worst_empty_row);
    }
    state->removed_from_rhs = imbalance.total.value();
    state->least_balanced = imbalance.first_entry;
  }
};

struct SubtractRegionMeans {
  static constexpr const char* name = "subtract each sealed region's mean";
  RegionView view;
  View<double> x;

  GS_HD void operator()(const Cell& cell) const {
    if (const Region* region = view.region_of(cell.index)) x[cell.index] -= region->mean;
    if (view.is_empty_row(cell.index)) x[cell.index] = 0;
  }
};

/// Entry n of the copy is entry order[n] of the original.
struct ReorderRegions {
  static constexpr const char* name = "reorder the sealed regions";
  const Index* order;
  const Index* labels;
  Index* new_labels;
  /// It may be null.
  const double* weights;
  double* new_weights;

  GS_HD void operator()(const Cell& cell) const {
    new_labels[cell.index] = labels[order[cell.index]];
    if (weights != nullptr) new_weights[cell.index] = weights[order[cell.index]];
  }
};

}  // namespace graphsolve
