#pragma once

#include <span>
#include <utility>
#include <vector>

#include "graphs/core/executor.hpp"
#include "graphs/core/recorder.hpp"
#include "graphs/core/view.hpp"
#include "graphsolve/errors.hpp"

namespace graphsolve {

/// The copy waits for the executor's earlier work.
template <class T>
std::vector<std::remove_const_t<T>> to_host(Executor& executor, View<T> view) {
  std::vector<std::remove_const_t<T>> values(static_cast<std::size_t>(view.size));
  executor.copy(values.data(), view.data, values.size() * sizeof(T));
  return values;
}

/// This copy of a single value waits too.
template <class T>
T value_to_host(Executor& executor, const T* value) {
  return to_host(executor, View<const T>{value, 1}).front();
}

/// An owned, uninitialised array in an executor's memory. It must not outlive the executor.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(Executor& executor, Count size, MemoryKind kind = MemoryKind::device)
      : executor_(&executor), kind_(kind) {
    if (size < 0 || size > std::numeric_limits<Count>::max() / Count{sizeof(T)}) {
      throw InputError("a buffer cannot have " + std::to_string(size) + " elements");
    }
    view_.size = size;
    view_.data = static_cast<T*>(executor.allocate(bytes(), kind));
  }
  Buffer(Executor& executor, std::span<const T> values) : Buffer(executor, std::ssize(values)) {
    upload(values);
  }
  /// Stands for an array that someone else owns, and that must not be written through this.
  static Buffer borrow(Executor& executor, const T* data, Count size) {
    return {executor, std::shared_ptr<void>(const_cast<T*>(data), [](void* /*not ours*/) {}), size};
  }
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }
  ~Buffer() {
    if (executor_ != nullptr && !shared_memory_) executor_->release(view_.data, bytes(), kind_);
  }

  /// Keeps the memory if the size is right. Otherwise it frees first, so that the peak stays low.
  void ensure_size(Executor& executor, Count size, MemoryKind kind = MemoryKind::device) {
    if (size == view_.size && &executor == executor_ && kind == kind_ && !shared_memory_) return;
    *this = Buffer();
    *this = Buffer(executor, size, kind);
  }

  void upload(std::span<const T> values) {
    if (std::ssize(values) != size()) throw InputError("the values do not have the buffer's size");
    executor_->copy(view_.data, values.data(), bytes());
  }
  std::vector<T> download() const { return size() == 0 ? std::vector<T>() : to_host(*executor_, view_); }

  T* data() const { return view_.data; }
  Count size() const { return view_.size; }
  std::size_t bytes() const { return static_cast<std::size_t>(view_.size) * sizeof(T); }
  View<T> view() const { return view_; }

 private:
  friend class GrowingArrays;
  friend class Scratch;

  Buffer(Executor& executor, std::shared_ptr<void> memory, Count size)
      : executor_(&executor), view_{static_cast<T*>(memory.get()), size}, shared_memory_(std::move(memory)) {}
  const std::shared_ptr<void>& shared_memory() const { return shared_memory_; }

  void swap(Buffer& other) noexcept {
    std::swap(executor_, other.executor_);
    std::swap(view_, other.view_);
    std::swap(kind_, other.kind_);
    std::swap(shared_memory_, other.shared_memory_);
  }

  Executor* executor_ = nullptr;
  View<T> view_;
  MemoryKind kind_ = MemoryKind::device;
  /// It is set if the array is borrowed, part of a Scratch or one of some GrowingArrays. The buffer then leaves
  /// the freeing to it.
  std::shared_ptr<void> shared_memory_;
};

/// Records `record(recorder)` and starts it at once, outside any graph.
template <class Record>
void run_now(Executor& executor, const Record& record) {
  Recorder recorder;
  record(recorder);
  executor.run_once(recorder.finish());
}

template <class K>
void run_now(Executor& executor, const Extent& extent, const K& kernel) {
  run_now(executor, [&](Recorder& recorder) { recorder.run(extent, kernel); });
}

/// Runs reductions of the StoresTotal kind and brings their total to the host.
template <class A>
class HostReduction {
 public:
  explicit HostReduction(Executor& executor) : executor_(&executor), total_(executor, 1) {}

  /// With a network, the total is that of all ranks.
  template <class K>
  A operator()(const Extent& extent, K kernel, Network* network = nullptr,
               const Selection& selection = {}) const {
    kernel.total = total_.data();
    run_now(*executor_, [&](Recorder& rec) { rec.sum_over(network, extent, kernel, selection); });
    return total_.download().front();
  }

 private:
  Executor* executor_;
  Buffer<A> total_;
};

}  // namespace graphsolve
