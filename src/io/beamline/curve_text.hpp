#pragma once

#include <span>
#include <string>

namespace asterism::io {

/// An integrated curve and its comments, for a text file.
struct CurveText {
  /// One line.
  std::string title;
  /// Any number of lines.
  std::string notes;
  std::string_view unit;
  std::span<const double> radial;
  std::span<const double> intensities;
  /// May be empty.
  std::span<const double> errors;
};

/// Columns below comments, as in .dat and .xy files.
std::string format_columns(const CurveText& curve);

/// Fit2D's .chi: four lines of header, and no errors.
std::string format_chi(const CurveText& curve);

}  // namespace asterism::io
