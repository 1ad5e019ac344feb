#pragma once

#include <atomic>
#include <limits>
#include <memory>
#include <string>

#include "graphs/core/address_range.hpp"
#include "graphs/core/interop.hpp"
#include "graphs/core/program.hpp"

namespace graphsolve {

struct RunOptions {
  Mode mode = Mode::loop;
  /// Passes of an innermost loop between two looks by the host; 0 chooses.
  int check_every = 0;

  bool operator==(const RunOptions&) const = default;
};

/// The words through which the host and a running program talk. They live in device memory.
struct RunControl {
  Flag stop = 0;
  Count progress = 0;
};

/// Holds one program, ready to run many times. It must not outlive its executor.
class Runner {
 public:
  virtual ~Runner() = default;

  /// Patches the graph if only arguments differ from the last program, and instantiates otherwise.
  /// If this throws, no program is loaded.
  virtual void load(Program program) = 0;

  /// Runs the program and waits for it.
  virtual void run() = 0;

  /// Starts the program on the caller's stream. On a GPU this needs Mode::loop, and does not wait.
  virtual void enqueue(StreamHandle stream) = 0;

  virtual const GraphCounts& counts() const = 0;
};

enum class MemoryKind { device, pinned, managed };

/// A place to keep arrays and run programs. Work on one executor is ordered; use it from one thread at a time.
class Executor {
 public:
  Executor() = default;
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  virtual bool is_gpu() const = 0;
  virtual std::string name() const = 0;

  virtual std::unique_ptr<Runner> make_runner(const RunOptions& options) = 0;

  /// Starts a program without building a graph, for set-up work. It may return before the work is done.
  virtual void run_once(const Program& program) = 0;
  virtual void synchronize() = 0;

  /// Copies between any two of host and device memory, after earlier work, and waits.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  /// Waits too.
  virtual void zero(void* memory, std::size_t bytes) = 0;

  virtual Interop& interop() = 0;

  void* allocate(std::size_t bytes, MemoryKind kind);
  void release(void* memory, std::size_t bytes, MemoryKind kind) noexcept;

  /// For memory that grows in place; see GrowingArrays.
  virtual std::unique_ptr<AddressRange> reserve_addresses(std::size_t bytes) = 0;
  void map(AddressRange& range, std::size_t offset, std::size_t bytes);
  void unmap(AddressRange& range, std::size_t offset, std::size_t bytes) noexcept;

  /// Behaves from now on as if the device had only so much memory.
  void limit_memory(std::size_t bytes) { limit_bytes_ = bytes; }
  std::size_t free_bytes() const;
  std::size_t held_bytes() const { return held_bytes_; }
  std::size_t peak_bytes() const { return peak_bytes_; }
  void forget_peak() { peak_bytes_ = held_bytes_; }

  /// While a program runs, `*request` is mirrored into `control()->stop`. A signal handler may set it.
  void watch_stop_request(const std::atomic<bool>* request) { stop_request_ = request; }
  bool stop_requested() const { return stop_request_ != nullptr && stop_request_->load(); }
  virtual RunControl* control() = 0;

  /// The last value of `control()->progress`. Another thread may ask while a program runs.
  virtual Count progress() = 0;

 protected:
  bool watches_stop_request() const { return stop_request_ != nullptr; }

 private:
  virtual std::size_t device_free_bytes() const = 0;
  /// Null when memory has run out.
  virtual void* try_allocate(std::size_t bytes, MemoryKind kind) = 0;
  virtual void deallocate(void* memory, MemoryKind kind) noexcept = 0;
  std::size_t bytes_below_limit() const;
  bool may_take(std::size_t bytes, MemoryKind kind) const;
  void hold(std::size_t bytes);

  const std::atomic<bool>* stop_request_ = nullptr;
  std::size_t limit_bytes_ = std::numeric_limits<std::size_t>::max();
  std::size_t held_bytes_ = 0;
  std::size_t peak_bytes_ = 0;
};

}  // namespace graphsolve
