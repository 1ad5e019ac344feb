#include "graphs/cpu/host_memory.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

namespace graphsolve {

std::size_t host_memory_bytes(const std::filesystem::path& root) {
  std::size_t bytes =
      static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  // Each line is number:controllers:group. Version 2 names no controllers.
  // Paths are joined as text, because libstdc++ 12 frees twice if operator/ runs out of memory.
  std::ifstream groups(root.string() + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_version_2 = line.starts_with("0::");
    const std::size_t slash = line.find('/');
    if (slash == std::string::npos || (!is_version_2 && line.find(":memory:") == std::string::npos)) continue;
    const std::string top = root.string() + (is_version_2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory");
    for (std::string group = line.substr(slash);; group.resize(group.rfind('/'))) {
      std::ifstream file(top + group + (is_version_2 ? "/memory.max" : "/memory.limit_in_bytes"));
      if (std::size_t limit = 0; file >> limit) bytes = std::min(bytes, limit);
      if (group.empty()) break;
    }
  }
  return bytes;
}

std::optional<std::size_t> free_address_bytes() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return limit.rlim_cur - std::min(limit.rlim_cur, pages * static_cast<std::size_t>(sysconf(_SC_PAGESIZE)));
}

}  // namespace graphsolve
