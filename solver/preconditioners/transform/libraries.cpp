#include "solver/preconditioners/transform/libraries.hpp"

#include <cublas_v2.h>
#include <cufft.h>
#include <fmt/format.h>

#include <map>
#include <mutex>

#include "graphs/cuda/cuda_executor.hpp"
#include "graphs/cuda/handle_pool.hpp"
#include "graphs/cuda/shared_library.hpp"

namespace graphsolve {
namespace {

SharedLibrary load(const char* stem, int version) {
  SharedLibrary library(stem, version);
  if (library.is_loaded()) return library;
  throw MachineError(
      fmt::format("the transform of this grid needs {}, which cannot be loaded; install it, or use "
                  "preconditioner multigrid",
                  library.name()));
}

const SharedLibrary& cublas() {
  static const SharedLibrary library = load("cublas", CUBLAS_VER_MAJOR);
  return library;
}

const SharedLibrary& cufft() {
  static const SharedLibrary library = load("cufft", CUFFT_VER_MAJOR);
  return library;
}

int ordinal_of(const Executor& executor) { return dynamic_cast<const CudaExecutor&>(executor).ordinal(); }

/// C++ overloads this name, so its type is spelled out.
using GemmStridedBatchedEx = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                                            const void*, const void*, cudaDataType, int, long long, const void*,
                                            cudaDataType, int, long long, const void*, void*, cudaDataType, int,
                                            long long, int, cublasComputeType_t, cublasGemmAlgo_t);

/// Returns whether products will be emulated. CUDA 13.0 can do that from its second update on.
bool start_emulation([[maybe_unused]] cublasHandle_t handle) {
#if CUBLAS_VERSION >= 130100
  if (cublas().find<void()>("cublasSetFixedPointEmulationMantissaControl") == nullptr) return false;
  // A number takes seven bytes. A count that followed the values would need a workspace for the worst case.
  constexpr int mantissa_bits = 55;
  GS_CALL(cublas(), cublasSetFixedPointEmulationMantissaControl, handle, CUDA_EMULATION_MANTISSA_CONTROL_FIXED);
  GS_CALL(cublas(), cublasSetFixedPointEmulationMaxMantissaBitCount, handle, mantissa_bits);
  // Otherwise cuBLAS emulates only where it expects a gain.
  using SetStrategy = cublasStatus_t(cublasHandle_t, cublasEmulationStrategy_t);
  GS_CALL_AS(SetStrategy, cublas(), cublasSetEmulationStrategy, handle, CUBLAS_EMULATION_STRATEGY_EAGER);
  return true;
#else
  return false;
#endif
}

cublasComputeType_t compute_type(Arithmetic arithmetic) {
  if (arithmetic == Arithmetic::fp32) return CUBLAS_COMPUTE_32F;
  if (arithmetic == Arithmetic::tf32) return CUBLAS_COMPUTE_32F_FAST_TF32;
#if CUBLAS_VERSION >= 130100
  if (arithmetic == Arithmetic::emulated_fp64) return CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT;
#endif
  return CUBLAS_COMPUTE_64F;
}

/// An estimate of the workspace to emulate one product, without its fixed part.
Count emulation_bytes(Index lines, Index length) {
  const Count rows = Count{ceil_div(lines, 1024) + ceil_div(length, 1024)} * 1024;
  return rows * (ceil_div(length, 128) * Count{128} * 7 + 4) * 5 / 4;
}

}  // namespace

Hardware survey_card(const Executor& executor) {
  // Every update asks, and the answers do not change.
  static std::mutex mutex;
  static std::map<int, Hardware> known;
  const std::scoped_lock lock(mutex);
  const auto& gpu = dynamic_cast<const CudaExecutor&>(executor);
  if (const auto found = known.find(gpu.ordinal()); found != known.end()) return found->second;
  const DeviceScope scope(gpu.ordinal());
  int ratio = 0;
  int shared_bytes = 0;
  GS_CUDA(cudaDeviceGetAttribute(&ratio, cudaDevAttrSingleToDoublePrecisionPerfRatio, gpu.ordinal()));
  GS_CUDA(cudaDeviceGetAttribute(&shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, gpu.ordinal()));
  // The kernels that can overlap are those compiled for 9.0 or later, as the tensor instruction needs.
  return known[gpu.ordinal()] = {true, ratio, static_cast<std::size_t>(shared_bytes),
                                 gpu.can_overlap_kernels()};
}

bool can_load_for(AxisRoute route) {
  try {
    if (route == AxisRoute::dense || route == AxisRoute::folded) cublas();
    if (route == AxisRoute::library_fourier) cufft();
    return true;
  } catch (const MachineError&) {
    return false;
  }
}

