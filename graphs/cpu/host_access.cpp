#include "graphs/cpu/host_access.hpp"

#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>

namespace graphsolve {

HostAccess host_access_to(const void* address) {
  char byte = 0;
  const iovec to{&byte, 1};
  const iovec from{const_cast<void*>(address), 1};
  if (process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1 || errno != EFAULT) return HostAccess::readable;
  const auto page_bytes = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  const std::uintptr_t page = reinterpret_cast<std::uintptr_t>(address) / page_bytes * page_bytes;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the page is no object of ours.
  return msync(reinterpret_cast<void*>(page), 1, MS_ASYNC) == 0 ? HostAccess::reserved : HostAccess::unmapped;
}

}  // namespace graphsolve
