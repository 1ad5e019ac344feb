#include "graphs/cuda/launch.cuh"
#include "graphs/cuda/shared_memory.cuh"
#include "solver/preconditioners/transform/dense_kernels.hpp"
#include "solver/preconditioners/transform/fourier_kernel.hpp"

// The kernels in which a thread block holds a tile of whole lines in shared memory.
namespace graphsolve {
namespace detail {

namespace {

/// What a block of the Fourier kernel holds in shared memory.
enum class Held { nothing, tiles, tiles_and_tables };

/// Three blocks share a multiprocessor.
constexpr int fourier_blocks = 3;

/// Copies of a transform's tables. Even a hit in the cache would wait behind other warps' loads from memory.
template <class T>
struct SharedTables {
  const CellEntry<T>* cells = nullptr;
  const ModePair<T>* pairs = nullptr;
  const Complex<T>* twiddles = nullptr;

  static std::size_t bytes(const FourierTiles<T>& kernel) {
    return kernel.lines.length * sizeof(CellEntry<T>) + kernel.pairs.size * sizeof(ModePair<T>) +
           kernel.fft.length * sizeof(Complex<T>);
  }

  /// Copies a table into `room`, and moves that on.
  template <class Entry>
  __device__ __forceinline__ static const Entry* copied(const Entry* entries, Index count, Complex<T>*& room) {
    auto* copy = reinterpret_cast<Entry*>(room);
#pragma unroll 1
    for (Index n = thread_rank(); n < count; n += thread_count()) copy[n] = entries[n];
    room = reinterpret_cast<Complex<T>*>(copy + count);
    return copy;
  }
};

/// Neighbouring threads have neighbouring columns, and each keeps its own.
template <class T, Held held>
struct BlockColumn {
  using Value = T;
  Complex<T>* tile;
  SharedTables<T> tables;
  int bits;
  Index column = static_cast<Index>(threadIdx.x) & ((1 << bits) - 1);
  Index first_row = static_cast<Index>(threadIdx.x) >> bits;
  Index step = static_cast<Index>(blockDim.x) >> bits;

  __device__ __forceinline__ Complex<T>& operator[](Index row) const {
    const auto place = static_cast<unsigned>(row << bits) + column;
    return tile[held == Held::nothing ? row : place + place / 8];
  }
  template <class Entry>
  __device__ __forceinline__ const Entry* table(const Entry* entries) const {
    if constexpr (held != Held::tiles_and_tables) {
      return entries;
    } else if constexpr (std::is_same_v<Entry, CellEntry<T>>) {
      return tables.cells;
    } else if constexpr (std::is_same_v<Entry, ModePair<T>>) {
      return tables.pairs;
    } else {
      return tables.twiddles;
    }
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

/// The threads with one y share a tile. A block takes turns with the others, to copy its tables only once.
template <class T, Held held>
__global__ void __launch_bounds__(block_threads, fourier_blocks)
    fourier_entry(const __grid_constant__ FourierTiles<T> kernel, Index tile_count, const Flag* guard) {
  const Index width = 1 << kernel.column_bits;
  const Index places = padded_place(kernel.fft.length * width);
  BlockColumn<T, held> column{shared_memory<Complex<T>>() + threadIdx.y * places, {}, kernel.column_bits};
  if constexpr (held == Held::tiles_and_tables) {
    // No kernel writes the tables, so they may be read while the one before is finishing.
    Complex<T>* room = shared_memory<Complex<T>>() + blockDim.y * places;
    column.tables = {SharedTables<T>::copied(kernel.cells, kernel.lines.length, room),
                     SharedTables<T>::copied(kernel.pairs.data, static_cast<Index>(kernel.pairs.size), room),
                     SharedTables<T>::copied(kernel.fft.twiddles, kernel.fft.length - 1, room)};
    __syncthreads();
  }
  wait_for_previous_kernel();
  if (is_skipped(guard)) return;
  auto first = static_cast<Index>(blockIdx.x * blockDim.y);
#pragma unroll 1
  do {
    const Index tile = first + static_cast<Index>(threadIdx.y);
    const typename FourierTiles<T>::template ColumnLines<T> own(kernel, tile, width, column.column);
    if constexpr (held == Held::nothing) {
      column.tile = kernel.spilled + Count{tile * width + column.column} * kernel.lines.length;
      if (kernel.part == FourierTiles<T>::Part::load) {
        kernel.load(column, own);
      } else {
        kernel.store(column, own);
      }
    } else {
      kernel.run(column, own);
    }
    first += static_cast<Index>(gridDim.x * blockDim.y);
  } while (held == Held::tiles_and_tables && first < tile_count);
}

template <class T>
void launch_fourier(const FourierTiles<T>& kernel, const DeviceLaunch& launch) {
  constexpr Index wave = fourier_blocks * hopper_multiprocessors;
  const Index tiles = ceil_div(kernel.lines.count, kernel.tile_lines(1 << kernel.column_bits));
  const Index values = kernel.fft.length << kernel.column_bits;
  const int threads = std::min(+block_threads, ceil_div(values, 4 * warp_threads) * warp_threads);
  const auto start = [&](auto entry, Index blocks, int together, std::size_t bytes) {
    allow_shared(entry, bytes);
    launch_with_shared(entry, kernel.name, blocks, dim3(threads, together), bytes, launch, kernel, tiles,
                       launch.guard);
  };
  if (kernel.spilled != nullptr) {
    start(fourier_entry<T, Held::nothing>, tiles, 1, 0);
    return;
  }
  const int together = std::clamp(tiles / hopper_multiprocessors, 1, block_threads / threads);
  const std::size_t tile_bytes = padded_place(values) * sizeof(Complex<T>);
  const std::size_t all_bytes = together * tile_bytes + SharedTables<T>::bytes(kernel);
  if (all_bytes <= kernel.shared_bytes / fourier_blocks) {
    const Index turns = ceil_div(tiles, together * wave);
    start(fourier_entry<T, Held::tiles_and_tables>, ceil_div(tiles, together * turns), together, all_bytes);
  } else {
    start(fourier_entry<T, Held::tiles>, tiles, 1, tile_bytes);
  }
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
  auto* tile = shared_memory<double>();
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
