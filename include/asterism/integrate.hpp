#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "asterism/detector.hpp"
#include "asterism/frames.hpp"
#include "asterism/runtime.hpp"

namespace asterism {

/// As pyFAI defines them.
enum class Splitting { none, bounding_box, full };
enum class ErrorModel { poisson, azimuthal, hybrid };

/// docs/guide/integrate.md explains each under its flag.
struct IntegrateOptions {
  FrameOptions frames;
  /// .dat, .xy, .xye or .chi for one curve, a pattern such as curve-%04d.dat or {name}.dat for
  /// many, or .h5. If empty, the result has the curves.
  std::string output;

  std::filesystem::path poni;
  /// These two override the PONI file. The wavelength is in Å.
  std::optional<int> orientation;
  std::optional<double> wavelength;

  std::string unit = "q_nm^-1";
  int radial_bins = 1000;
  /// Makes a cake, or with one radial bin a curve along the azimuth.
  std::optional<int> azimuthal_bins;
  /// In the unit, and in degrees. By default all that the unmasked pixels cover.
  std::optional<std::array<double, 2>> radial_range;
  std::optional<std::array<double, 2>> azimuth_range;
  /// By default bounding_box; none with sigma clipping, and full for the median.
  std::optional<Splitting> splitting;

  /// Images, named like the frames. Several are averaged.
  Input dark;
  Input flat;
  bool solid_angle = true;
  std::optional<double> polarization;
  double normalization_factor = 1;
  /// A value for each frame: a file of numbers, "file.h5::/path", a key of the frames' headers,
  /// or the path of a data set in each input. A frame whose value is not above 0 gets an empty
  /// curve.
  Input monitor;

  /// By default poisson, or azimuthal with sigma clipping.
  std::optional<ErrorModel> error_model;
  /// The least Poisson variance of a pixel; 0 by default, and 1 in pyFAI.
  std::optional<double> variance_floor;
  /// The threshold in standard deviations, and the rounds, which are 5 by default.
  std::optional<double> sigma_clip;
  std::optional<int> clip_rounds;
  /// What an empty bin holds.
  double empty = 0;
  /// Adds up the frames' sums, which gives one curve; in a stream, one for each batch.
  bool sum = false;

  /// In place of the file `poni`.
  std::optional<Poni> calibration{};
  /// If set, the intensities and their errors go there, and not into the result.
  Destination into{};
  Destination errors_into{};

  /// The median of each bin's pixels, in place of their mean.
  bool median = false;
  /// Bins of equal width in the logarithm of the unit.
  bool log_radial = false;
  /// The pixels' variances: an image for each frame, or one for all.
  Input variance{};
  /// A wavelength in Å, or an energy in keV, for each frame; given like `monitor`.
  Input wavelengths{};
  Input energies{};

  /// Further calibrations, as files or as values: one for each further input, or for each further
  /// frame of the only one. The frames of all are merged.
  std::vector<std::filesystem::path> more_ponis{};
  std::vector<Poni> more_calibrations{};
  /// One for each further input that is merged. Without merging, darks and flats are averaged.
  std::vector<Input> more_darks{};
  std::vector<Input> more_flats{};
  std::vector<Input> more_monitors{};
  std::vector<Input> more_variances{};

  /// Integrates the frames of a running scan as they appear; see docs/guide/follow.md. Once there
  /// is a frame, the run's `cancel` ends it without an error.
  bool follow = false;
  /// The seconds without new data after which the scan counts as over.
  std::optional<double> follow_timeout{};

  /// The file that read_pyfai_config() has read these options from. Setting it reads none.
  std::filesystem::path config_source{};
};

/// The options that a JSON file of pyFAI-integrate sets. Refuses, by its name, any key that would
/// change the result and is not supported.
ASTERISM_API IntegrateOptions read_pyfai_config(const std::filesystem::path& file);

ASTERISM_API OptionTable options_of(IntegrateOptions& options);

struct IntegrateResult {
  int frames = 0;
  /// The outer edges of the bins.
  std::array<double, 2> radial_range{};
  std::array<double, 2> azimuth_range{};
  /// The centres of the bins. Only a cake has azimuthal ones.
  std::vector<double> radial;
  std::vector<double> azimuthal;
  /// As [frame][azimuthal bin][radial bin], if no output was named. With `sum`, there is one frame.
  std::vector<float> intensities;
  std::vector<float> errors;
  /// That of the radial axis, as pyFAI spells it.
  std::string unit{};
};

/// Throws InputError or RunError, and then leaves every file as it was.
ASTERISM_API IntegrateResult integrate_frames(Runtime& runtime, const IntegrateOptions& options,
                                              const RunOptions& run = {});

/// Integrates frames as they arrive, with a table that is made once. The options name no input,
/// monitor or output. docs/guide/library.md has the rules that streams share.
class ASTERISM_API IntegrateStream {
 public:
  IntegrateStream(Runtime& runtime, IntegrateOptions options, const ImageShape& shape,
                  RunOptions run = {});
  ~IntegrateStream();
  IntegrateStream(IntegrateStream&&) noexcept;
  IntegrateStream& operator=(IntegrateStream&&) noexcept;

  /// Returns the curves of these frames. `monitor` is empty, or has a divisor for each.
  /// `variance` has an image for each frame or one for all, and replaces that of the options.
  IntegrateResult add(const Array& frames, const std::vector<double>& monitor = {},
                      const std::optional<Array>& variance = {});
  /// Writes the report, and the preview of the first frame.
  void finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace asterism
