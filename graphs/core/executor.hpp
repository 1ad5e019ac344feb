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

/// How far a loop has come: after `steps` passes, `measure` is on its way down to `goal`.
struct Progress {
  Count steps = 0;
  double measure = 0;
  double goal = 0;
};

/// The words through which the host and a running program talk. They live in device memory.
struct RunControl {
  Flag stop = 0;
  /// On several ranks the host sets this instead, and each sum over them makes `stop` of it.
  Flag stop_asked = 0;
  Progress progress;
};

/// Ends work that `Executor::run_unless_stopped` has given up.
struct Abandoned : std::exception {
  const char* what() const noexcept override { return "stopped on request"; }
};

/// Holds one program, ready to run many times. It must not outlive its executor.
class Runner {
 public:
  virtual ~Runner() = default;

  /// Patches the graph if only arguments differ from the last program, and instantiates otherwise.
  /// If this throws, no program is loaded.
  virtual void load(Program program) = 0;
  const Program& program() const { return program_; }

  /// Runs the program and waits for it.
  virtual void run() = 0;

  /// Starts the program on the caller's stream. On a GPU this needs Mode::loop, and does not wait.
  virtual void enqueue(StreamHandle stream) = 0;

  virtual const GraphCounts& counts() const = 0;

 protected:
  Program program_;
  bool loaded_ = false;
};

enum class MemoryKind {
  device,  ///< for the executor's own programs; freeing it does not wait
  pinned,
  managed,
  lent,  ///< device memory that the caller's own work uses; freeing it waits for every stream
};

class Network;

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
  /// Fills memory with zero bytes, after earlier work, and waits.
  virtual void zero(void* memory, std::size_t bytes) = 0;

  virtual Interop& interop() = 0;

  void* allocate(std::size_t bytes, MemoryKind kind);
  void release(void* memory, std::size_t bytes, MemoryKind kind) noexcept;
  /// Hands freed memory that is kept for reuse back to the device. It may wait for the device.
  virtual void trim_memory() noexcept {}
  /// Destroys the graphs and memory that were put aside. If there are any, it waits for every stream.
  virtual void destroy_retired() {}

  /// These three serve memory that grows in place; see GrowingArrays.
  virtual std::unique_ptr<AddressRange> reserve_addresses(std::size_t bytes) = 0;
  void map(AddressRange& range, std::size_t offset, std::size_t bytes);
  void unmap(AddressRange& range, std::size_t offset, std::size_t bytes) noexcept;

  /// Behaves from now on as if the device had only so much memory.
  void limit_memory(std::size_t bytes) { limit_bytes_ = bytes; }
  std::size_t free_bytes() const;
  std::size_t held_bytes() const { return held_bytes_; }
  std::size_t peak_bytes() const { return peak_bytes_; }
  void restart_peak() { peak_bytes_ = held_bytes_; }

  /// While a program runs, `*request` is mirrored into `control()->stop`. A signal handler may set it.
  void watch_stop_request(const std::atomic<bool>* request) { stop_request_ = request; }
  bool stop_requested() const { return stop_request_ != nullptr && stop_request_->load(); }
  virtual RunControl* control() = 0;

  /// Runs work whose results are of no use after a stop request. A request makes its next program throw
  /// Abandoned; on the CPU also the present one, which leaves that program's outputs undefined.
  void run_unless_stopped(const std::function<void()>& work);

  /// The thread that waits for a program calls `heartbeat` again and again. It must be quick.
  void set_heartbeat(std::function<void()> heartbeat) { heartbeat_ = std::move(heartbeat); }
  /// The present value of `control()->progress`. It does not wait for the program.
  virtual Progress progress() = 0;

  /// It returns null unless the executor is one of several ranks'.
  Network* network() const { return network_; }
  /// This must precede the start or capture of a program that passes messages. It throws if another rank has
  /// failed.
  void check_in_for(const Program& program) const;

 protected:
  bool is_watched() const { return stop_request_ != nullptr || heartbeat_; }
  void beat() const {
    if (heartbeat_) heartbeat_();
  }
  /// It returns null outside `run_unless_stopped`.
  const std::atomic<bool>* abandon_request() const { return may_abandon_ ? stop_request_ : nullptr; }
  Flag* stop_word() { return network_ != nullptr ? &control()->stop_asked : &control()->stop; }
  void abandon_if_requested() const {
    if (may_abandon_ && stop_requested()) throw Abandoned();
  }

 private:
  friend class Network;

  virtual std::size_t device_free_bytes() const = 0;
  /// It returns null when memory has run out.
  virtual void* try_allocate(std::size_t bytes, MemoryKind kind) = 0;
  virtual void deallocate(void* memory, MemoryKind kind) noexcept = 0;
  std::size_t bytes_below_limit() const;
  bool may_take(std::size_t bytes, MemoryKind kind) const;
  void hold(std::size_t bytes);

  Network* network_ = nullptr;
  const std::atomic<bool>* stop_request_ = nullptr;
  bool may_abandon_ = false;
  std::function<void()> heartbeat_;
  std::size_t limit_bytes_ = std::numeric_limits<std::size_t>::max();
  std::size_t held_bytes_ = 0;
  std::size_t peak_bytes_ = 0;
};

}  // namespace graphsolve
