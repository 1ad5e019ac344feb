#include "solver/krylov/shared_passes.hpp"

#include "solver/krylov/column_kernels.hpp"
#include "solver/krylov/lockstep.hpp"

namespace graphsolve {
namespace {

struct Products {
  PerColumn<const double*> x{};
  PerColumn<double*> y{};
};

struct DirectionProducts {
  PerColumn<NextDirection<float>> directions{};
  PerColumn<double*> q{}, curvatures{};
};

/// What the columns ask for at each meeting, in the order of a solve's recording.
class Agenda {
 public:
  using Item = std::variant<PreconditionedColumns, Products, DirectionProducts>;

  void rewind() { next_ = 0; }
  const Item& take() { return items_.at(next_++); }

  /// The first column makes the item, and the others find it.
  template <class Kind>
  Kind& meet(Recorder& rec) {
    record_meeting(rec);
    if (next_ == items_.size()) items_.emplace_back(Kind{});
    return std::get<Kind>(items_[next_++]);
  }

 private:
  std::vector<Item> items_;
  std::size_t next_ = 0;
};

class MatrixStandIn final : public LinearOperator {
 public:
  MatrixStandIn(const LinearOperator& a, Agenda& agenda, int column)
      : LinearOperator(a.executor()), a_(a), agenda_(agenda), column_(column) {
    set_layout(a.layout());
  }

  void record_apply(Recorder& rec, View<const double> x, View<double> y) const override {
    auto& products = agenda_.meet<Products>(rec);
    products.x.at(column_) = x.data;
    products.y.at(column_) = y.data;
  }
  AnyProduct record_apply_dot(Recorder& rec, const AnyDirection& p, View<double> q,
                              double* curvature) const override {
    auto& products = agenda_.meet<DirectionProducts>(rec);
    products.directions.at(column_) = std::get<NextDirection<float>>(p);
    products.q.at(column_) = q.data;
    products.curvatures.at(column_) = curvature;
    return StoredProduct{q.data};
  }

  void record_residual(Recorder& rec, const ResidualArguments& arguments) const override {
    a_.record_residual(rec, arguments);
  }
  void record_diagonal(Recorder& rec, View<double> d) const override { a_.record_diagonal(rec, d); }
  void record_refresh(Recorder& rec, Verdict* verdict) const override { a_.record_refresh(rec, verdict); }
  const RowScales* record_row_scales(Recorder& rec, RowScales* place) const override {
    return a_.record_row_scales(rec, place);
  }
  bool can_refresh() const override { return a_.can_refresh(); }
  Imprecision imprecision() const override { return a_.imprecision(); }

 private:
  const LinearOperator& a_;
  Agenda& agenda_;
  int column_;
};

class InverseStandIn final : public Preconditioner {
 public:
  InverseStandIn(const Preconditioner& m, Agenda& agenda, int column, float* r, float* z)
      : Preconditioner(m.executor()), m_(m), agenda_(agenda), column_(column), r_(r), z_(z) {}

  AnyIntake intake() const override { return NarrowResidual{{}, r_}; }
  Preconditioned record_fused(Recorder& rec, View<const double> /*r*/, double* rho) const override {
    auto& columns = agenda_.meet<PreconditionedColumns>(rec);
    columns.r.at(column_) = r_;
    columns.z.at(column_) = z_;
    columns.rho.at(column_) = rho;
    return z_;
  }
  void record_refresh(Recorder& rec, Verdict* verdict) const override { m_.record_refresh(rec, verdict); }

 private:
  void make_plan(const Options& /*options*/) override {}

  const Preconditioner& m_;
  Agenda& agenda_;
  int column_;
  float* r_;
  float* z_;
};

}  // namespace

SharedPasses::SharedPasses(const CsrOperator& a, const Preconditioner& m)
    : a_(a),
      m_(m),
      narrow_(a.executor(), Count{2} * pack_width * a.size()),
      operand_(a.executor(), a.size()),
      flags_(a.executor(), 2) {}

Program SharedPasses::record(int columns, const RecordColumn& record_column) const {
  Agenda agenda;
  std::vector<Program> programs(columns);
  std::vector<const Program*> listed;
  for (int column = 0; column < columns; ++column) {
    float* r = narrow_.data() + Count{2} * column * a_.size();
    Recorder rec;
    record_column(rec, column, MatrixStandIn(a_, agenda, column),
                  InverseStandIn(m_, agenda, column, r, r + a_.size()));
    listed.push_back(&(programs[column] = rec.finish()));
    agenda.rewind();
  }

  const CsrView<double> a = a_.view();
  const int lanes = a_.executor().is_gpu() ? a.lanes_for(12) : 1;
  const Layout& layout = a_.layout();
  return in_lockstep(listed, flags_.view(), [&](Recorder& rec) {
    const auto precondition = [&](const PreconditionedColumns& asked) { m_.record_for_columns(rec, asked); };
    const auto multiply = [&](const Products& asked) {
      layout.run(rec, PackVectors<double>{asked.x, operand_.data()});
      layout.reduce(rec, MultiplyPack<double>{lanes, a, operand_.data(), asked.y, {}});
    };
    const auto multiply_directions = [&](const DirectionProducts& asked) {
      auto* directions = reinterpret_cast<RowPack<float>*>(operand_.data());
      layout.run(rec, PackDirections{asked.directions, directions});
      layout.reduce(rec, MultiplyPack<float>{lanes, a, directions, asked.q, asked.curvatures});
    };
    std::visit(Overloaded{precondition, multiply, multiply_directions}, agenda.take());
  });
}

}  // namespace graphsolve
