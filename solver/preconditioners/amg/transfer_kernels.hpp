#pragma once

#include "solver/preconditioners/amg/strength_kernels.hpp"

// The prolongator P = (I − ωD⁻¹A)·T. On each aggregate, T's columns span the near-null vectors.
namespace graphsolve {

/// T: a row has `vectors` neighbouring entries, in the columns of its aggregate.
struct Tentative {
  const Index* aggregates;
  Index block;
  Index vectors;
  /// The values lie row by row. They are null if all are 1.
  double* values;
  /// The ghosts that follow these have an aggregate each.
  Index own_rows;

  GS_HD Index aggregate_of(Index row) const {
    if (block == 1) return aggregates[row];
    return aggregates[row < own_rows ? row / block : own_rows / block + row - own_rows];
  }
  GS_HD double& at(Index row, Index vector) const { return values[Count{row} * vectors + vector]; }
  GS_HD double value(Index row, Index vector) const { return values != nullptr ? at(row, vector) : 1; }
};

/// Copies the near-null vectors, which lie one after another. Null stands for a constant in each component.
struct LoadNearNull {
  static constexpr const char* name = "load near-null vectors";
  Tentative t;
  View<const double> given;
  /// These are zero in the rows that were set aside.
  View<const double> inverse_roots;

  GS_HD void operator()(const Cell& cell) const {
    const Index row = cell.index;
    for (Index vector = 0; vector < t.vectors; ++vector) {
      const double unit = row % t.block == vector ? 1 : 0;
      const double value = given.data != nullptr ? given.data[vector * inverse_roots.size + row] : unit;
      t.at(row, vector) = inverse_roots[row] != 0 ? value : 0;
    }
  }
};

/// Modified Gram-Schmidt on one aggregate. The coefficients are the next level's near-null vectors. A vector
/// that depends on the earlier ones leaves a zero column.
struct OrthonormaliseAggregates {
  static constexpr const char* name = "orthonormalise aggregates";
  int lanes;
  Tentative t;
  PatternView members;
  double* coarse;

  template <class Group>
  GS_HD void operator()(Index aggregate, const Group& group) const {
    const auto for_rows_of = [&](int lane, const auto& visit) {
      for (Index n = members.begin(aggregate) + lane; n < members.end(aggregate); n += lanes) {
        for (Index part = 0; part < t.block; ++part) visit(members.columns[n] * t.block + part);
      }
    };
    const auto for_each_row = [&](const auto& visit) {
      group.run([&](int lane) { for_rows_of(lane, visit); });
    };
    const auto dot = [&](Index u, Index v) {
      return group.sum([&](int lane) {
        double sum = 0;
        for_rows_of(lane, [&](Index row) { sum = std::fma(t.at(row, u), t.at(row, v), sum); });
        return sum;
      });
    };
    for (Index v = 0; v < t.vectors; ++v) {
      double* coefficients = coarse + (Count{v} * members.rows + aggregate) * t.vectors;
      const double before = dot(v, v);
      for (Index u = 0; u < t.vectors; ++u) {
        const double along = u < v ? dot(u, v) : 0;
        if (group.leads()) coefficients[u] = along;
        if (u < v) for_each_row([&](Index row) { t.at(row, v) -= along * t.at(row, u); });
      }
      const double after = dot(v, v);
      const double norm = after > 1e-20 * before ? std::sqrt(after) : 0;
      if (group.leads()) coefficients[v] = norm;
      for_each_row([&](Index row) { t.at(row, v) = norm != 0 ? t.at(row, v) / norm : 0; });
    }
  }
};

/// The entries of P that one step of smoothing may fill. Letting an early step fill them all would bring weak
/// couplings in, which costs a third more iterations under anisotropy.
struct StepPattern {
  PatternView open;
  bool is_whole;

  GS_HD bool has(Index row, Index column) const { return open.find(row, column) != nowhere; }
  /// The entry must be one of P's.
  GS_HD bool admits(Index row, Index column) const { return is_whole || has(row, column); }
};

enum class Reach { own_aggregate, strong_couplings, all_couplings };

/// Without `columns`, these only count.
struct ReachKernel {
  PatternView a;
  const Coupling* couplings;
  Tentative t;
  Reach reach;
  Index* offsets;
  Index* columns;
};

struct ListProlongator : ReachKernel {
  static constexpr const char* name = "prolongator's pattern";
  int lanes;

  struct Lowest {
    Index aggregate = nowhere;

    GS_HD void merge(const Lowest& other) {
      if (aggregate == nowhere || (other.aggregate != nowhere && other.aggregate < aggregate)) *this = other;
    }
  };

  template <class Group>
  GS_HD void operator()(Index row, const Group& group) const {
    Index count = 0;
    for (Index aggregate = nowhere;; count += t.vectors) {
      aggregate = group.merge([&](int lane) { return next_after(row, aggregate, lane); }).aggregate;
      if (aggregate == nowhere) break;
      for (Index vector = 0; vector < t.vectors && columns != nullptr && group.leads(); ++vector)
        columns[offsets[row] + count + vector] = aggregate * t.vectors + vector;
    }
    if (columns == nullptr && group.leads()) offsets[row] = count;
  }

