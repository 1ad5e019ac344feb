#include "tests/faults/injection.hpp"

#include <new>

namespace graphsolve::testing {
namespace {

long calls_left = -1;
long resources = 0;
bool is_armed = false;
bool small_allocations_fail = false;
const char* failed = nullptr;

}  // namespace

void fail_after(long calls) {
  calls_left = calls;
  failed = nullptr;
}
void set_armed(bool armed) { is_armed = armed; }
const char* failed_call() { return failed; }
long live_resources() { return resources; }
void count_resources(long change) { resources += change; }
void set_small_allocations_fail(bool fail) { small_allocations_fail = fail; }

bool must_fail(const char* call) {
  if (!is_armed || calls_left-- != 0) return false;
  failed = call;
  return true;
}

// The CPU executor's arrays are the only ones with an alignment of their own.
void* real_new(std::size_t) asm("__real__Znwm");
void* real_aligned_new(std::size_t, std::align_val_t,
                       const std::nothrow_t&) asm("__real__ZnwmSt11align_val_tRKSt9nothrow_t");
void real_aligned_delete(void*, std::align_val_t) asm("__real__ZdlPvSt11align_val_t");
// NOLINTBEGIN(misc-use-internal-linkage): the linker needs them
void* wrapped_new(std::size_t bytes) asm("__wrap__Znwm");
void* wrapped_aligned_new(std::size_t bytes, std::align_val_t alignment,
                          const std::nothrow_t& tag) asm("__wrap__ZnwmSt11align_val_tRKSt9nothrow_t");
void wrapped_aligned_delete(void* memory, std::align_val_t alignment) asm("__wrap__ZdlPvSt11align_val_t");
// NOLINTEND(misc-use-internal-linkage)

void* wrapped_new(std::size_t bytes) {
  if (small_allocations_fail && must_fail("bad_alloc")) throw std::bad_alloc();
  return real_new(bytes);
}

void* wrapped_aligned_new(std::size_t bytes, std::align_val_t alignment, const std::nothrow_t& tag) {
  if (must_fail("out of memory")) return nullptr;
  count_resources(1);
  return real_aligned_new(bytes, alignment, tag);
}

void wrapped_aligned_delete(void* memory, std::align_val_t alignment) {
  count_resources(-1);
  real_aligned_delete(memory, alignment);
}

}  // namespace graphsolve::testing
