// Lets an example's kernels run on a GPU when nvcc compiles it, and on the CPU otherwise.
#pragma once

#include <graphsolve/graphs.hpp>

#ifdef __CUDACC__
#define HOST_DEVICE __host__ __device__

template <class Body>
__global__ void run_cells(int nx, int ny, Body body) {
  const auto index = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (index < nx * ny) body(index % nx, index / nx);
}
#else
#define HOST_DEVICE
#endif

inline graphsolve::Device example_device() {
#ifdef __CUDACC__
  if (graphsolve::Device::best().is_gpu()) return graphsolve::Device::gpu();
#endif
  return graphsolve::Device::cpu();
}

/// Calls `body(i, j)` for every cell.
template <class Body>
void for_each_cell([[maybe_unused]] const graphsolve::Device& device,
                   [[maybe_unused]] graphsolve::StreamHandle stream, int nx, int ny, const Body& body) {
#ifdef __CUDACC__
  if (device.kind == graphsolve::DeviceKind::gpu) {
    run_cells<<<(nx * ny + 255) / 256, 256, 0, stream>>>(nx, ny, body);
    return;
  }
#endif
  for (int j = 0; j < ny; ++j) {
    for (int i = 0; i < nx; ++i) body(i, j);
  }
}
