#pragma once

#include <functional>

#include "fft/line_fft.hpp"
#include "io/images/map.hpp"
#include "runtime/run/engine.hpp"

namespace asterism::fourier {

/// The unpadded Fourier transform of a map, for kx >= 0. It is held as far as x and y, and each
/// plane of one kx is finished when it is needed.
class MapTransform {
 public:
  /// One kx, as [ky][kz] in FFT order with pitch().
  using Plane = fft::AlignedVector<fft::Complex>;

  MapTransform(const runtime::Engine& engine, const io::Map& map);

  [[nodiscard]] std::size_t pitch() const { return pitch_; }

  [[nodiscard]] Plane finish(std::size_t x) const;

  /// Calls `change(kx, plane)` for each, and transforms the result back into `map`. The changes
  /// must keep Friedel's symmetry. This uses the transform up.
  void filter_into(const runtime::Engine& engine, const io::Map& map,
                   const std::function<void(std::size_t, Plane&)>& change) &&;

 private:
  /// As [z][y or ky].
  [[nodiscard]] fft::Complex* stored(std::size_t x) const;
  void transpose(const fft::Complex* in, std::size_t in_pitch, std::size_t width,
                 fft::Complex* out) const;

  std::size_t side_;
  std::size_t columns_;
  std::size_t pitch_;
  HostBuffer values_;
  fft::LineFft along_z_;
};

}  // namespace asterism::fourier
