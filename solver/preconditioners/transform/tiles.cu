#include "graphs/cuda/launch.cuh"
#include "solver/preconditioners/transform/dense_kernels.hpp"
#include "solver/preconditioners/transform/fourier_kernel.hpp"

// The kernels in which a thread block holds a tile of whole lines in shared memory.
namespace graphsolve {
namespace detail {

extern __shared__ double2 shared_storage[];  // NOLINT(modernize-avoid-c-arrays): the launch gives its size.

namespace {

template <class T>
__device__ __forceinline__ T* shared_tile() {
  return reinterpret_cast<T*>(shared_storage);
}

/// A kernel must ask to have more than 48 kB. Asking for the card's limit lets several threads do so at once.
template <class Entry>
void allow_shared(Entry entry, std::size_t bytes) {
  if (bytes <= std::size_t{48} << 10U) return;
  int most = 0;
  GS_CUDA(cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, current_gpu()));
  GS_CUDA(cudaFuncSetAttribute(entry, cudaFuncAttributeMaxDynamicSharedMemorySize, most));
}

/// Neighbouring threads have neighbouring columns, and each keeps its own.
template <class T, bool Spilled>
struct BlockColumn {
  using Value = T;
  Complex<T>* tile;
  int bits;
  Index column = static_cast<Index>(threadIdx.x) & ((1 << bits) - 1);
  Index first_row = static_cast<Index>(threadIdx.x) >> bits;
  Index step = static_cast<Index>(blockDim.x) >> bits;

  __device__ __forceinline__ Complex<T>& operator[](Index row) const {
    const auto place = static_cast<unsigned>(row << bits) + column;
    return tile[Spilled ? row : place + place / 8];
  }
  template <class Work>
  __device__ __forceinline__ void each(Index count, const Work& work) const {
#pragma unroll 1
    for (Index n = first_row; n < count; n += step) work(n);
    __syncthreads();
  }
  template <int Batch, class Read, class Write>
  __device__ __forceinline__ void stream(Index count, const Read& read, const Write& write) const {
#pragma unroll 1
    for (Index first = first_row; first < count; first += Batch * step) {
      std::array<decltype(read(0)), Batch> values{};
#pragma unroll
      for (int n = 0; n < Batch; ++n) {
        if (first + n * step < count) values[n] = read(first + n * step);
      }
#pragma unroll
      for (int n = 0; n < Batch; ++n) {
        if (first + n * step < count) write(first + n * step, values[n]);
      }
    }
    __syncthreads();
  }
};

template <class T, bool Spilled>
__global__ void __launch_bounds__(block_threads, 3)
    fourier_entry(const __grid_constant__ FourierTiles<T> kernel, const Flag* guard) {
  BlockColumn<T, Spilled> column{shared_tile<Complex<T>>(), kernel.column_bits};
  const auto tile = static_cast<Index>(blockIdx.x);
  const Index width = 1 << kernel.column_bits;
  wait_for_previous_kernel();
  if (is_skipped(guard)) return;
  const typename FourierTiles<T>::template ColumnLines<T> own(kernel, tile, width, column.column);
  if constexpr (Spilled) {
    column.tile = kernel.spilled + Count{tile * width + column.column} * kernel.lines.length;
    if (kernel.part == FourierTiles<T>::Part::load) {
      kernel.load(column, own);
    } else {
      kernel.store(column, own);
    }
  } else {
    kernel.run(column, own);
  }
}

template <class T>
void launch_fourier(const FourierTiles<T>& kernel, const DeviceLaunch& launch) {
  const bool is_spilled = kernel.spilled != nullptr;
  const auto entry = is_spilled ? fourier_entry<T, true> : fourier_entry<T, false>;
  const Index values = kernel.fft.length << kernel.column_bits;
  const std::size_t bytes = is_spilled ? 0 : padded_place(values) * sizeof(Complex<T>);
  const int threads = std::min(+block_threads, ceil_div(values, 4 * warp_threads) * warp_threads);
  allow_shared(entry, bytes);
  launch_with_shared(entry, kernel.name,
                     ceil_div(kernel.lines.count, kernel.tile_lines(1 << kernel.column_bits)), threads, bytes,
                     launch, kernel, launch.guard);
}

/// The rows of a tile are this far apart, so that the lanes of a warp read different banks.
constexpr Index tensor_pitch = TensorTiles::tile_lines + 4;
/// One instruction takes so many lines.
constexpr Index tensor_lines = 8;
constexpr int tensor_groups = TensorTiles::tile_lines / tensor_lines;

/// sums += rows × column, for 16 × 4 and 4 × 8 entries spread over a warp.
__device__ __forceinline__ void multiply_add([[maybe_unused]] std::array<double, 4>& sums,
                                             [[maybe_unused]] double2 rows, [[maybe_unused]] double column) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(rows.x), "d"(rows.y), "d"(column));
#endif
}

