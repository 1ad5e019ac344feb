#include "graphs/cuda/handle_pool.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <mutex>

#include "graphs/cuda/driver_call.hpp"

namespace graphsolve {
namespace {

struct Handles {
  struct Slot {
    void* handle = nullptr;
    bool is_lent = false;
  };

  std::mutex mutex;
  /// A context's number is not used again after a reset, which takes its handles along.
  std::map<std::pair<unsigned long long, std::string>, std::list<Slot>> by_context_and_kind;
};

/// The table is never destroyed, because a caller's static solver may outlive it.
Handles& handles() {
  static auto* const table = new Handles;
  return *table;
}

}  // namespace

std::shared_ptr<void> borrow_handle(const std::string& kind, const std::function<void*()>& create) {
  constexpr unsigned first_version_with_context_numbers = 12000;
  static const DriverCall<PFN_cuCtxGetId_v12000> get_context_number("cuCtxGetId",
                                                                    first_version_with_context_numbers);
  unsigned long long context = 0;
  get_context_number.check(get_context_number(nullptr, &context));
  std::unique_lock lock(handles().mutex);
  std::list<Handles::Slot>& slots = handles().by_context_and_kind[{context, kind}];
  auto slot = std::ranges::find(slots, false, &Handles::Slot::is_lent);
  if (slot == slots.end()) slot = slots.emplace(slot);
  if (slot->handle == nullptr) slot->handle = create();
  slot->is_lent = true;
  lock.unlock();
  return {slot->handle, [slot](void* /*handle*/) {
            const std::scoped_lock again(handles().mutex);
            slot->is_lent = false;
          }};
}

}  // namespace graphsolve
