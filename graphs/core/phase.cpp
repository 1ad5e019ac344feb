#include "graphs/core/phase.hpp"

// Some distributions of CUDA pack NVTX apart, and only profilers miss it.
#if GRAPHSOLVE_CUDA && __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#endif

namespace graphsolve {

#ifdef NVTX_VERSION
namespace {

nvtxDomainHandle_t domain() {
  static auto* const handle = nvtxDomainCreateA("GraphSolve");
  return handle;
}

}  // namespace

Phase::Phase(const char* name) {
  nvtxEventAttributes_t event{};
  event.version = NVTX_VERSION;
  event.size = sizeof(event);
  event.messageType = NVTX_MESSAGE_TYPE_ASCII;
  event.message.ascii = name;
  nvtxDomainRangePushEx(domain(), &event);
}
Phase::~Phase() { nvtxDomainRangePop(domain()); }
#else
Phase::Phase(const char* /*name*/) {}
Phase::~Phase() = default;
#endif

}  // namespace graphsolve
