#pragma once

#include "codelets/integrate/bin.hpp"
#include "codelets/integrate/layout.hpp"
#include "frames/source.hpp"
#include "integrate/options.hpp"
#include "integrate/units.hpp"

namespace asterism::integrate {

/// What a run has settled before its tasks start.
struct Demand {
  const IntegrateOptions& options;
  const io::Poni& poni;
  const Unit& unit;
  const frames::Source& source;
  const Layout& layout;
  /// For each frame: its monitor times the normalisation factor.
  std::vector<double> factors;

  [[nodiscard]] std::size_t fields() const {
    return options.sigma_clip || error_model_of(options) == ErrorModel::azimuthal ? spread_fields
                                                                                  : plain_fields;
  }
};

}  // namespace asterism::integrate
