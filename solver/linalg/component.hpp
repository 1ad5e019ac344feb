#pragma once

#include <functional>

#include "graphs/core/buffer.hpp"
#include "solver/linalg/verdict.hpp"

namespace graphsolve {

/// A linear map that is built from a matrix's values: an operator or a preconditioner. All have one life cycle.
///
///   plan            may allocate, wait and read back. It fixes the structure, and leaves the component ready
///                   for the present values. Its arguments depend on the kind of component.
///   record_refresh  only records. Whatever depends on the values lives in device memory, so programs that
///                   were recorded before stay valid.
///   record_apply    only records. The result is scaled exactly, so one component can serve inside another.
///   bytes           is static, and says what `plan` will hold.
class Component {
 public:
  explicit Component(Executor& executor) : executor_(executor) {}
  Component(const Component&) = delete;
  Component& operator=(const Component&) = delete;
  virtual ~Component() = default;

  /// Takes in new values. Bad ones go into the verdict, and do no harm that the next refresh does not undo.
  virtual void record_refresh(Recorder& rec, Verdict* verdict) const = 0;
  /// `in` and `out` must not overlap.
  virtual void record_apply(Recorder& rec, View<const double> in, View<double> out) const = 0;

  /// Refreshes at once, and throws InputError for a bad value.
  virtual void refresh();

  Executor& executor() const { return executor_; }

 private:
  Executor& executor_;
};

using RecordWithVerdict = std::function<void(Recorder&, Verdict*)>;

/// Records work on a matrix's values, from a fresh verdict and with the same bits on every executor.
void record_judged(Recorder& rec, Verdict* verdict, const RecordWithVerdict& record);
/// Runs such work, waits, and throws InputError if it refused a value.
void run_judged(Executor& executor, const RecordWithVerdict& record);

inline double vector_bytes(double vectors, Count size) {
  return vectors * sizeof(double) * static_cast<double>(size);
}

}  // namespace graphsolve
