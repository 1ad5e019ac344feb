#pragma once

#include "graphs/core/accumulators.hpp"
#include "solver/linalg/block_view.hpp"
#include "solver/linalg/diagonals.hpp"

// The cycle works on y = Dx, where D is the smoother's diagonal, and stores A·D⁻¹. A Jacobi sweep then reads no
// diagonal, and every step is the same sum. Its vectors hold a V in each row: a T, or a pack of them.
namespace graphsolve {

/// out = u + rhs·b + product·(M·in). A null u or b is zero.
template <class T, class V>
struct StepTerms {
  T product;
  const V* in;
  const V* u;
  T rhs;
  const V* b;
  V* out;

  GS_HD V rest(Index row) const {
    return add_multiple(u != nullptr ? u[row] : V{}, rhs, b != nullptr ? b[row] : V{});
  }
};

template <class T, class V = T>
struct SparseStep : StepTerms<T, V> {
  static constexpr const char* name = "sparse step";
  int lanes;
  CsrView<T> matrix;

  template <class Group>
  GS_HD V value(Index row, const Group& group) const {
    const V rest = this->rest(row);
    return add_multiple(rest, this->product, matrix.times(row, this->in, group));
  }
  template <class Group>
  GS_HD void operator()(Index row, const Group& group) const {
    const V result = value(row, group);
    if (group.leads()) this->out[row] = result;
  }
};

template <class T, class V = T>
struct DiagonalStep : StepTerms<T, V> {
  static constexpr const char* name = "step by diagonals";
  DiagonalPattern diagonals;
  const T* values;

  GS_HD V value(Index row) const {
    const V rest = this->rest(row);
    return add_multiple(rest, this->product, diagonals.times(values, row, this->in));
  }
  GS_HD void operator()(const Cell& row) const { this->out[row.index] = value(row.index); }
};

/// An item is up to three rows of a node, which share their loads of the indices and of the vector.
template <class T>
struct BlockStep : StepTerms<T, T> {
  static constexpr const char* name = "step by blocks";
  static constexpr Index together = 3;
  int lanes;
  BlockPatternView blocks;
  const T* values;
  Index items_per_node = (blocks.height + together - 1) / together;

  struct Sums {
    std::array<T, together> of{};

    GS_HD void merge(const Sums& other) {
      GS_UNROLL
      for (Index n = 0; n < together; ++n) of[n] += other.of[n];
    }
  };

  Count items() const { return Count{blocks.nodes.rows} * items_per_node; }

  template <class Group>
  GS_HD void operator()(Index item, const Group& group) const {
    compute(item, group, [&](Index row, T value) { this->out[row] = value; });
  }

  /// Calls `take(row, value)` in the leading lane.
  template <class Group, class Take>
  GS_HD void compute(Index item, const Group& group, const Take& take) const {
    const Index node = items_per_node == 1 ? item : item / items_per_node;
    const Index part = (item - node * items_per_node) * together;
    const Index count = std::min(blocks.height - part, Index{together});
    const Index first = node * blocks.height + part;
    std::array<T, together> rest{};
    GS_UNROLL
    for (Index n = 0; n < together; ++n) rest[n] = n < count ? this->rest(first + n) : 0;
    const Sums sums = group.merge([&](int lane) { return multiply(node, part, count, lane); });
    if (!group.leads()) return;
    GS_UNROLL
    for (Index n = 0; n < together; ++n) {
      if (n < count) take(first + n, std::fma(this->product, sums.of[n], rest[n]));
    }
  }

  GS_HD Sums multiply(Index node, Index part, Index count, int lane) const {
    constexpr Index batch = 24 / sizeof(T);
    const Index length = blocks.length(node);
    const T* rows = values + blocks.begin(node, part);
    Sums sums;
    for (Index first = lane; first < length; first += batch * lanes) {
      std::array<Sums, batch> entries{};
      std::array<T, batch> factors{};
      GS_UNROLL
      for (Index n = 0; n < batch; ++n) {
        const Index place = first + n * lanes;
        if (place >= length) continue;
        factors[n] = this->in[blocks.column(node, place)];
        GS_UNROLL
        for (Index row = 0; row < together; ++row)
          entries[n].of[row] = row < count ? rows[row * length + place] : 0;
      }
      GS_UNROLL
      for (Index n = 0; n < batch; ++n) {
        GS_UNROLL
        for (Index row = 0; row < together; ++row)
          sums.of[row] = std::fma(entries[n].of[row], factors[n], sums.of[row]);
      }
    }
    return sums;
  }
};

/// What the cycle's last kernel adds to its step: it turns y into z, and sums r·z.
template <class T>
struct CycleEnd {
  static constexpr const char* name = "sweep, r·z";
  using Accumulator = Sum;
  const T* inverse_diagonal;
  double* dot;

  GS_HD void finish(const auto& sum) const { *dot = sum.value(); }
};

template <class T>
struct LastStep : CycleEnd<T> {
  SparseStep<T> step;
  int lanes = step.lanes;

  template <class Group>
  GS_HD void operator()(Index row, const Group& group, auto& sum) const {
    const T factor = this->inverse_diagonal[row];
    const T r = step.b[row];
    const T z = factor * step.value(row, group);
    if (!group.leads()) return;
    step.out[row] = z;
    sum.add_product(r, z);
  }
};

template <class T>
struct LastBlockStep : CycleEnd<T> {
  BlockStep<T> step;
  int lanes = step.lanes;

  template <class Group>
  GS_HD void operator()(Index item, const Group& group, auto& sum) const {
    step.compute(item, group, [&](Index row, T y) {
      const T r = step.b[row];
      sum.add_product(r, step.out[row] = this->inverse_diagonal[row] * y);
    });
  }
};

template <class T>
struct LastDiagonalStep : CycleEnd<T> {
  DiagonalStep<T> step;

  GS_HD void operator()(const Cell& row, auto& sum) const {
    const T r = step.b[row.index];
    const T factor = this->inverse_diagonal[row.index];
    sum.add_product(r, step.out[row.index] = factor * step.value(row.index));
  }
};

/// Ends the cycle for packs, after their last sweep. Null vectors are left out.
struct UnpackResults {
  static constexpr const char* name = "unpack z, r·z";
  using Accumulator = PackOfSums<Sum>;
  const float* inverse_diagonal;
  const RowPack<float>* r;
  const RowPack<float>* y;
  PerColumn<float*> z;
  PerColumn<double*> dots;

  GS_HD void operator()(const Cell& row, auto& sums) const {
    const float factor = inverse_diagonal[row.index];
    const RowPack<float> residuals = r[row.index];
    const RowPack<float> results = y[row.index];
    GS_UNROLL
    for (int n = 0; n < pack_width; ++n) {
      if (z[n] != nullptr) sums.of[n].add_product(residuals.of[n], z[n][row.index] = factor * results.of[n]);
    }
  }
  GS_HD void finish(const auto& sums) const { sums.store(dots); }
};

/// The inverse stays in FP64, because an ill-conditioned one would not stay definite if rounded.
template <class T, class V = T>
struct ApplyInverse {
  static constexpr const char* name = "coarsest solve";
  int lanes;
  Index size;
  const double* inverse;
  const V* b;
  V* y;

  template <class Group>
  GS_HD void operator()(Index row, const Group& group) const {
    const auto sum = sum_lanes(group, [&](int lane) {
      return sparse_dot(inverse + Count{row} * size, lane, size, lanes, [&](Index n) { return b[n]; });
    });
    if (group.leads()) y[row] = add_multiple(V{}, T{1}, sum);
  }
};

}  // namespace graphsolve
