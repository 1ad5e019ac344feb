#include "graphs/cuda/shared_library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "graphsolve/errors.hpp"

namespace graphsolve {

SharedLibrary::SharedLibrary(const char* stem, int version) : name_(fmt::format("lib{}.so.{}", stem, version)) {
  // The toolkit of the build comes second, so that a host program's copy wins.
  for (const char* folder : {"", GRAPHSOLVE_CUDA_LIBRARY_DIR "/"}) {
    if (handle_ == nullptr) handle_ = dlopen((folder + name_).c_str(), RTLD_NOW | RTLD_LOCAL);
  }
}

void* SharedLibrary::address_of(const char* function) const {
  return is_loaded() ? dlsym(handle_, function) : nullptr;
}

void SharedLibrary::refuse_missing(const char* function) const {
  throw MachineError(fmt::format("{} lacks {}", name_, function));
}

void SharedLibrary::check(const char* function, int status) {
  if (status != 0) throw MachineError(fmt::format("{} failed with the status {}", function, status));
}

}  // namespace graphsolve
