#include "solver/preconditioners/amg/rigid_body.hpp"

#include "solver/linalg/block_algebra.hpp"
#include "solver/preconditioners/amg/algebraic_multigrid.hpp"
#include "solver/preconditioners/amg/lanczos.hpp"
#include "solver/preconditioners/amg/rigid_body_kernels.hpp"

// Turning the nodes' positions X about any axis gives a displacement without energy. Summed over the axes, that
// energy is X·(L − B)·X, where L has the traces of A's blocks, and B has the blocks transposed. Any other field
// but a shift costs about as much as under L alone. So X is the lowest eigenvector, and one search gives all
// rotations.
namespace graphsolve {
namespace {

class PositionSearch {
 public:
  PositionSearch(const CsrOperator& a, Index block, double sign)
      : executor_(a.executor()),
        a_(a),
        sign_(sign),
        blocks_(blocks_of(executor_, a.sparse_rows(), block)),
        values_(traces_of(a, blocks_)),
        traces_(executor_,
                CsrArrays{blocks_.nodes.rows, blocks_.nodes.offsets.data(), blocks_.nodes.columns.data(),
                          values_.data()},
                Spmv::fused),
        cycle_(executor_, AlgebraicMultigrid::Search::none) {
    if (is_possible()) cycle_.plan(traces_, {});
  }

  bool is_possible() const { return !traces_.traits().has_zero_diagonal(); }

  /// ApplyToPositions describes the first two arguments.
  Lanczos run(double share, bool transposes, int steps) const {
    const Index block = blocks_.height;
    const Count nodes = blocks_.nodes.rows;
    Buffer<double> start(executor_, a_.size());
    for (Index part = 0; part < block; ++part)
      fill_probe(traces_, {start.data() + part * nodes, nodes}, -1, part);
    const auto apply = [&](Recorder& rec, View<const double> x, View<double> y) {
      rec.run(nodes, ApplyToPositions{a_.view().lanes_for(6), a_.sparse_rows(), traces_.view(), block,
                                      Divisor::of(block), share, transposes, x.data, y.data});
    };
    const auto precondition = [&](Recorder& rec, View<const double> r, View<double> z) {
      for (Count first = 0; first < r.size; first += nodes)
        cycle_.record_apply(rec, {r.data + first, nodes}, {z.data + first, nodes});
    };
    return {
        executor_, {a_.layout(), apply, precondition, sign_}, std::move(start), steps, Lanczos::Basis::kept};
  }

 private:
  static Buffer<double> traces_of(const CsrOperator& a, const BlockPattern& blocks) {
    Buffer<double> traces(a.executor(), blocks.nodes.nonzeros());
    run_now(a.executor(), blocks.nodes.rows,
            TraceBlocks{blocks.nodes.view().lanes_for(1), a.sparse_rows(), blocks.view(), traces.data()});
    return traces;
  }

  Executor& executor_;
  const CsrOperator& a_;
  double sign_;
  BlockPattern blocks_;
  Buffer<double> values_;
  CsrOperator traces_;
  AlgebraicMultigrid cycle_;
};

}  // namespace

NearNullSpace rigid_body_modes(Executor& executor, Index block, View<const double> positions) {
  const Index vectors = block * (block + 1) / 2;
  NearNullSpace modes{block, vectors, Buffer<double>(executor, vectors * positions.size), true};
  run_now(executor, positions.size,
          FillRigidBodyModes{block, static_cast<Index>(positions.size / block), positions.data,
                             modes.values.data()});
  return modes;
}

Buffer<double> recover_positions(const CsrOperator& a, Index block, double sign) {
  const PositionSearch search(a, block, sign);
  if (!search.is_possible()) return {};
  // Under near incompressibility that search is slow. But then X is also the field that A stiffens most, by the
  // factor `block` over L.
  const Lanczos swelling = search.run(1.0 / block, false, 14);
  if (const double lowest = swelling.lowest_eigenvalue(); lowest > 0 && lowest < 0.1)
    return search.run(1.0 / block, false, 30).slowest_vector();
  const Lanczos turning = search.run(1, true, 20);
  const double lowest = turning.lowest_eigenvalue();
  return lowest > 0 && lowest < 0.2 ? turning.slowest_vector() : Buffer<double>();
}

}  // namespace graphsolve
