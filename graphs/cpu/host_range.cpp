#include "graphs/cpu/host_range.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "graphsolve/errors.hpp"

namespace graphsolve {
namespace {

class HostRange final : public AddressRange {
 public:
  HostRange(std::size_t bytes, bool poisoned) : poisoned_(poisoned), bytes_(whole_granules(bytes)) {
    void* data = mmap(nullptr, bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED) throw MachineError(fmt::format("could not reserve {} bytes of addresses", bytes_));
    data_ = static_cast<std::byte*>(data);
  }
  ~HostRange() override { munmap(data_, bytes_); }

  void* data() const override { return data_; }
  std::size_t granule() const override { return page_bytes_; }

  bool try_map(std::size_t offset, std::size_t bytes) override {
    if (mprotect(data_ + offset, bytes, PROT_READ | PROT_WRITE) != 0) return false;
    if (poisoned_) std::memset(data_ + offset, 0xff, bytes);
    return true;
  }
  void unmap(std::size_t offset, std::size_t bytes) noexcept override {
    madvise(data_ + offset, bytes, MADV_DONTNEED);
    mprotect(data_ + offset, bytes, PROT_NONE);
  }

 private:
  std::size_t page_bytes_ = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  bool poisoned_;
  std::size_t bytes_;
  std::byte* data_ = nullptr;
};

}  // namespace

std::unique_ptr<AddressRange> reserve_host_range(std::size_t bytes, bool poisoned) {
  return std::make_unique<HostRange>(bytes, poisoned);
}

}  // namespace graphsolve
