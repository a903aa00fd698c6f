#pragma once

#include <filesystem>
#include <vector>

namespace asterism::io {

/// A detector's modulation transfer function.
struct Mtf {
  /// At this many cycles per pixel of the detector. It is linear between the table's rows, and
  /// constant beyond them.
  [[nodiscard]] double at(double frequency) const;

  /// Frequencies and values, by rising frequency.
  std::vector<std::pair<double, double>> rows;
};

/// From a STAR table of rlnResolutionInversePixel and rlnMtfValue.
Mtf read_mtf(const std::filesystem::path& path);

}  // namespace asterism::io
