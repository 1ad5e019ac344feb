#pragma once

#include "graphs/core/buffer.hpp"
#include "solver/preconditioners/transform/dense_kernels.hpp"
#include "solver/preconditioners/transform/routes.hpp"
#include "solver/preconditioners/transform/small_dft.hpp"

// cuBLAS and cuFFT, which are loaded when first needed. The executor must be a GPU's. All calls but emulated
// products may be captured.
namespace graphsolve {

Hardware survey_card(const Executor& executor);
/// Whether the library that this route needs, if any, is there. Asking loads it.
bool can_load_for(AxisRoute route);

/// Returns what transforms each run of `length` values forward, in place. The function owns the plan.
template <class T>
std::function<void(void* stream)> plan_library_fft(Executor& executor, Index length, View<Complex<T>> values);

class LibraryProducts {
 public:
  /// The workspace is made for products along these lines.
  LibraryProducts(Executor& executor, Arithmetic arithmetic, const Lines& lines);

  template <class T>
  void enqueue(void* stream, const LineProduct<T>& product) const;

 private:
  std::shared_ptr<void> handle_;
  Arithmetic arithmetic_;
  /// Emulation needs room for each line that one call takes.
  Index lines_a_call_;
  Buffer<std::byte> workspace_;
};

}  // namespace graphsolve
