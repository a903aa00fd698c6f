#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "asterism/runtime.hpp"
#include "detector/models.hpp"
#include "io/beamline/poni.hpp"
#include "io/distortion/detector_definition.hpp"
#include "io/distortion/offsets.hpp"
#include "io/distortion/spline.hpp"

namespace asterism::detector {

/// All that decides where a detector's pixels lie, and which of them are blind.
struct Construction {
  /// Its shape is the unbinned one, which the PONI file or the detector's own file may give.
  NamedDetector named;
  Pair module{};
  /// In metres, as is the pixel.
  double radius = 0;
  std::array<double, 2> unbinned_pixel{};
  Pair binning{1, 1};
  /// Whether frames count the rows, and the columns, from the far end.
  std::array<bool, 2> is_reversed{};
  /// At most one of these is set.
  std::shared_ptr<const io::Spline> spline;
  std::shared_ptr<const io::PixelOffsets> offsets;
  std::shared_ptr<const io::DetectorDefinition> definition;

  [[nodiscard]] Arrangement arrangement() const {
    return named.model != nullptr ? named.model->arrangement : Arrangement::even;
  }
};

/// What a PONI file, the files that it names and the table of named detectors say together. Pairs
/// are for rows, then columns.
class Detector {
 public:
  /// Reads those files. Refuses a detector whose pixel size is not known.
  explicit Detector(const Poni& poni);

  /// For messages.
  std::string name;
  std::array<double, 2> pixel{};
  std::optional<std::array<int, 2>> shape;

  [[nodiscard]] bool is_known() const { return parts_.named.model != nullptr || parts_.definition; }
  /// Whether it marks bad pixels with -1 and -2, as Dectris's do.
  [[nodiscard]] bool has_markers() const;
  /// The least and the greatest value that its file gives as a dummy, unless those are the markers.
  [[nodiscard]] std::optional<std::array<double, 2>> dummies() const;
  /// Those in its file, as [row][column], or none.
  [[nodiscard]] std::vector<float> dark() const;
  [[nodiscard]] std::vector<float> flat() const;

  [[nodiscard]] bool can_have(std::array<int, 2> frame_shape) const;
  /// Ends the message about frames that it cannot have. It may be empty.
  [[nodiscard]] std::string advice_for(std::array<int, 2> frame_shape) const;
  /// The Pilatus or Eiger that has this one's pixel size and frames of this shape, if there is one.
  [[nodiscard]] std::optional<Detector> recognise(std::array<int, 2> frame_shape) const;

  /// For frames that it can have.
  [[nodiscard]] Construction construction_for(std::array<int, 2> frame_shape) const;

  /// Sets the gaps between modules, and what else never sees a photon, to 1.
  void mask_blind_pixels(int width, std::span<std::uint8_t> mask) const;

 private:
  void size_from_file(const Poni& poni, std::array<double, 2> own_pixel, Pair own_shape);
  void size_from_model(const Poni& poni);
  void size_from_poni(const Poni& poni);

  Construction parts_;
  /// What frames may have besides `shape`.
  std::vector<Pair> other_shapes_;
};

/// The calibration that is given as a value or as a file, with another orientation if one is given.
/// Finds the files that it names, and warns of a file's keys that have no effect.
Poni resolve_calibration(const std::optional<Poni>& value, const std::filesystem::path& path,
                         std::optional<int> orientation, const RunOptions& run);

/// Per metre, of the sensor that a PONI file with parallax names. Refuses what is not tabulated.
double attenuation_of(const Poni& poni);

}  // namespace asterism::detector
