#include "solver/krylov/gmres.hpp"

namespace graphsolve {

Gmres::Gmres(Executor& executor)
    : IterativeMethod(executor, /*error_decreases=*/false), cycle_(executor, std::vector<GmresCycle>(1)) {}

void Gmres::plan(const Layout& layout, const Options& options) {
  IterativeMethod::plan(layout, options);
  columns_ = static_cast<Index>(std::min(options.restart, layout.global_size()));
  if (const Count passes = 1 + columns_ / projections_per_pass; passes != passes_.size())
    passes_ = Buffer<Flag>(executor(), std::vector<Flag>(passes));
  fit(layout, y_);
  for (Buffer<double>* basis : {&v_, &z_}) basis->ensure_size(executor(), columns_ * size());
  hessenberg_.ensure_size(executor(), Hessenberg::size_for(columns_));
}

void Gmres::record_run(Recorder& rec, const Iteration& it) const {
  GmresCycle* cycle = cycle_.data();
  const GmresKernel shared{it.x,
                           it.r,
                           it.q,
                           y_.view(),
                           {v_.data(), size()},
                           {z_.data(), size()},
                           Hessenberg::in(hessenberg_.data(), columns_),
                           cycle,
                           passes_.data(),
                           it.layout().runtime_weights(),
                           it.monitor};
  const auto extend_basis = [&] {
    it.run_with_intake<ExtendBasis>(rec, shared);                  // vⱼ = w / ‖w‖
    it.precondition_and_apply(rec, shared.r, shared.y, shared.w);  // zⱼ = M⁻¹vⱼ, w = Azⱼ
    // Classical Gram-Schmidt, twice: as accurate as the modified kind, in far fewer launches.
    for (const bool is_second_pass : {false, true}) {
      for (Index first = 0; first < columns_; first += projections_per_pass) {
        rec.only_if(shared.passes + first / projections_per_pass, [&] {
          it.layout().reduce(rec, Project{shared, first});  // h = Vᵀw
        });
      }
      it.layout().reduce(rec, Orthogonalise{shared, is_second_pass});  // w −= Vh
    }
  };
  // Only the inner loop is cut short, so that x still gains from the finished columns.
  rec.loop_while(&it.monitor.state->iterating, [&] {
    if (it.before_iteration) it.before_iteration(rec);
    it.layout().reduce(rec, StartCycle{shared});
    rec.loop_while(&cycle->extending, extend_basis, [shared] { shared.end_cycle(Status::interrupted); });
    rec.only_if(&cycle->columns, [&] {
      rec.run(SolveLeastSquares{shared});
      it.layout().reduce(rec, EndCycle{shared});  // x += Zy
    });
  });
}

}  // namespace graphsolve
