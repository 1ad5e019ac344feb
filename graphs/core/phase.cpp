#include "graphs/core/phase.hpp"

#if GRAPHSOLVE_CUDA
#include <nvtx3/nvtx3.hpp>
#endif

namespace graphsolve {

#if GRAPHSOLVE_CUDA
namespace {

struct Domain {
  static constexpr const char* name = "GraphSolve";
};

}  // namespace

Phase::Phase(const char* name) {
  nvtxDomainRangePushEx(nvtx3::domain::get<Domain>(), nvtx3::event_attributes(name).get());
}
Phase::~Phase() { nvtxDomainRangePop(nvtx3::domain::get<Domain>()); }
#else
Phase::Phase(const char* /*name*/) {}
Phase::~Phase() = default;
#endif

}  // namespace graphsolve
