#pragma once

#include <memory>

#include "graphs/core/program.hpp"
#include "graphsolve/device.hpp"

namespace graphsolve {

/// Where a caller's pointer leads. For the CPU executor it is always pageable.
enum class Residence { pageable, pinned, managed, device };

/// Memory that two processes can map.
class SharedMemory {
 public:
  SharedMemory() = default;
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  virtual ~SharedMemory() = default;

  virtual void* data() const = 0;
  /// It returns a new descriptor, which the caller closes.
  virtual int export_descriptor() const = 0;
};

/// A number that is larger at every call in this process. It tells which of two events came first.
Count next_tick();

/// It throws the InputError of a call that would wait inside a capture.
[[noreturn]] void refuse_to_wait_in_capture();

/// How an executor deals with its caller's streams and memory. The CPU has no streams, and keeps the defaults.
class Interop {
 public:
  virtual ~Interop() = default;

  /// It throws InputError for memory on another GPU.
  virtual Residence residence_of(const void* /*pointer*/) const { return Residence::pageable; }
  /// Starts moving managed memory, in the stream's order. `to` is `device` or `pageable`.
  virtual void prefetch(const void* /*memory*/, std::size_t /*bytes*/, Residence /*to*/,
                        StreamHandle /*stream*/) {}

  /// Orders the executor's later work after the stream's, and after all that its runners have enqueued. It
  /// throws InputError if the stream is being captured.
  virtual void come_after(StreamHandle /*stream*/) {}
  virtual void wait_for_enqueued() {}

  virtual bool is_capturing(StreamHandle /*stream*/) const { return false; }
  /// Adds a program's nodes to the stream's capture. `record` may allocate, which a capture otherwise forbids.
  virtual void add_to_capture(StreamHandle /*stream*/, GraphCounts& /*counts*/,
                              const std::function<Program()>& /*record*/) {}

  /// When the capture on this stream was made, by `next_tick`.
  virtual Count capture_tick(StreamHandle /*stream*/) const { return next_tick(); }

  /// Starts a program that holds no loop on the caller's stream, outside any graph, and in order with the
  /// runners' enqueued work. It never waits.
  virtual void launch(StreamHandle stream, const Program& program) = 0;

  virtual std::unique_ptr<SharedMemory> make_shared_memory(std::size_t bytes) = 0;
  virtual std::unique_ptr<SharedMemory> map_shared_memory(int descriptor, std::size_t bytes) = 0;
};

}  // namespace graphsolve
