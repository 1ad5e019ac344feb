#include "solver/krylov/preconditioner.hpp"

namespace graphsolve {

void Preconditioner::record_apply(Recorder& rec, View<const double> r, View<double> z) const {
  layout().run(rec, StoreScaled{record_nested(rec, r), z});
}

ScaledVector Preconditioner::record_nested(Recorder& rec, View<const double> r) const {
  ScaledVector z{.gain = gain()};
  std::visit(Overloaded{[](const PassResidual& /*nothing to do*/) {},
                        [&](const ScaleResidual& first) {
                          layout().run(rec, FeedIntake<ScaleResidual>{first, r, nullptr});
                        },
                        [&](const NarrowResidual& first) {
                          double* unit = &scalars_.data()->unit;
                          layout().reduce(rec, FindUnit{r, unit});
                          layout().run(rec, FeedIntake<NarrowResidual>{first, r, z.unit = unit});
                        }},
             intake());
  std::visit(Overloaded{[&](const double* doubles) { z.doubles = doubles; },
                        [&](const float* floats) { z.floats = floats; }},
             record_fused(rec, r, &scalars_.data()->unused_rho));
  return z;
}

}  // namespace graphsolve
