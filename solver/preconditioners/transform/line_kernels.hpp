#pragma once

#include "graphs/core/kernel.hpp"
#include "solver/preconditioners/transform/lines.hpp"
#include "solver/preconditioners/transform/packs.hpp"

// A tridiagonal solve for every line. A line is a ring of nodes, each with a link to the next and a sink;
// between walls the last link is zero. It is cut into segments, and each segment is condensed into its first
// node. Those nodes make a shorter ring of the same kind. Nothing is ever subtracted from a pivot, so tiny
// sinks keep their digits, and a singular line ends with a pivot of exactly zero.
namespace graphsolve {

inline constexpr Index segment_nodes = 16;

template <class V>
struct RingNode {
  V link, sink, rhs;
};

/// What the nodes at one place along the lines have in common.
template <class T>
struct alignas(2 * sizeof(T)) Layer {
  T link, sink;
  /// Each multiplies the eigenvalue of another axis, and adds to the sink.
  std::array<T, 2> across;
  T mass;
};

/// The rings whose nodes are the grid's cells.
template <class T>
struct CellRings {
  Lines lines;
  const Layer<T>* layers;
  /// The eigenvalues of the two other axes. The first axis has `first_modes` of them.
  std::array<const T*, 2> eigenvalues;
  Index first_modes;
  const T* from;
  T* to;

  template <class V>
  struct Opened {
    const CellRings& rings;
    std::array<Index, lanes_in<T, V>> starts{};
    std::array<V, 2> eigenvalues{};

    GS_HD Opened(const CellRings& all, Index first_line) : rings(all) {
      const auto line = [&](int lane) { return std::min(first_line + lane, rings.lines.count - 1); };
      GS_UNROLL
      for (int lane = 0; lane < lanes_in<T, V>; ++lane) starts[lane] = rings.lines.start(line(lane));
      eigenvalues = {
          from_lanes<T, V>([&](int n) { return rings.eigenvalues[0][line(n) % rings.first_modes]; }),
          from_lanes<T, V>([&](int n) { return rings.eigenvalues[1][line(n) / rings.first_modes]; })};
    }
    GS_HD RingNode<V> node(Index at) const {
      const Layer<T> layer = rings.layers[at];
      const V value =
          from_lanes<T, V>([&](int lane) { return rings.from[starts[lane] + at * rings.lines.stride]; });
      return {V{} + layer.link,
              layer.sink + eigenvalues[0] * layer.across[0] + eigenvalues[1] * layer.across[1],
              value * layer.mass};
    }
    /// A lane beyond the last line repeats that line.
    GS_HD void store(Index at, const V& solution) const {
      GS_UNROLL
      for (int lane = 0; lane < lanes_in<T, V>; ++lane)
        rings.to[starts[lane] + at * rings.lines.stride] = lane_of(solution, lane);
    }
  };
};

/// The rings whose nodes are segments.
template <class T>
struct SegmentRings {
  /// What a segment passes on belongs to the next node. The solution takes the place of `rhs`.
  enum Field { link, sink, rhs, passed_sink, passed_rhs, field_count };
  /// The lines lie side by side.
  Lines lines;
  T* values;

  GS_HD Count size() const { return Count{field_count} * lines.length * lines.count; }

  template <class V>
  struct Opened {
    const SegmentRings& rings;
    Index first_line;

    GS_HD T& entry(Field field, Index at, int lane) const {
      const Index line = std::min(first_line + lane, rings.lines.count - 1);
      return rings.values[(Count{field} * rings.lines.length + at) * rings.lines.count + line];
    }
    GS_HD V get(Field field, Index at) const {
      return from_lanes<T, V>([&](int lane) { return entry(field, at, lane); });
    }
    GS_HD void set(Field field, Index at, const V& value) const {
      GS_UNROLL
      for (int lane = 0; lane < lanes_in<T, V>; ++lane) entry(field, at, lane) = lane_of(value, lane);
    }
    GS_HD RingNode<V> node(Index at) const {
      const Index before = (at == 0 ? rings.lines.length : at) - 1;
      return {get(link, at), get(sink, at) + get(passed_sink, before), get(rhs, at) + get(passed_rhs, before)};
    }
    GS_HD void store(Index at, const V& solution) const { set(rhs, at, solution); }