__device__ __forceinline__ void load_tensor_tile(const TensorTiles& kernel, Index first_line, double* tile) {
  const Index lane = static_cast<Index>(threadIdx.x) % warp_threads;
  const Index first_row = static_cast<Index>(threadIdx.x) / warp_threads * TensorTiles::warp_rows + lane / 8;
  // A lane ends with two neighbouring columns. They hold lines four apart, so that its stores fill sectors.
  const Index column = lane % 4 * 2 + lane % 8 / 4;
  std::array<std::array<double, 4>, tensor_groups> values;
#pragma unroll
  for (int group = 0; group < tensor_groups; ++group) {
    const Index start = kernel.lines.start(first_line + group * tensor_lines + lane % 8);
#pragma unroll
    for (int n = 0; n < 4; ++n) {
      const Index row = first_row + 4 * n;
      values[group][n] = row < kernel.lines.length ? kernel.ports.in[start + row * kernel.lines.stride] : 0;
    }
  }
#pragma unroll
  for (int group = 0; group < tensor_groups; ++group) {
#pragma unroll
    for (int n = 0; n < 4; ++n)
      tile[(first_row + 4 * n) * tensor_pitch + group * tensor_lines + column] = values[group][n];
  }
}

using TensorSums = std::array<std::array<double, 4>, tensor_groups>;

__device__ __forceinline__ void store_tensor_tile(const TensorTiles& kernel, Index first_line,
                                                  const TensorSums& sums) {
  const Lines& lines = kernel.lines;
  const Index lane = static_cast<Index>(threadIdx.x) % warp_threads;
  const Index warp = static_cast<Index>(threadIdx.x) / warp_threads;
#pragma unroll
  for (int group = 0; group < tensor_groups; ++group) {
    std::array<Index, 4> places;
    std::array<double, 4> olds;
#pragma unroll
    for (int n = 0; n < 4; ++n) {
      const Index line = first_line + group * tensor_lines + lane % 4 + n % 2 * 4;
      const Index row = warp * TensorTiles::warp_rows + lane / 4 + n / 2 * 8;
      places[n] = line < lines.count && row < lines.length ? lines.start(line) + row * lines.stride : -1;
      olds[n] = places[n] >= 0 ? kernel.ports.out.before(places[n]) : 0;
    }
#pragma unroll
    for (int n = 0; n < 4; ++n) {
      if (places[n] >= 0) kernel.ports.out.store(places[n], sums[group][n], olds[n]);
    }
  }
}

__global__ void __launch_bounds__(TensorTiles::most_cells / TensorTiles::warp_rows * warp_threads, 1)
    tensor_entry(const __grid_constant__ TensorTiles kernel, const Flag* guard) {
  auto* tile = shared_tile<double>();
  const Index lane = static_cast<Index>(threadIdx.x) % warp_threads;
  const Index warp = static_cast<Index>(threadIdx.x) / warp_threads;
  const Index first_line = static_cast<Index>(blockIdx.x) * TensorTiles::tile_lines;
  const Index steps = TensorTiles::padded(kernel.lines.length) / TensorTiles::depth;
  wait_for_previous_kernel();
  if (is_skipped(guard)) return;

  // The matrix comes from the cache four steps ahead of its use.
  const auto rows = [&](Index step) {
    return reinterpret_cast<const double2*>(kernel.matrix)[(warp * steps + step) * warp_threads + lane];
  };
  std::array<double2, 4> ahead;
#pragma unroll
  for (int n = 0; n < 4; ++n) ahead[n] = rows(n);
  load_tensor_tile(kernel, first_line, tile);
  __syncthreads();

  TensorSums sums{};
  const Index own = lane % 4 * tensor_pitch + lane / 4;
#pragma unroll 1
  for (Index step = 0; step < steps; step += 4) {
#pragma unroll
    for (int n = 0; n < 4; ++n) {
      const double2 now = ahead[n];
      if (step + 4 < steps) ahead[n] = rows(step + 4 + n);
#pragma unroll
      for (int group = 0; group < tensor_groups; ++group)
        multiply_add(sums[group], now,
                     tile[own + (step + n) * TensorTiles::depth * tensor_pitch + group * tensor_lines]);
    }
  }

  store_tensor_tile(kernel, first_line, sums);
}

void launch_tensor_tiles(const TensorTiles& kernel, const DeviceLaunch& launch) {
  const Index rows = TensorTiles::padded(kernel.lines.length);
  const std::size_t bytes = sizeof(double) * rows * tensor_pitch;
  allow_shared(tensor_entry, bytes);
  launch_with_shared(tensor_entry, TensorTiles::name, ceil_div(kernel.lines.count, TensorTiles::tile_lines),
                     rows / TensorTiles::warp_rows * warp_threads, bytes, launch, kernel, launch.guard);
}

}  // namespace
}  // namespace detail

GS_TUNED_KERNEL(launch_fourier, FourierTiles<double>)
GS_TUNED_KERNEL(launch_fourier, FourierTiles<float>)
GS_TUNED_KERNEL(launch_tensor_tiles, TensorTiles)

}  // namespace graphsolve
