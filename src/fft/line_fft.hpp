#pragma once

#include <cstddef>
#include <new>
#include <vector>

#include "base/host_device.hpp"

struct fftwf_plan_s;

namespace asterism::fft {

/// A complex number with the layout of FFTW's and cuFFT's.
struct alignas(8) Complex {
  float re;
  float im;
};

/// Where index i, which may be negative, lies in a periodic line.
ASTERISM_SHARED int wrapped(int i, int length) { return i < 0 ? i + length : i; }

/// An allocator that aligns arrays to a cache line.
template <class T>
struct CacheLineAllocator {
  using value_type = T;
  static constexpr std::align_val_t alignment{64};

  CacheLineAllocator() = default;
  template <class U>
  explicit CacheLineAllocator(const CacheLineAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) {
    return static_cast<T*>(::operator new(count * sizeof(T), alignment));
  }
  void deallocate(T* memory, std::size_t /*count*/) { ::operator delete(memory, alignment); }
  bool operator==(const CacheLineAllocator& /*other*/) const { return true; }
};

template <class T>
using AlignedVector = std::vector<T, CacheLineAllocator<T>>;

inline constexpr int smooth_step = 16;

/// The least multiple of smooth_step, from `least` on, that FFTs are quick at.
int smooth_length(int least);

/// Unnormalised FFTs of `count` lines, out of place, between arrays aligned to a cache line.
/// Plans are made once for the process, and any thread may run them.
class LineFft {
 public:
  enum class Kind { real_forward, forward, inverse };

  /// Lines are pitch(length) elements apart on both sides, real or complex.
  LineFft(Kind kind, int length, int count);

  /// Whole cache lines, and never a power of two, so that columns spread over the cache's sets.
  static constexpr std::size_t pitch(int length) {
    return static_cast<std::size_t>((length + 15) / 16 | 1) * 16;
  }

  void operator()(const float* in, Complex* out) const;
  void operator()(const Complex* in, Complex* out) const;

 private:
  fftwf_plan_s* plan_;
};

}  // namespace asterism::fft
