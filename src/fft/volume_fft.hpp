#pragma once

#include <algorithm>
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
  /// One kx, as [ky][kz] in FFT order.
  using Plane = AlignedVector<Complex>;

  /// Where the samples lie in a Plane.
  struct Grid {
    /// Calls `body` with the index of each sample of the plane `x`, and its squared radius.
    template <class Body>
    void for_each_sample(std::size_t x, const Body& body) const {
      const auto squared = [&](std::size_t k) {
        return std::min(k, side - k) * std::min(k, side - k);
      };
      for (std::size_t y = 0; y < side; ++y) {
        const std::size_t of_row = x * x + squared(y);
        for (std::size_t z = 0; z < side; ++z) body(y * pitch + z, of_row + squared(z));
      }
    }

    /// The index of (-ky, -kz).
    [[nodiscard]] std::size_t opposite(std::size_t i) const {
      return (side - i / pitch) % side * pitch + (side - i % pitch) % side;
    }

    std::size_t side;
    std::size_t pitch;
  };

  /// Of the cube times the mask, if there is one.
  VolumeFft(ParallelLoop loop, std::span<const float> cube, int box,
            std::span<const float> mask = {});

  [[nodiscard]] Grid grid() const { return {side_, pitch_}; }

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
