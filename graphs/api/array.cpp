#include "graphsolve/array.hpp"

#include <fmt/format.h>

#include "graphs/api/device_choice.hpp"
#include "graphs/core/buffer.hpp"

namespace graphsolve {

struct Array::State {
  std::unique_ptr<Executor> executor;
  std::int64_t size;
  Buffer<double> own;
  std::unique_ptr<SharedMemory> shared;
  bool is_imported = false;

  State(const Device& device, std::int64_t count) : executor(choose_device(device).executor), size(count) {
    if (size < 1 || size > std::numeric_limits<Count>::max() / Count{sizeof(double)}) {
      throw InputError(fmt::format("an array cannot have {} values", size));
    }
  }
  double* data() const { return shared ? static_cast<double*>(shared->data()) : own.data(); }
  std::size_t bytes() const { return static_cast<std::size_t>(size) * sizeof(double); }
};

Array::Array(std::unique_ptr<State> state) : state_(std::move(state)) {}

Array::Array(const Device& device, std::int64_t size, Memory memory)
    : Array(std::make_unique<State>(device, size)) {
  Executor& executor = *state_->executor;
  if (memory == Memory::shareable) {
    state_->shared = executor.interop().make_shared_memory(state_->bytes());
  } else {
    state_->own =
        Buffer<double>(executor, size, memory == Memory::managed ? MemoryKind::managed : MemoryKind::lent);
  }
  executor.zero(data(), state_->bytes());
}

Array::Array(const Device& device, const std::vector<double>& values, Memory memory)
    : Array(device, std::ssize(values), memory) {
  state_->executor->copy(data(), values.data(), state_->bytes());
}

Array::Array(Array&& other) noexcept = default;
Array& Array::operator=(Array&& other) noexcept = default;
Array::~Array() = default;

Array Array::from_descriptor(const Device& device, int descriptor, std::int64_t size) {
  auto state = std::make_unique<State>(device, size);
  state->shared = state->executor->interop().map_shared_memory(descriptor, state->bytes());
  state->is_imported = true;
  return Array(std::move(state));
}

int Array::export_descriptor() const {
  if (!state().shared || state().is_imported)
    throw InputError("only an array made with Memory::shareable can be exported");
  return state().shared->export_descriptor();
}

double* Array::data() { return state().data(); }
const double* Array::data() const { return state().data(); }
std::int64_t Array::size() const { return state().size; }

void Array::upload(const std::vector<double>& values, StreamHandle stream) {
  if (std::ssize(values) != size())
    throw InputError(fmt::format("{} values cannot fill an array of {}", values.size(), size()));
  state().executor->interop().come_after(stream);
  state().executor->copy(data(), values.data(), state().bytes());
}

std::vector<double> Array::download(StreamHandle stream) const {
  state().executor->interop().come_after(stream);
  return to_host(*state().executor, View<const double>{data(), size()});
}

Array::State& Array::state() const { return live_state(state_, "Array"); }

}  // namespace graphsolve
