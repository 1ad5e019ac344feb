#include "solver/krylov/gmres.hpp"

namespace graphsolve {

Gmres::Gmres(Executor& executor, Index restart)
    : IterativeMethod(executor, /*error_decreases=*/false),
      restart_(restart),
      cycle_(executor, std::vector<GmresCycle>(1)),
      passes_(executor, std::vector<Flag>(1 + restart / projections_per_pass)) {}

void Gmres::fit(const Layout& space) {
  IterativeMethod::fit(space);
  space.fit(executor(), y_);
  for (Buffer<double>* basis : {&v_, &z_}) basis->ensure_size(executor(), columns() * size());
  hessenberg_.ensure_size(executor(), Hessenberg::size_for(columns()));
}

void Gmres::record_run(Recorder& rec, const Iteration& it) const {
  GmresCycle* cycle = cycle_.data();
  const GmresKernel shared{it.x,
                           it.r,
                           it.q,
                           y_.view(),
                           {v_.data(), size()},
                           {z_.data(), size()},
                           Hessenberg::in(hessenberg_.data(), columns()),
                           cycle,
                           passes_.data(),
                           RuntimeWeights::of(it.a.layout().weights),
                           it.monitor};
  const auto extend_basis = [&] {
    it.run_with_intake<ExtendBasis>(rec, shared);                  // vⱼ = w / ‖w‖
    it.precondition_and_apply(rec, shared.r, shared.y, shared.w);  // zⱼ = M⁻¹vⱼ, w = Azⱼ
    // Classical Gram-Schmidt, twice: as accurate as the modified kind, in far fewer launches.
    for (const bool is_second_pass : {false, true}) {
      for (Index first = 0; first < columns(); first += projections_per_pass) {
        rec.only_if(shared.passes + first / projections_per_pass, [&] {
          rec.run(size(), Project{shared, first});  // h = Vᵀw
        });
      }
      rec.run(size(), Orthogonalise{shared, is_second_pass});  // w −= Vh
    }
  };
  // Only the inner loop is cut short, so that x still gains from the finished columns.
  rec.loop_while(&it.monitor.state->iterating, [&] {
    rec.run(size(), StartCycle{shared});
    rec.loop_while(&cycle->extending, extend_basis, [shared] { shared.end_cycle(Status::interrupted); });
    rec.only_if(&cycle->columns, [&] {
      rec.run(SolveLeastSquares{shared});
      rec.run(size(), EndCycle{shared});  // x += Zy
    });
  });
}

}  // namespace graphsolve
