#pragma once

#include <cstdint>
#include <span>

#include "asterism/runtime.hpp"
#include "io/beamline/poni.hpp"

namespace asterism::detector {

struct DetectorModel;

/// What a PONI file and the table of named detectors say together. Pairs are for rows, then
/// columns.
class Detector {
 public:
  /// Refuses one with unequal pixels, or whose pixel size is not known.
  explicit Detector(const Poni& poni);

  /// For messages.
  std::string name;
  std::array<double, 2> pixel{};
  std::optional<std::array<int, 2>> shape;

  [[nodiscard]] bool is_known() const { return model_ != nullptr; }
  /// Whether it marks bad pixels with -1 and -2, as Dectris's do.
  [[nodiscard]] bool has_markers() const;
  [[nodiscard]] bool can_have(std::array<int, 2> frame_shape) const;
  /// The Pilatus or Eiger that has this one's pixel size and frames of this shape, if there is one.
  [[nodiscard]] std::optional<Detector> recognise(std::array<int, 2> frame_shape) const;

  /// Sets the gaps between modules, and what else never sees a photon, to 1.
  void mask_blind_pixels(int width, std::span<std::uint8_t> mask) const;

 private:
  const DetectorModel* model_ = nullptr;
  /// Of a detector with modules.
  std::array<int, 2> module_{};
  std::array<int, 2> binning_{1, 1};
};

/// The calibration that is given as a value or as a file, with another orientation if one is given.
/// Warns of a file's keys that have no effect.
Poni resolve_calibration(const std::optional<Poni>& value, const std::filesystem::path& path,
                         std::optional<int> orientation, const RunOptions& run);

/// Per metre, of the sensor that a PONI file with parallax names. Refuses what is not tabulated.
double attenuation_of(const Poni& poni);

}  // namespace asterism::detector
