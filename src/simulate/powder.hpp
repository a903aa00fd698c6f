#pragma once

#include "simulate/eiger_writer.hpp"

namespace asterism::simulate {

struct PowderPattern {
  /// The mean counts of each pixel, as [row][column].
  std::vector<float> means;
  /// The curve that integrating them should give, as the text of an .xy file.
  std::string truth;
};

/// Rings of ceria over a background of `counts` photons a pixel at normal incidence.
PowderPattern make_powder_pattern(const runtime::Engine& engine, const Poni& poni,
                                  const detector::Detector& detector, double counts);

}  // namespace asterism::simulate
