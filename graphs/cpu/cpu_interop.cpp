#include "graphs/cpu/cpu_interop.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <system_error>
#include <utility>

#include "graphs/core/executor.hpp"
#include "graphs/cpu/host_access.hpp"
#include "graphs/cpu/pretended_capture.hpp"

namespace graphsolve {
namespace {

[[noreturn]] void fail(const char* action) {
  throw MachineError(
      fmt::format("could not {} shared memory: {}", action, std::generic_category().message(errno)));
}

class SharedFile final : public SharedMemory {
 public:
  /// Takes the descriptor over.
  explicit SharedFile(int descriptor) : descriptor_(descriptor) {
    if (descriptor < 0) fail("open");
  }
  ~SharedFile() override {
    if (data_ != nullptr) munmap(data_, bytes_);
    close(descriptor_);
  }

  void resize(std::size_t bytes) const {
    if (ftruncate(descriptor_, static_cast<off_t>(bytes)) != 0) fail("size");
  }
  void map(std::size_t bytes) {
    void* data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, 0);
    if (data == MAP_FAILED) fail("map");
    data_ = data;
    bytes_ = bytes;
  }

  void* data() const override { return data_; }
  int export_descriptor() const override {
    const int copy = fcntl(descriptor_, F_DUPFD_CLOEXEC, 0);
    if (copy < 0) fail("export");
    return copy;
  }

 private:
  int descriptor_;
  void* data_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace

Residence CpuInterop::residence_of(const void* pointer) const {
  if (!why_no_gpu_.empty() && pointer != nullptr && host_access_to(pointer) != HostAccess::readable) {
    throw MachineError("an array is not in host memory, but the work runs on the CPU, because " + why_no_gpu_);
  }
  return Residence::pageable;
}

void CpuInterop::come_after(StreamHandle stream) {
  if (is_capturing(stream)) refuse_to_wait_in_capture();
}

bool CpuInterop::is_capturing(StreamHandle /*stream*/) const { return PretendedCapture::current() != nullptr; }

void CpuInterop::add_to_capture(StreamHandle /*stream*/, GraphCounts& /*counts*/,
                                const std::function<Program()>& record) {
  executor_.run_once(record());
}

Count CpuInterop::capture_tick(StreamHandle /*stream*/) const {
  const PretendedCapture* capture = PretendedCapture::current();
  return capture != nullptr ? capture->tick() : next_tick();
}

void CpuInterop::launch(StreamHandle /*stream*/, const Program& program) { executor_.run_once(program); }

std::unique_ptr<SharedMemory> CpuInterop::make_shared_memory(std::size_t bytes) {
  auto file = std::make_unique<SharedFile>(memfd_create("graphsolve", MFD_CLOEXEC));
  file->resize(bytes);
  file->map(bytes);
  return file;
}

std::unique_ptr<SharedMemory> CpuInterop::map_shared_memory(int descriptor, std::size_t bytes) {
  struct stat status{};
  if (fstat(descriptor, &status) != 0 || std::cmp_not_equal(status.st_size, bytes)) {
    throw InputError(fmt::format("descriptor {} is not an array of {} bytes that was exported from a CPU",
                                 descriptor, bytes));
  }
  auto file = std::make_unique<SharedFile>(fcntl(descriptor, F_DUPFD_CLOEXEC, 0));
  file->map(bytes);
  return file;
}

}  // namespace graphsolve