    /// Makes a condensed segment the node `at`.
    GS_HD void take(Index at, const RingNode<V>& kept, const RingNode<V>& passed) const {
      set(link, at, kept.link);
      set(sink, at, kept.sink);
      set(rhs, at, kept.rhs);
      set(passed_sink, at, passed.sink);
      set(passed_rhs, at, passed.rhs);
    }
    /// The solution at this node and the next.
    GS_HD std::array<V, 2> ends(Index at) const {
      return {get(rhs, at), get(rhs, at + 1 < rings.lines.length ? at + 1 : 0)};
    }
  };
};

/// One segment of some lines, in registers.
template <class T, class V, Index Nodes = segment_nodes>
class LineSegment {
 public:
  template <class Ring>
  GS_HD LineSegment(const Ring& ring, Index first, Index length)
      : first_(first), count_(std::min(+Nodes, length - first)) {
    GS_UNROLL
    for (Index n = 0; n < Nodes; ++n) nodes_[n] = ring.node(std::min(first + n, length - 1));
    kept = nodes_[0];
  }

  /// Eliminates all nodes but the first. Each then is its `rhs`, plus `link` times the next node and `sink`
  /// times the first.
  GS_HD void condense() {
    GS_UNROLL
    for (Index n = 1; n < Nodes; ++n) {
      if (n >= count_) break;
      const V link = nodes_[n].link;
      const V rhs = nodes_[n].rhs + passed.rhs;
      V sink = nodes_[n].sink + passed.sink;
      // Only a negative reaction can cancel a pivot. It is moved off zero, and the next pass makes up for that.
      const V least = smallest_pivot * (size_of(kept.link) + size_of(link));
      sink = size_of(kept.link + link + sink) < least ? sink + 2 * least : sink;
      const V inverse = inverse_or_zero(kept.link + link + sink);
      const V to_first = kept.link * inverse;
      const V to_next = link * inverse;
      kept = {to_first * link, kept.sink + to_first * sink, kept.rhs + to_first * rhs};
      passed = {V{}, to_next * sink, to_next * rhs};
      nodes_[n] = {to_next, to_first, rhs * inverse};
    }
  }

  /// The first node, if the segment is the whole ring.
  GS_HD V close() const { return (kept.rhs + passed.rhs) * inverse_or_zero(kept.sink + passed.sink); }

  /// Stores the solution at all nodes, given that at the first node of this segment and of the next.
  template <class Ring>
  GS_HD void expand(const Ring& ring, const V& at_first, V next) const {
    GS_UNROLL
    for (Index n = Nodes - 1; n > 0; --n) {
      if (n >= count_) continue;
      next = nodes_[n].rhs + nodes_[n].sink * at_first + nodes_[n].link * next;
      ring.store(first_ + n, next);
    }
    ring.store(first_, at_first);
  }

  RingNode<V> kept{}, passed{};

 private:
  static constexpr T smallest_pivot = 1e-7;

  GS_HD static V size_of(const V& value) { return value < 0 ? -value : value; }
  /// The last node of a sealed stretch is set to zero.
  GS_HD static V inverse_or_zero(const V& pivot) {
    const V inverse = T{1} / (pivot == 0 ? V{} + T{1} : pivot);
    return pivot == 0 ? V{} : inverse;
  }

  Index first_, count_;
  std::array<RingNode<V>, Nodes> nodes_;
};

/// `Rings` is one of the two kinds.
template <class T, class Rings, Index Nodes = segment_nodes>
struct SweepSegments {
  static constexpr const char* name = "tridiagonal solve of lines";
  Rings rings;
  /// If the shorter rings have one node a line, they are not stored, and one sweep solves.
  SegmentRings<T> shorter;
  /// The way back computes the elimination again, which saves the memory to store it.
  bool expands;

  template <class V>
  GS_HD void run(Index first_line, Index at) const {
    const typename Rings::template Opened<V> ring{rings, first_line};
    const typename SegmentRings<T>::template Opened<V> next{shorter, first_line};
    const bool is_whole = shorter.lines.length == 1;
    std::array<V, 2> ends{};
    if (expands) ends = next.ends(at);
    LineSegment<T, V, Nodes> segment(ring, at * Nodes, rings.lines.length);
    segment.condense();
    if (is_whole) ends[0] = ends[1] = segment.close();
    if (is_whole || expands) {
      segment.expand(ring, ends[0], ends[1]);
    } else {
      next.take(at, segment.kept, segment.passed);
    }
  }
};

template <class T>
using SweepCells = SweepSegments<T, CellRings<T>>;
template <class T>
using SweepCondensed = SweepSegments<T, SegmentRings<T>>;

/// Takes all the sweeps in one pass over memory, which makes a solve about a tenth quicker than a launch for
/// each. A thread block takes whole lines, with their segments in its threads' registers and the shorter rings
/// in shared memory.
template <class T>
struct SolveLinesInBlocks {
  static constexpr const char* name = SweepCells<T>::name;
  static constexpr bool device_only = true;
  static constexpr Index most_segments = 96;
  CellRings<T> rings;

  static bool suits(const Lines& lines) {
    return lines.length > segment_nodes && lines.length <= most_segments * segment_nodes;
  }
};

}  // namespace graphsolve
