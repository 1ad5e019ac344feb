#pragma once

#include <type_traits>
#include <utility>

#include "graphs/core/program.hpp"
#include "graphs/cpu/run_on_host.hpp"

namespace graphsolve {

template <class K>
constexpr KernelEntry make_kernel_entry() {
  using Total = detail::AccumulatorOf<K>;
  KernelEntry entry{
      K::name,
      nullptr,
      nullptr,
      NestedKernel<K>,
      {sizeof(SumPart<Total>), sizeof(SumPart<typename detail::WithReproducibleSums<Total>::Type>)}};
  if constexpr (!DeviceOnlyKernel<K>) entry.run_on_host = &run_on_host<K>;
#if GRAPHSOLVE_CUDA
  if constexpr (NestedKernel<K>) {
    entry.launch_on_device = &launch_nested_on_device<K>;
  } else {
    entry.launch_on_device = &launch_on_device<K>;
  }
#endif
  return entry;
}

template <class K>
inline constexpr KernelEntry kernel_entry = make_kernel_entry<K>();

class Network;

/// Collects steps into a Program. Nothing runs while recording.
class Recorder {
 public:
  template <class K>
  void run(const Extent& extent, const K& kernel, const Selection& selection = {}) {
    static_assert(std::is_trivially_copyable_v<K>, "a kernel's arguments are copied byte by byte");
    add_kernel(kernel_entry<K>, std::make_shared<const K>(kernel), extent, selection);
  }

  template <class K>
    requires ScalarKernel<K> || TeamKernel<K>
  void run(const K& kernel) {
    run(Extent{}, kernel);
  }

  /// Repeats `body` while `*running` is set, testing first. Once a kernel clears the flag the body's remaining
  /// kernels are skipped, so unrolling never changes a result. Only a scalar kernel or a reduction's `finish`
  /// may write the flag.
  ///
  /// On the CPU one pass can take seconds, so there a stop request calls `cut_short` between any two steps. It
  /// must clear the flag.
  void loop_while(const Flag* running, const std::function<void()>& body, std::function<void()> cut_short = {});

  /// A loop that seldom runs twice, and so is never unrolled. Unlike `only_if` it may hold any steps, and
  /// launches none of them if the flag is clear.
  void loop_briefly(const Flag* running, const std::function<void()>& body);
  /// This is a brief loop too, but a first pass of kernels alone may be launched before the test, and left to
  /// their guards. So any condition in `body` must be clear whenever `running` is.
  void loop_mostly_once(const Flag* running, const std::function<void()>& body);

  /// The kernels in `body` run only if `*condition` is set. It replaces the guard of an enclosing loop.
  void only_if(const Flag* condition, const std::function<void()>& body);

  /// The copy is not skipped when a loop has stopped.
  template <class T>
  void copy_to_host(T* pinned, const T* source, Count count = 1) {
    add_copy(pinned, source, count * sizeof(T));
  }

  /// Work that a library puts on the stream (null on the CPU). It is not skipped when a loop has stopped, so
  /// repeating it must be harmless.
  void call(std::string name, std::function<void(void* stream)> enqueue);
  /// This is a `call` that takes too long to repeat in vain. The loop around it is not unrolled.
  void costly_call(std::string name, std::function<void(void* stream)> enqueue);

  /// A reduction over the cells of all ranks. With no network it is `run`.
  template <Reduction K>
  void sum_over(Network* network, const Extent& extent, const K& kernel, const Selection& selection = {}) {
    run(extent, kernel, selection);
    if (network == nullptr) return;
    keep_as_part();
    close_sum(*network);
  }

  /// Makes the reduction that was just recorded one more part of the next `sum_over`, whose kernel it must
  /// have.
  void keep_as_part() { open_parts_.push_back(steps_.size() - 1); }

  /// The next `sum_over` travels with the sum or gather after it, and is finished only then. No kernel in
  /// between may depend on its `finish`.
  void let_next_sum_wait() { lets_sum_wait_ = true; }

  /// Every rank records this, even one with no messages. As with `call`, a GPU does not skip it.
  void pass(Network& network, std::string name, Messages messages);

  /// This is a `pass` that gathers in place. Each rank's part begins with `spare_bytes` that a waiting sum may
  /// take.
  void gather(Network& network, std::string name, void* all, std::size_t bytes_each, std::size_t spare_bytes);

  /// The steps of `body` may run at the same time as those that follow, up to `join`. They hold no reduction or
  /// loop, and only one of the two branches may pass messages. Another step must follow `join`.
  void beside(const Network& network, const std::function<void()>& body);
  void join();

  /// Later recordings will differ in their extents, and should still patch the same graph.
  void expect_other_extents() { style_.extent_may_change = true; }

  /// Whether later kernels may start while the one before is finishing. That never changes a result.
  void allow_early_starts(bool allowed) { style_.may_start_early = allowed; }

  /// From here on, the program must give the same bits on every executor.
  void make_reproducible() { style_.reproducible = true; }
  bool is_reproducible() const { return style_.reproducible; }

  Program finish();

 private:
  void add(Step step);
  void add_kernel(const KernelEntry& entry, std::shared_ptr<const void> arguments, const Extent& extent,
                  const Selection& selection);
  void close_sum(Network& network);
  std::size_t waiting_bytes() const;
  std::size_t part_bytes(std::size_t step) const;
  void finish_waiting_sums();
  void gather_with_sums(std::string name, void* all, std::size_t bytes_each);
  void add_copy(void* pinned, const void* source, std::size_t bytes);
  Program record_guarded(const Flag* guard, const std::function<void()>& body);

  Program steps_;
  const Flag* guard_ = nullptr;
  StepStyle style_;
  Branch next_branch_ = Branch::main;
  bool is_forked_ = false;
  /// The steps that make up each sum over ranks that is not yet finished.
  std::vector<std::size_t> open_parts_;
  std::vector<std::vector<std::size_t>> waiting_sums_;
  Network* network_ = nullptr;
  bool lets_sum_wait_ = false;
};

}  // namespace graphsolve
