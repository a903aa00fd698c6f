#pragma once

#include "base/maths/elementary.hpp"
#include "fft/line_fft.hpp"

namespace asterism::runtime {
class CudaWorker;
class Team;
}  // namespace asterism::runtime

namespace asterism::project {

using fft::Complex;

/// The transform of a map that is padded to P = 2 box, as [kx][kz + radius][ky + radius] for kx
/// from 0 on. With r in voxels from the origin, which is voxel box / 2:
///
///     V(k) = Σ map(r) / sinc²(|r| / P) exp(-2 pi i k·r / P) for |k| <= radius, and 0 beyond.
///
/// The division undoes the fading that trilinear interpolation causes.
struct MapSpectrum {
  /// The most whose samples can be counted in 32 bits.
  static constexpr int largest_box = 1000;

  int box;
  int radius;
  Complex* values = nullptr;

  [[nodiscard]] ASTERISM_SHARED int padded_box() const { return 2 * box; }
  /// A plane also holds the transform while only some axes are done.
  [[nodiscard]] ASTERISM_SHARED std::size_t side() const {
    return static_cast<std::size_t>(greater(2 * radius + 1, box));
  }
  [[nodiscard]] ASTERISM_SHARED std::size_t plane_size() const { return side() * side(); }
  [[nodiscard]] std::size_t size() const {
    return static_cast<std::size_t>(radius + 1) * plane_size();
  }
};

/// One line of a MapTransform. It is transformed in place, but for those along x.
struct SpectrumLine {
  Complex* values;
  std::size_t stride;
  /// Of the first value, and the greatest square of a frequency that is kept.
  int lowest_frequency;
  int most_squared;
  /// Only along x: the map's row, and its squared distance from the origin.
  float* voxels;
  int squared_distance;

  [[nodiscard]] ASTERISM_SHARED Complex& operator[](int i) const {
    return values[static_cast<std::size_t>(i) * stride];
  }
};

/// The transform of a map [z][y][x] into its spectrum, by lines along x, y and z. Its adjoint takes
/// the axes in the other order, and uses the spectrum up.
struct MapTransform {
  MapSpectrum spectrum;
  bool is_adjoint;
  float* voxels = nullptr;

  [[nodiscard]] ASTERISM_SHARED int axis_of(int pass) const { return is_adjoint ? 2 - pass : pass; }

  [[nodiscard]] ASTERISM_SHARED int count_lines(int axis) const {
    if (axis == 0) return spectrum.box * spectrum.box;
    return (spectrum.radius + 1) * (axis == 1 ? spectrum.box : 2 * spectrum.radius + 1);
  }

  [[nodiscard]] ASTERISM_SHARED SpectrumLine line(int axis, int number) const {
    const int radius = spectrum.radius;
    const int across = axis == 2 ? 2 * radius + 1 : spectrum.box;
    const int outer = number / across;
    const int inner = number % across;
    const std::size_t side = spectrum.side();
    const auto at = [&](int plane, int row, int column) {
      return spectrum.values + static_cast<std::size_t>(plane) * side * side +
             static_cast<std::size_t>(row) * side + static_cast<std::size_t>(column);
    };
    const int squared = radius * radius;
    if (axis == 1) return {at(outer, inner, 0), 1, -radius, squared, nullptr, 0};
    if (axis == 2) {
      const int ky = inner - radius;
      return {at(outer, 0, inner), side, -radius, squared - outer * outer - ky * ky, nullptr, 0};
    }
    const int y = inner - spectrum.box / 2;
    const int z = outer - spectrum.box / 2;
    float* row = voxels + static_cast<std::size_t>(number) * static_cast<std::size_t>(spectrum.box);
    return {at(0, outer, inner), side * side, 0, squared, row, y * y + z * z};
  }

  /// Element i of what the line's FFT takes, and of what it gives.
  [[nodiscard]] ASTERISM_SHARED Complex load(const SpectrumLine& line, int i) const {
    if (is_adjoint) {
      const Complex a = sample(line, i);
      const Complex b = sample(line, i - spectrum.padded_box());
      return {a.re + b.re, a.im + b.im};
    }
    const int place = place_of(i);
    if (place < 0) return {};
    return line.voxels == nullptr ? line[place]
                                  : Complex{line.voxels[place] * unfading(line, place), 0};
  }

  ASTERISM_SHARED void store(const SpectrumLine& line, int i, const Complex& value) const {
    if (!is_adjoint) {
      set_sample(line, i, value);
      set_sample(line, i - spectrum.padded_box(), value);
    } else if (const int place = place_of(i); place >= 0 && line.voxels == nullptr) {
      line[place] = value;
    } else if (place >= 0) {
      line.voxels[place] = value.re * unfading(line, place);
    }
  }

 private:
  /// Negative in the padding.
  [[nodiscard]] ASTERISM_SHARED int place_of(int i) const {
    const int place = i + spectrum.box / 2;
    return place < spectrum.box ? place : place - spectrum.padded_box();
  }

  [[nodiscard]] ASTERISM_SHARED float unfading(const SpectrumLine& line, int place) const {
    const int x = place - spectrum.box / 2;
    const float turns = sqrtf(static_cast<float>(x * x + line.squared_distance)) /
                        static_cast<float>(2 * spectrum.padded_box());
    const float ratio = turns > 0 ? 6.28318531F * turns / sine_of_turns(turns) : 1.0F;
    return ratio * ratio;
  }

  [[nodiscard]] ASTERISM_SHARED static Complex sample(const SpectrumLine& line, int k) {
    const bool is_kept = k >= line.lowest_frequency && k * k <= line.most_squared;
    return is_kept ? line[k - line.lowest_frequency] : Complex{};
  }

  ASTERISM_SHARED void set_sample(const SpectrumLine& line, int k, const Complex& value) const {
    if (k >= line.lowest_frequency && k <= spectrum.radius)
      line[k - line.lowest_frequency] = k * k <= line.most_squared ? value : Complex{};
  }
};

void transform_map(const MapTransform& transform, const runtime::Team& team);
void transform_map(const MapTransform& transform, runtime::CudaWorker& worker);

}  // namespace asterism::project
