#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "asterism/runtime.hpp"
#include "asterism/scan.hpp"
#include "io/frames.hpp"
#include "runtime/span.hpp"

namespace asterism::scan {

/// A scan whose files have been opened and checked.
struct Scan {
  int width = 0;
  int height = 0;
  /// In degrees, one for each view.
  std::vector<double> angles;
  Signal signal = Signal::counts;
  bool sinograms = false;
  /// The views, or the rows if they are sinograms.
  io::FrameSet pages;
  io::FrameSet flats;
  io::FrameSet darks;
  /// In metres, from the options or the file.
  std::optional<double> pixel_size;
  /// Paganin's filter is 1 / (1 + phase_strength * f^2), with f in cycles per pixel. 0 if it is
  /// off.
  double phase_strength = 0;
  std::optional<int> ring_window;
  /// In the order in which checkpoints of format 1 list them.
  std::vector<std::filesystem::path> files;

  [[nodiscard]] int views() const { return static_cast<int>(angles.size()); }
  [[nodiscard]] io::PixelType raw_type() const { return working_type(pages.frames->about.type); }

  /// The rows on either side that the phase filter needs.
  [[nodiscard]] int margin() const;
  [[nodiscard]] Span with_margin(const Span& rows) const;
};

/// `usual_range` is the overall angle of a scan that has no angles. Without it, angles are not
/// wanted, and are all 0.
Scan open_scan(const ScanOptions& options, std::optional<double> usual_range,
               const RunOptions& run);

/// The steps that are applied, for logs and headers.
std::string describe_steps(const Scan& scan, const ScanOptions& options);

}  // namespace asterism::scan
