#pragma once

#include "base/host_device.hpp"
#include "fft/line_fft.hpp"

// A forward FFT of any length within a kernel, by Stockham's method. Unlike a call of cuFFT, it
// lets the steps before and after it keep their lines in shared memory.
namespace asterism::fourier {

using fft::Complex;

__device__ inline Complex times(const Complex& a, const Complex& b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/// In place, for a `count` of 1, 2, 4 or 8.
template <int count>
__device__ void transform_in_registers(Complex (&values)[count]) {
  if constexpr (count > 1) {
    Complex even[count / 2];
    Complex odd[count / 2];
#pragma unroll
    for (int i = 0; i < count / 2; ++i) {
      even[i] = values[2 * i];
      odd[i] = values[2 * i + 1];
    }
    transform_in_registers(even);
    transform_in_registers(odd);
#pragma unroll
    for (int i = 0; i < count / 2; ++i) {
      constexpr float root_half = 0.70710678F;
      const int eighths = i * 8 / count;
      Complex term = odd[i];
      if (eighths % 2 == 1)
        term = {root_half * (term.re + term.im), root_half * (term.im - term.re)};
      if (eighths >= 2) term = {term.im, -term.re};
      values[i] = {even[i].re + term.re, even[i].im + term.im};
      values[i + count / 2] = {even[i].re - term.re, even[i].im - term.im};
    }
  }
}

/// The threads of a block with the same y transform one line, and all of the block call together.
class BlockFft {
 public:
  /// `roots` will hold exp(-2 pi i k / length) for each k below the length.
  BlockFft(int length, const Complex* roots) : length_(length), roots_(roots) {
    // Powers of two come first, so that their passes need no division.
    for (const int radix : {8, 4, 2}) {
      for (; length % radix == 0; length /= radix) radices_[passes_++] = radix;
    }
    for (int prime = 3; length > 1; prime += 2) {
      for (; length % prime == 0; length /= prime) radices_[passes_++] = prime;
    }
  }

  /// Where a line keeps its element i. The gaps spread the first passes' stores over the banks.
  ASTERISM_SHARED static int slot(int i) { return i + (i >> 4); }

  /// The elements that a line needs, with its room to work in.
  [[nodiscard]] ASTERISM_SHARED int line_size() const { return 2 * slot(length_) + 1; }

  /// Returns where the result starts within the line.
  __device__ int operator()(Complex* line) const {
    int from = 0;
    int done = 1;
    for (int pass = 0; pass < passes_; ++pass) {
      const int radix = radices_[pass];
      const int to = slot(length_) - from;
      __syncthreads();
      if (radix == 8) {
        even_pass<8>(line + from, line + to, done);
      } else if (radix == 4) {
        even_pass<4>(line + from, line + to, done);
      } else if (radix == 2) {
        even_pass<2>(line + from, line + to, done);
      } else {
        prime_pass(line + from, line + to, done, radix);
      }
      done *= radix;
      from = to;
    }
    __syncthreads();
    return from;
  }

 private:
  __device__ Complex root(int k) const {
    const float2 value = __ldg(reinterpret_cast<const float2*>(roots_) + k);
    return {value.x, value.y};
  }

  /// Each pass joins `radix` transforms of length `done` into one.
  template <int radix>
  __device__ void even_pass(const Complex* in, Complex* out, int done) const {
    const int stride = length_ / radix;
    const int root_step = stride >> (__ffs(done) - 1);
    for (auto j = static_cast<int>(threadIdx.x); j < stride; j += static_cast<int>(blockDim.x)) {
      const int k = j & (done - 1);
      Complex values[radix];
#pragma unroll
      for (int r = 0; r < radix; ++r) values[r] = in[slot(j + r * stride)];
      if (done > 1) {
        Complex factors[radix];
#pragma unroll
        for (int r = 1; r < radix; ++r) {
          const int higher_bits = r & (r - 1);
          factors[r] = higher_bits == 0 ? root(r * k * root_step)
                                        : times(factors[higher_bits], factors[r - higher_bits]);
          values[r] = times(values[r], factors[r]);
        }
      }
      transform_in_registers(values);
#pragma unroll
      for (int r = 0; r < radix; ++r) out[slot((j - k) * radix + k + r * done)] = values[r];
    }
  }

  __device__ void prime_pass(const Complex* in, Complex* out, int done, int radix) const {
    const int stride = length_ / radix;
    const int joined = done * radix;
    const int root_step = length_ / joined;
    for (auto i = static_cast<int>(threadIdx.x); i < length_; i += static_cast<int>(blockDim.x)) {
      const int step = i % joined * root_step;
      int from = i / joined * done + i % done;
      Complex sum = in[slot(from)];
      for (int r = 1, k = step; r < radix; ++r, k += k + step < length_ ? step : step - length_) {
        from += stride;
        const Complex term = times(in[slot(from)], root(k));
        sum = {sum.re + term.re, sum.im + term.im};
      }
      out[slot(i)] = sum;
    }
  }

  int length_;
  const Complex* roots_;
  int passes_ = 0;
  int radices_[20]{};
};

}  // namespace asterism::fourier
