#pragma once

#include <cstdint>

// Functions for host and device: inlined, or called if they are large and used in many places.
#ifdef __CUDACC__
#define GS_HD __host__ __device__ __forceinline__
#define GS_HD_CALLED inline __host__ __device__ __noinline__
#else
#define GS_HD inline
#define GS_HD_CALLED [[gnu::noinline]] inline
#endif

// Small arrays stay in registers only if every loop over them is unrolled.
#if defined(__CUDA_ARCH__)
#define GS_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define GS_UNROLL
#else
#define GS_UNROLL _Pragma("GCC unroll 8")
#endif

// nvcc would otherwise unroll the loops on rare paths into most of a kernel's code.
#ifdef __CUDA_ARCH__
#define GS_ROLLED _Pragma("unroll 1")
#else
#define GS_ROLLED
#endif

// How many turns of a short loop to take together. A GPU thread waits for each load that it has not issued
// ahead, and a CPU looks ahead by itself.
#ifdef __CUDA_ARCH__
#define GS_IN_FLIGHT(turns) (turns)
#else
#define GS_IN_FLIGHT(turns) 1
#endif

namespace graphsolve {

/// Counts and offsets on the host.
using Count = std::int64_t;

/// Positions inside a kernel. The Recorder checks that a kernel's extent fits.
using Index = std::int32_t;

/// A condition in device memory; nonzero is true.
using Flag = std::int32_t;

}  // namespace graphsolve
