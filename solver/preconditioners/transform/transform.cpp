#include "solver/preconditioners/transform/transform.hpp"

#include <fmt/format.h>

#include "solver/preconditioners/transform/axes.hpp"
#include "solver/preconditioners/transform/line_solver.hpp"
#include "solver/preconditioners/transform/spectrum.hpp"

namespace graphsolve {
namespace {

/// Where a pass begins and ends; see Flow and Outlet.
struct Pass {
  View<const double> r;
  std::array<double*, 2> buffers;
  double* x;
  double* former;
  const double* size;
};

[[noreturn]] void refuse(const std::string& why) {
  throw InputError("preconditioner transform needs a separable grid, but " + why);
}

}  // namespace

struct Transform::Stages {
  virtual ~Stages() = default;
  virtual void plan(const StencilOperator& grid, const Itinerary& itinerary) = 0;
  virtual void record_layers(Recorder& rec) const = 0;
  virtual void record_pass(Recorder& rec, const Pass& pass) const = 0;
};

template <class T>
class Transform::StagesIn final : public Stages {
 public:
  void plan(const StencilOperator& grid, const Itinerary& itinerary) override {
    const Separation separation = grid.separation();
    const Factors& factors = separation.factors;
    for (int n = 0; n < 2; ++n) {
      const int axis = other_axes(itinerary.line_axis).at(n);
      plan_axis(grid.executor(), n,
                {AxisOperator::of(factors, axis), Lines::along(grid.grid().cells, axis),
                 itinerary.routes.at(axis), itinerary.arithmetic, separation.has_arrays()});
    }
    scale_ = std::is_same_v<T, double> ? 1 : 1 / power_of_two_near(largest_eigenvalue(separation));
    lines_.plan(grid, itinerary.line_axis, scale_);
  }

  void record_layers(Recorder& rec) const override { lines_.record_layers(rec); }

  void record_pass(Recorder& rec, const Pass& pass) const override {
    Flow<T> flow(rec, pass.r, pass.buffers, {nullptr, pass.x, pass.former, pass.size, scale_});
    std::vector<const AxisTransform<T>*> order;
    for (const Axis& axis : axes_) {
      if (axis.transform) order.push_back(axis.transform.get());
    }
    // cuBLAS cannot add to x, so it is best on the inside.
    if (axes_[0].task.route == AxisRoute::dense) std::ranges::reverse(order);
    for (const AxisTransform<T>* axis : order) axis->record_forward(flow);
    const auto [from, to] = flow.turn();
    lines_.record_solve(rec, from, to);
    for (std::size_t n = order.size(); n > 0; --n) order[n - 1]->record_back(flow, n == 1);
    flow.finish();
  }

 private:
  struct Axis {
    AxisTask task;
    /// An axis with a single cell has none.
    std::unique_ptr<AxisTransform<T>> transform;
  };

  void plan_axis(Executor& executor, int n, AxisTask task) {
    Axis& axis = axes_.at(n);
    if (task == axis.task) return;
    axis = {};
    if (task.route == AxisRoute::none) {
      lines_.set_eigenvalues(executor, n, {(task.axis.links[0] + task.axis.links[1]) / task.axis.masses[0]});
    } else {
      axis.transform =
          (task.route < AxisRoute::dense ? make_fourier_axis<T> : make_dense_axis<T>)(executor, task);
      lines_.set_eigenvalues(executor, n, axis.transform->eigenvalues());
    }
    axis.task = std::move(task);
  }

  std::array<Axis, 2> axes_;
  LineSolver<T> lines_;
  double scale_ = 1;
};

Transform::Transform(Executor& executor) : Preconditioner(executor), size_(executor, 1) {}
Transform::~Transform() = default;

double Transform::bytes(const SystemShape& shape, const Options& options) {
  return vector_bytes(options.method == Method::richardson ? 1 : 2, shape.rows);
}

Itinerary Transform::choose_itinerary(const StencilOperator& grid, Precision precision) const {
  const Separation separation = grid.separation();
  const std::vector<Itinerary> all = itineraries(separation, Hardware::of(executor()), precision);
  if (all.empty()) refuse(separation.obstacle_to_lines(0) + "; use multigrid");
  if (separation.is_surely_layered(all.front().line_axis)) return all.front();

  // The values must tell. If they are layered along no axis, the one that held out longest is to be named.
  std::optional<Fault> latest;
  for (const Itinerary& itinerary : all) {
    const Buffer<Verdict> verdict(executor(), std::vector<Verdict>(1));
    run_now(executor(),
            [&](Recorder& rec) { record_layer_check(rec, grid, itinerary.line_axis, verdict.data()); });
    const Verdict found = verdict.download().front();
    if (found.usable != 0) return itinerary;
    const auto place = [](const Fault& fault) { return std::tuple(fault.at[2], fault.at[1], fault.at[0]); };
    if (!latest || place(found.fault) > place(*latest)) latest = found.fault;
  }
  std::string message = describe(latest.value_or(Fault()));
  for (int axis = 0; axis < grid.dimensions(); ++axis) {
    if (const std::string why = separation.obstacle_to_lines(axis); !why.empty())
      message += fmt::format(". Layers along {} would not do, because {}", axis_names.at(axis), why);
  }
  throw InputError(message);
}

void Transform::make_plan(const Options& options) {
  const auto* grid = dynamic_cast<const StencilOperator*>(&a());
  if (grid == nullptr) refuse("this is a matrix, a custom operator or a refined mesh; use auto");
  const Itinerary chosen = choose_itinerary(*grid, options.precision);
  if (!stages_ || is_narrow(chosen.arithmetic) != is_narrow(itinerary_.arithmetic)) {
    stages_.reset();
    if (is_narrow(chosen.arithmetic)) {
      stages_ = std::make_unique<StagesIn<float>>();
    } else {
      stages_ = std::make_unique<StagesIn<double>>();
    }
  }
  itinerary_ = chosen;
  layered_ = grid->separation().has_arrays() ? grid : nullptr;
  layout().fit(executor(), work_);
  z_.ensure_size(executor(), options.method == Method::richardson ? 0 : work_.size());
  stages_->plan(*grid, itinerary_);
  run_now(executor(), [&](Recorder& rec) { stages_->record_layers(rec); });
}

void Transform::record_refresh(Recorder& rec, Verdict* verdict) const {
  if (layered_ == nullptr) return;
  record_layer_check(rec, *layered_, itinerary_.line_axis, verdict);
  stages_->record_layers(rec);
}

void Transform::record_apply(Recorder& rec, View<const double> r, View<double> z) const {
  if (is_narrow(itinerary_.arithmetic)) layout().reduce(rec, FindUnit{r, size_.data()});
  stages_->record_pass(rec, {r, {z.data, work_.data()}, z.data, nullptr, size_.data()});
}

Preconditioned Transform::record_fused(Recorder& rec, View<const double> r, double* rho) const {
  record_apply(rec, r, z_.view());
  layout().dot(rec, r, z_.view(), rho);
  return z_.data();
}

void Transform::record_correction(Recorder& rec, View<double> r, const double* size, View<double> x) const {
  stages_->record_pass(rec, {r, {work_.data(), r.data}, x.data, work_.data(), size});
}

}  // namespace graphsolve
