#pragma once

#include <functional>

#include "base/host_buffer.hpp"
#include "fft/line_fft.hpp"

namespace asterism::fft {

/// Calls the body for each number below the count, on any threads.
using ParallelLoop =
    std::function<void(std::size_t count, const std::function<void(std::size_t)>& body)>;

/// The unpadded Fourier transform of a cube [z][y][x], for kx >= 0. It is held as far as x and y,
/// and each plane of one kx is finished when it is needed.
class VolumeFft {
 public:
  /// One kx, as [ky][kz] in FFT order with pitch().
  using Plane = AlignedVector<Complex>;

  VolumeFft(ParallelLoop loop, std::span<const float> cube, int box);

  [[nodiscard]] std::size_t pitch() const { return pitch_; }

  [[nodiscard]] Plane finish(std::size_t x) const;

  /// Calls `change(kx, plane)` for each, and transforms the result back into `cube`. The changes
  /// must keep Friedel's symmetry. This uses the transform up.
  void filter_into(std::span<float> cube,
                   const std::function<void(std::size_t, Plane&)>& change) &&;

 private:
  /// As [z][y or ky].
  [[nodiscard]] Complex* stored(std::size_t x) const;
  void transpose(const Complex* in, std::size_t in_pitch, std::size_t width, Complex* out) const;

  ParallelLoop loop_;
  std::size_t side_;
  std::size_t columns_;
  std::size_t pitch_;
  HostBuffer values_;
  LineFft along_z_;
};

}  // namespace asterism::fft