  /// A row reaches few aggregates, so looking for each in turn is cheaper than sorting.
  GS_HD Lowest next_after(Index row, Index last, int lane) const {
    const Index own = t.aggregate_of(row);
    if (own == nowhere) return {};
    Lowest next{own > last ? own : nowhere};
    const Index end = reach == Reach::own_aggregate ? 0 : a.end(row);
    for (Index n = a.begin(row) + lane; n < end; n += lanes) {
      if (reach == Reach::strong_couplings && couplings[n].strength == 0) continue;
      if (const Index other = t.aggregate_of(a.columns[n]); other > last) next.merge({other});
    }
    return next;
  }
};

/// The rows that a further step of smoothing reaches from each, and that row itself.
struct ListLinks : ReachKernel {
  static constexpr const char* name = "links of the prolongator";

  GS_HD void operator()(const Cell& cell) const {
    const Index row = cell.index;
    Index count = 0;
    const auto add = [&](Index other) {
      if (columns != nullptr) columns[offsets[row] + count] = other;
      ++count;
    };
    if (t.aggregate_of(row) != nowhere) {
      add(row);
      for (Index n = a.begin(row); n < a.end(row); ++n) {
        if (reach == Reach::all_couplings || couplings[n].strength != 0) add(a.columns[n]);
      }
    }
    if (columns == nullptr) offsets[row] = count;
  }
};

/// Smoothing P along a flow gives coarse levels on which the sweeps diverge. So each row's inverse diagonal is
/// scaled towards zero as its couplings become one-sided.
struct WeighBySymmetry {
  static constexpr const char* name = "weigh rows by symmetry";
  CsrView<double> a;
  Tentative t;
  const double* inverse_diagonal;
  double* weighted;

  GS_HD void operator()(const Cell& cell) const {
    const Index i = cell.index;
    double all = 0;
    double skew = 0;
    for (Index n = a.begin(i); n < a.end(i); ++n) {
      const Index j = a.columns[n];
      if (j == i || j >= a.rows || t.aggregate_of(j) == nowhere) continue;
      const double entry = a.at(i, j);
      const double mirror = a.at(j, i);
      all += std::fabs(entry) + std::fabs(mirror);
      skew += std::fabs(entry - mirror);
    }
    const double square = all != 0 ? (skew / all) * (skew / all) : 1;
    weighted[i] = inverse_diagonal[i] * (1 - square * square);
  }
};

/// What a step of P −= ωD⁻¹A·P reads.
struct SmoothingStep {
  int lanes;
  CsrView<double> a;
  const double* inverse_diagonal;
  Tentative t;
  double damping;
  StepPattern step;
  PatternView p;
};

/// An entry of A that leads outside P's pattern counts towards the row's own aggregate, which keeps the one
/// near-null vector.
template <class T>
struct SmoothProlongator : SmoothingStep {
  static constexpr const char* name = "prolongator's values";
  T* values;

  template <class Group>
  GS_HD void operator()(Index row, const Group& group) const {
    const Index own = t.aggregate_of(row);
    for_each_entry(p, row, group, [&](Index position) {
      if (!step.admits(row, p.columns[position])) {
        values[position] = 0;
        return;
      }
      const Index aggregate = p.columns[position] / t.vectors;
      const Index vector = p.columns[position] - aggregate * t.vectors;
      const bool takes_the_rest = aggregate == own && t.vectors == 1;
      const double product = sparse_dot(a.values, a.begin(row), damping != 0 ? a.end(row) : 0, 1, [&](Index n) {
        const Index other = t.aggregate_of(a.columns[n]);
        const bool counts = other == aggregate || (takes_the_rest && other != nowhere && !step.has(row, other));
        return counts ? t.value(a.columns[n], vector) : 0.0;
      });
      const double unsmoothed = aggregate == own ? t.value(row, vector) : 0;
      values[position] = static_cast<T>(unsmoothed - damping * (inverse_diagonal[row] * product));
    });
  }
};

template <class T>
struct SumRows {
  static constexpr const char* name = "sum the prolongator's rows";
  CsrView<T> p;
  double* sums;

  GS_HD void operator()(const Cell& row) const {
    double sum = 0;
    for (Index n = p.begin(row.index); n < p.end(row.index); ++n) sum += p.values[n];
    sums[row.index] = sum;
  }
};

/// One more step, given A·P within P's pattern. With the sums of P's rows, it keeps what lies outside too.
template <class T>
struct SmoothAgain : SmoothingStep {
  static constexpr const char* name = "smooth the prolongator again";
  const double* product;
  const double* row_sums;
  T* values;

  template <class Group>
  GS_HD void operator()(Index row, const Group& group) const {
    for_each_entry(p, row, group, [&](Index position) {
      if (!step.admits(row, p.columns[position])) return;
      const bool takes_the_rest = row_sums != nullptr && p.columns[position] == t.aggregate_of(row);
      const double change = product[position] + (takes_the_rest ? outside(row) : 0);
      values[position] = static_cast<T>(values[position] - damping * (inverse_diagonal[row] * change));
    });
  }

  GS_HD double outside(Index row) const {
    double rest =
        sparse_dot(a.values, a.begin(row), a.end(row), 1, [&](Index n) { return row_sums[a.columns[n]]; });
    for (Index n = p.begin(row); n < p.end(row); ++n) rest -= step.admits(row, p.columns[n]) ? product[n] : 0;
    return rest;
  }
};

}  // namespace graphsolve
