#pragma once

// Marks mathematics that CPU and CUDA kernels share. Inlining is forced so that each SIMD target
// compiles its own copy and can vectorise the loop around it.
#ifdef __CUDACC__
#define ASTERISM_SHARED __host__ __device__ __forceinline__
#else
#define ASTERISM_SHARED inline __attribute__((always_inline))
#endif

namespace asterism {

// By value, unlike std::min and std::max, which device code cannot call.
template <class T>
ASTERISM_SHARED T lesser(T a, T b) {
  return a < b ? a : b;
}

template <class T>
ASTERISM_SHARED T greater(T a, T b) {
  return a > b ? a : b;
}

template <class T>
ASTERISM_SHARED constexpr T divide_up(T count, T step) {
  return (count + step - 1) / step;
}

}  // namespace asterism