template <class T>
std::function<void(void*)> plan_library_fft(Executor& executor, Index length, View<Complex<T>> values) {
  constexpr bool is_wide = std::is_same_v<T, double>;
  struct FftPlan {
    int ordinal;
    std::optional<cufftHandle> handle{};
    Buffer<std::byte> workspace{};

    ~FftPlan() {
      if (handle) clean_up_on(ordinal, [&] { GS_CALL(cufft(), cufftDestroy, *handle); });
    }
  };
  const auto plan = std::make_shared<FftPlan>();
  const DeviceScope scope(plan->ordinal = ordinal_of(executor));
  cufftHandle handle = 0;
  GS_CALL(cufft(), cufftCreate, &handle);
  plan->handle = handle;
  std::size_t bytes = 0;
  GS_CALL(cufft(), cufftSetAutoAllocation, handle, 0);
  GS_CALL(cufft(), cufftMakePlan1d, handle, length, is_wide ? CUFFT_Z2Z : CUFFT_C2C,
          static_cast<int>(values.size / length), &bytes);
  plan->workspace = Buffer<std::byte>(executor, static_cast<Count>(std::max<std::size_t>(bytes, 256)));
  GS_CALL(cufft(), cufftSetWorkArea, handle, plan->workspace.data());
  return [plan, handle, values](void* stream) {
    GS_CALL(cufft(), cufftSetStream, handle, static_cast<cudaStream_t>(stream));
    auto* data = reinterpret_cast<std::conditional_t<is_wide, cufftDoubleComplex, cufftComplex>*>(values.data);
    if constexpr (is_wide) {
      GS_CALL(cufft(), cufftExecZ2Z, handle, data, data, CUFFT_FORWARD);
    } else {
      GS_CALL(cufft(), cufftExecC2C, handle, data, data, CUFFT_FORWARD);
    }
  };
}

template std::function<void(void*)> plan_library_fft(Executor&, Index, View<Complex<double>>);
template std::function<void(void*)> plan_library_fft(Executor&, Index, View<Complex<float>>);

LibraryProducts::LibraryProducts(Executor& executor, Arithmetic arithmetic, const Lines& lines)
    : arithmetic_(arithmetic), lines_a_call_(lines.count) {
  const DeviceScope scope(ordinal_of(executor));
  // Emulation leaves its settings in the handle.
  handle_ = borrow_handle(arithmetic == Arithmetic::emulated_fp64 ? "cuBLAS, emulating" : "cuBLAS", [] {
    cublasHandle_t made = nullptr;
    GS_CALL(cublas(), cublasCreate_v2, &made);
    return made;
  });
  auto* handle = static_cast<cublasHandle_t>(handle_.get());
  // Without a workspace of ours, cuBLAS would allocate inside the graph, which a loop does not allow.
  Count bytes = Count{1} << 20;
  // Emulation pads every product to 1024 rows, which short lines would not repay.
  constexpr Index shortest_emulated = 128;
  if (arithmetic_ == Arithmetic::emulated_fp64 &&
      (lines.length < shortest_emulated || !start_emulation(handle)))
    arithmetic_ = Arithmetic::fp64;
  if (arithmetic_ == Arithmetic::emulated_fp64) {
    constexpr Count fixed_part = Count{128} << 20;
    const Index together = lines.stride == 1 ? std::min(lines.count, 8192) : lines.stride;
    const Count each = emulation_bytes(together, lines.length);
    const Count batch = lines.stride == 1 ? 1 : std::clamp<Count>(fixed_part / each, 1, lines.count / together);
    lines_a_call_ = static_cast<Index>(batch * together);
    bytes = fixed_part + batch * each;
  }
  workspace_ = Buffer<std::byte>(executor, bytes);
}

template <class T>
void LibraryProducts::enqueue(void* stream, const LineProduct<T>& product) const {
  auto* handle = static_cast<cublasHandle_t>(handle_.get());
  GS_CALL(cublas(), cublasSetStream_v2, handle, static_cast<cudaStream_t>(stream));
  GS_CALL(cublas(), cublasSetWorkspace_v2, handle, workspace_.data(), workspace_.bytes());
  struct Operand {
    const T* data;
    Index pitch;
    Count step;
  };
  const auto multiply = [&](Index rows, Index columns, Index batch, const Operand& left, cublasOperation_t turn,
                            const Operand& right, T* to, const Operand& like) {
    constexpr cudaDataType type = std::is_same_v<T, double> ? CUDA_R_64F : CUDA_R_32F;
    const T one = 1;
    const T zero = 0;
    GS_CALL_AS(GemmStridedBatchedEx, cublas(), cublasGemmStridedBatchedEx, handle, CUBLAS_OP_N, turn, rows,
               columns, product.size, &one, left.data, type, left.pitch, left.step, right.data, type,
               right.pitch, right.step, &zero, to, type, like.pitch, like.step, batch,
               compute_type(arithmetic_), CUBLAS_GEMM_DEFAULT);
  };
  const Lines& lines = product.lines;
  const Operand matrix{product.matrix, product.size, 0};
  for (Index line = 0, count = 0; line < lines.count; line += count) {
    count = std::min(lines_a_call_, lines.count - line);
    const Index start = lines.start(line) + product.first * lines.stride;
    if (lines.stride == 1) {
      const Operand values{product.from + start, lines.length, 0};
      multiply(product.size, count, 1, matrix, CUBLAS_OP_N, values, product.to + start, values);
    } else {
      const Operand values{product.from + start, lines.stride, Count{lines.stride} * lines.length};
      multiply(lines.stride, product.size, count / lines.stride, values, CUBLAS_OP_T, matrix,
               product.to + start, values);
    }
  }
}

template void LibraryProducts::enqueue(void*, const LineProduct<double>&) const;
template void LibraryProducts::enqueue(void*, const LineProduct<float>&) const;

}  // namespace graphsolve
