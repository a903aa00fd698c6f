#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "asterism/input.hpp"
#include "asterism/runtime.hpp"
#include "asterism/scan.hpp"
#include "codelets/scan/normalise.hpp"
#include "io/stacks/frames.hpp"
#include "pipeline/array_frames.hpp"
#include "scan/roll.hpp"

namespace asterism::runtime {
class Run;
}
namespace asterism::scan {

/// The geometry of a scan's beam.
enum class Beam {
  /// Opposite views are mirror images of each other.
  parallel,
  /// In these two, only the mean of a whole turn is its own mirror image.
  tilted,
  fan,
  /// Each view has its own geometry, and no angle.
  vectors
};

/// An operation's account of how a scan was taken. Places are on the frames, in their pixels.
struct Acquisition {
  Beam beam = Beam::parallel;
  /// The caller chose a parallel beam, whatever the file states.
  bool insists_on_parallel = false;
  std::optional<double> centre_x;
  std::optional<double> centre_y;
  /// The option that holds `centre_x`, for messages.
  std::string_view centre_option = "`centre_x`";
  /// What leads the names of the beam's options, and the advice for a scan that turned the other
  /// way.
  std::string_view beam_prefix = "beam.";
  std::string_view reversal = "give `beam.reverses_rotation`";
  /// Where the frames' first pixel lies on the detector, for messages.
  std::array<int, 2> offset{};
  double roll = 0;
  /// The frames are turned by half a turn beside the roll.
  bool is_upside_down = false;
  bool find_roll = false;
  /// A roll that the search for the centre comes upon is used, and not only warned of.
  bool corrects_roll = false;
  bool half_acquisition = false;
  bool detects_half_acquisition = true;
  /// It is added to every angle, and then they are negated if they are reversed.
  double angle_offset = 0;
  bool is_reversed = false;
  /// What a scanner's file says. It serves if the views do not show the centre.
  std::optional<double> stated_centre{};
  /// From a fan's source to the detector, in pixels. With it, a short scan shows its centre.
  std::optional<double> source_distance{};
  /// For such a fan: its axis is at right angles to the beam, and how far its source lies beside
  /// the axis, over its distance.
  bool is_upright = true;
  double source_slant = 0;
  /// The detector's middle serves for a short fan whose views put the axis near it.
  bool may_take_middle = false;
  /// Of a fan.
  double magnification = 1;
  /// Set if the views are yet to arrive.
  std::optional<pipeline::StreamShape> stream{};
};

/// The rows that each step needs, for some rows of the result.
struct RowNeeds {
  /// Of the views, before the roll is undone.
  Span rolled;
  /// With the phase filter's margin.
  Span filtered;
  /// Of the frames.
  Span read;
};

/// A scan whose files have been opened and checked. Its frames are the images as they are read,
/// which undoes flips and right angles of roll. Its views are what pre-processing makes of them.
struct Scan {
  /// Of the views.
  int width = 0;
  int height = 0;
  /// In degrees, one for each view.
  std::vector<double> angles;
  Signal signal = Signal::counts;
  bool sinograms = false;
  /// All the stored views, or the rows if they are sinograms.
  io::FrameSet pages;
  /// The series that were taken at different times. There are none if air stands for them.
  std::vector<io::FrameSet> flats;
  io::FrameSet darks;
  /// In metres, from the options or the file. A fan's is that at the detector.
  std::optional<double> pixel_size;
  /// Paganin's filter is 1 / (1 + phase_strength * f^2), with f in cycles per pixel of a view. 0 if
  /// it is off.
  double phase_strength = 0;
  std::optional<int> ring_window;
  /// In the order in which checkpoints of format 1 list them.
  std::vector<std::filesystem::path> files;

  /// For each view, its number among the stored ones.
  std::vector<int> view_numbers;
  /// For each stored view; see Normalisation. Empty if all flats are averaged.
  std::vector<float> flat_places;
  /// As Normalisation takes them.
  float zinger_threshold = 0;
  AirColumns air{};
  int bin = 1;
  /// Of the detector about the beam, which are undone on reading.
  int right_angles = 0;
  /// The degrees of the acquisition's roll that are among them.
  double undone_roll = 0;
  /// The largest sine of what is left of the roll.
  double most_roll = 0;
  /// What the file says.
  bool is_half_field = false;
  bool is_flipped = false;
  /// The views are yet to arrive, so nothing can be learned from them.
  bool is_awaited = false;
  /// Bands of the frames' rows that are interpolated as they are read.
  std::vector<Span> dead_rows;

  [[nodiscard]] int views() const { return static_cast<int>(angles.size()); }
  [[nodiscard]] int stored_views() const {
    return sinograms ? pages.frames->about.height : pages.size();
  }
  [[nodiscard]] int frame_width() const { return pages.frames->about.width; }
  [[nodiscard]] int frame_height() const {
    return sinograms ? pages.size() : pages.frames->about.height;
  }
  /// Up to so many rows of the frames.
  [[nodiscard]] Span middle_rows(int most) const {
    return {std::max(frame_height() - most, 0) / 2, std::min(frame_height(), most)};
  }
  [[nodiscard]] io::PixelType raw_type() const { return working_type(pages.frames->about.type); }
  [[nodiscard]] int flat_series() const {
    return flat_places.empty() ? 1 : static_cast<int>(flats.size());
  }

  /// All the stored views as an array, if they are one.
  [[nodiscard]] std::optional<io::StridedImages> views_in_memory() const;

  /// The columns and rows of the images as the options count them, before the right angles.
  [[nodiscard]] Place detector_size() const;
  /// Where a place on those images lies on the frames, and the reverse.
  [[nodiscard]] Place on_frames(Place place) const;
  [[nodiscard]] Place on_detector(Place place) const;
  /// For the views, given the place of the origin and the whole roll in degrees.
  [[nodiscard]] Roll roll_of(Place origin, double degrees) const;

  [[nodiscard]] RowNeeds needs(const Span& rows, const Roll& roll) const;

  /// For planning: about how many rows of the views on either side the steps need, and how many
  /// pixels of a frame are read for so many rows.
  [[nodiscard]] int margin() const;
  [[nodiscard]] double pixels_read(int rows) const;
  /// Binning and undoing a roll each need a second array of lines.
  [[nodiscard]] int line_arrays() const { return bin > 1 || most_roll > 0 ? 2 : 1; }

  /// The rows on either side that the phase filter needs.
  [[nodiscard]] int phase_margin() const;
};

Scan open_scan(runtime::Run& run, const ScanOptions& options, const Acquisition& acquisition);

/// The scan of a stream, of which the views from `first` on can be read, and are these images.
Scan with_views(Scan scan, int first, const io::StridedImages& images);

/// The steps that are applied, for logs and headers.
std::string describe_steps(const Scan& scan, const ScanOptions& options);

/// Those of them that release 0.1.0 did not have, for settings. Empty if there are none.
std::string describe_further_steps(const Scan& scan);

/// An array, an image file, "file.h5::/path", an HDF5 file of Asterism's, a folder or a pattern. A
/// series leaves out the files that are `taken`.
io::FrameSet open_frames(const Input& input, const std::vector<std::filesystem::path>& taken,
                         const RunOptions& run);

}  // namespace asterism::scan
