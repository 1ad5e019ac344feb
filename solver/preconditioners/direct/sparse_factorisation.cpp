#include <Eigen/SparseLU>

#include "solver/linalg/hash.hpp"
#include "solver/preconditioners/direct/factorisation.hpp"

namespace graphsolve {
namespace {

using HostMatrix = Eigen::SparseMatrix<double>;

/// Every row has a diagonal entry, if only a zero.
template <class Entry, class Diagonal>
HostMatrix assemble(const PatternView& a, const Entry& entry, const Diagonal& added_to_diagonal) {
  std::vector<Eigen::Triplet<double>> entries;
  entries.reserve(std::size_t{1} * a.nonzeros + a.rows);
  for (Index row = 0; row < a.rows; ++row) {
    for (Index n = a.begin(row); n < a.end(row); ++n) entries.emplace_back(row, a.columns[n], entry(row, n));
    entries.emplace_back(row, row, added_to_diagonal(row));
  }
  HostMatrix matrix(a.rows, a.rows);
  matrix.setFromTriplets(entries.begin(), entries.end());
  return matrix;
}

struct HostFactors {
  Eigen::SparseLU<HostMatrix> lu;
  bool has_order = false;
  bool is_usable = false;

  void factorise(const ScaledMatrix& matrix) {
    is_usable = false;
    // Eigen gives up at a pivot that is exactly zero, which a shift of the size of rounding moves.
    for (const double shift : {0.0, 0x1p-50, 0x1p-46}) {
      const HostMatrix shifted = assemble(
          matrix.a, [&](Index row, Index n) { return matrix.entry(row, n); },
          [&](Index row) { return matrix.regions.is_empty_row(row) ? 1 : shift * (1 + irregular(row)); });
      if (!shifted.coeffs().isFinite().all()) return;
      if (!std::exchange(has_order, true)) lu.analyzePattern(shifted);
      lu.factorize(shifted);
      is_usable = lu.info() == Eigen::Success;
      if (is_usable) return;
    }
  }

  void solve(View<const double> b, View<double> x) const {
    Eigen::Map<Eigen::VectorXd> solution(x.data, x.size);
    if (is_usable) {
      solution = lu.solve(Eigen::Map<const Eigen::VectorXd>(b.data, b.size));
    } else {
      solution.setConstant(std::numeric_limits<double>::infinity());
    }
  }
};

class SparseFactorisation final : public Factorisation {
 public:
  void record_factorise(Recorder& rec, const ScaledMatrix& matrix) const override {
    rec.costly_call("sparse LU",
                    [factors = factors_.get(), matrix](void* /*stream*/) { factors->factorise(matrix); });
  }
  void record_solve(Recorder& rec, View<const double> b, View<double> x) const override {
    rec.costly_call("substitute", [factors = factors_.get(), b, x](void* /*stream*/) { factors->solve(b, x); });
  }

 private:
  std::unique_ptr<HostFactors> factors_ = std::make_unique<HostFactors>();
};

}  // namespace

std::unique_ptr<Factorisation> make_sparse_factorisation() { return std::make_unique<SparseFactorisation>(); }

SparseCost estimate_sparse_cost(const PatternView& a, double most_operations) {
  const auto one = [](auto... /*place*/) { return 1.0; };
  HostMatrix graph = assemble(a, one, one);
  graph += HostMatrix(graph.transpose());
  Eigen::PermutationMatrix<Eigen::Dynamic> order;
  Eigen::AMDOrdering<int>()(graph, order);
  std::vector<Index> step_of(a.rows);
  for (Index step = 0; step < a.rows; ++step) step_of[order.indices()[step]] = step;

  // A row of the factor holds the paths up the elimination tree from that row's own entries.
  std::vector<Index> parents(a.rows, nowhere);
  std::vector<Index> last_row(a.rows, nowhere);
  std::vector<Index> column_lengths(a.rows);
  SparseCost cost;
  for (Index row = 0; row < a.rows && cost.operations <= most_operations; ++row) {
    for (HostMatrix::InnerIterator entry(graph, order.indices()[row]); entry; ++entry) {
      for (Index column = step_of[entry.index()]; column < row && last_row[column] != row;
           column = parents[column]) {
        if (parents[column] == nowhere) parents[column] = row;
        last_row[column] = row;
        cost.entries += 1;
        cost.operations += 2.0 * ++column_lengths[column];
      }
    }
  }
  return cost;
}

}  // namespace graphsolve
