#include "solver/preconditioners/transform/host_kernels.hpp"

#include "solver/preconditioners/transform/host_pieces.hpp"

// The CPU runs these kernels on packs of lines.
namespace graphsolve {
namespace {

constexpr Index piece_cells = 1 << 14;

template <class T>
GS_FLATTEN void transform_tiles(const FourierTiles<T> kernel, Index begin, Index end, Complex<Pack<T>>* rows) {
  using OwnLines = typename FourierTiles<T>::template ColumnLines<Pack<T>>;
  for (Index tile = begin; tile < end; ++tile)
    kernel.run(PlainColumn<Pack<T>>{rows}, OwnLines(kernel, tile, OwnLines::lanes, 0));
}

template <class T>
void run_shared(const FourierTiles<T>& kernel, const HostLaunch& launch) {
  const Index tile_lines = kernel.tile_lines(lanes_in<T, Pack<T>>);
  const Index tiles_a_piece = std::max(1, piece_cells / tile_lines / kernel.lines.length);
  share_items(ceil_div(kernel.lines.count, tile_lines), tiles_a_piece, launch, [&](Index begin, Index end) {
    std::vector<Complex<Pack<T>>> rows(kernel.fft.length);
    transform_tiles(kernel, begin, end, rows.data());
  });
}

template <class T, class Rings>
GS_FLATTEN void sweep_segments(const SweepSegments<T, Rings> kernel, Index packs, Index begin, Index end) {
  for (Index item = begin; item < end; ++item)
    kernel.template run<Pack<T>>(item % packs * lanes_in<T, Pack<T>>, item / packs);
}

template <class T, class Rings>
void run_shared(const SweepSegments<T, Rings>& kernel, const HostLaunch& launch) {
  constexpr Index lanes = lanes_in<T, Pack<T>>;
  const Index packs = ceil_div(kernel.rings.lines.count, lanes);
  share_items(packs * kernel.shorter.lines.length, piece_cells / (lanes * segment_nodes), launch,
              [&](Index begin, Index end) { sweep_segments(kernel, packs, begin, end); });
}

}  // namespace

#define GS_PACKED_KERNEL(...) \
  GS_HOST_ENTRY(__VA_ARGS__) { run_shared(*static_cast<const __VA_ARGS__*>(arguments), launch); }

GS_PACKED_KERNEL(FourierTiles<double>)
GS_PACKED_KERNEL(FourierTiles<float>)
GS_PACKED_KERNEL(SweepCells<double>)
GS_PACKED_KERNEL(SweepCells<float>)
GS_PACKED_KERNEL(SweepCondensed<double>)
GS_PACKED_KERNEL(SweepCondensed<float>)

}  // namespace graphsolve
