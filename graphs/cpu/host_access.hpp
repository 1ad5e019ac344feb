#pragma once

namespace graphsolve {

enum class HostAccess {
  readable,
  reserved,  ///< the address is taken but closed to the host, as those of device memory are
  unmapped,
};

/// Asks the operating system, so it neither faults nor starts CUDA. If no answer comes, it says `readable`.
HostAccess host_access_to(const void* address);

}  // namespace graphsolve
