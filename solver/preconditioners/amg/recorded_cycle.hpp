#pragma once

#include "solver/linalg/layout.hpp"
#include "solver/preconditioners/amg/recipe.hpp"
#include "solver/preconditioners/amg/stored_level.hpp"

namespace graphsolve {

/// What a cycle is recorded from.
template <class T>
struct CycleSource {
  const std::vector<StoredLevel<T>>& levels;
  const Smoothing& smoothing;
  const Layout& layout;
  const T* inverse_diagonal;
  bool is_on_gpu;
};

/// Records z = M⁻¹r and `*rho` = r·z, and returns z. A null r is in the finest level's first vector.
template <class T>
const T* record_algebraic_cycle(Recorder& rec, const CycleSource<T>& source, const T* r, double* rho);

/// Records the cycle on the levels' packs, for a rank that is alone. Null vectors are left out.
void record_algebraic_cycle(Recorder& rec, const CycleSource<float>& source, const PerColumn<const float*>& r,
                            const PerColumn<float*>& z, const PerColumn<double*>& rho);

}  // namespace graphsolve
