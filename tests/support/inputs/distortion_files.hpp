#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

// The files that describe a detector's pixels, written without the product's code.

namespace support {

/// A spline file in Fit2D's columns, for pixels of 50 x 40 µm (rows x columns). It moves the point
/// (row, column) by shift + slope * row down, and by shift + slope * column along.
std::string format_linear_spline(int rows, int columns, double shift, double slope);

/// A data set of doubles. One without values is never written, and too few are repeated.
struct DetectorItem {
  std::vector<std::size_t> sides;
  std::vector<double> values;
};

using DetectorItems = std::map<std::string, DetectorItem>;

/// Adds an entry with one NXdetector to the file, which need not exist.
void save_detector(const std::string& path, const DetectorItems& items,
                   const std::string& entry = "entry_0000");

/// The corners of an even grid as pyFAI tabulates them.
DetectorItem even_corners(std::size_t rows, std::size_t columns, std::array<double, 2> pixel);

}  // namespace support
