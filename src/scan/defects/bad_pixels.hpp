#pragma once

#include <span>

#include "scan/scan.hpp"

namespace asterism::scan {

/// The readings of each pixel of some rows in several frames.
struct PixelSamples {
  explicit PixelSamples(std::size_t pixels = 0)
      : sum(pixels), least(pixels, HUGE_VALF), most(pixels, -HUGE_VALF) {}

  void add(std::span<const float> values);

  /// With a positive threshold, they leave out a highest reading that is a zinger.
  [[nodiscard]] std::vector<double> means(double zinger_threshold) const;

  int count = 0;
  std::vector<double> sum;
  std::vector<float> least;
  std::vector<float> most;
};

/// The PixelSamples of a few views.
struct ViewSamples : PixelSamples {
  ViewSamples() = default;
  /// `values` are whole rows, as [view][row][column].
  ViewSamples(const Scan& scan, const std::vector<double>& dark, std::span<const float> values);

  /// For each pixel: in how many it had no counts, while those beside it had many.
  std::vector<std::uint8_t> dropouts;
};

/// Sets the open beam of dead and stuck pixels to NaN. Each row is judged by itself, and either
/// kind of samples may be empty.
void mark_bad_pixels(int width, const PixelSamples& flats, const ViewSamples& views,
                     const std::vector<double>& dark, std::vector<float>& beam);

}  // namespace asterism::scan
