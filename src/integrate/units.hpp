#pragma once

#include <string>

#include "codelets/integrate/geometry.hpp"

namespace asterism::integrate {

struct Unit {
  /// pyFAI's.
  std::string_view name;
  /// As NeXus writes it.
  std::string_view symbol;
  Quantity quantity;
  /// The value is factor * quantity * (wavelength in Å) ^ power.
  double factor;
  int power;
};

/// In any letter case. Refuses an unknown one.
const Unit& unit_named(const std::string& name);

}  // namespace asterism::integrate
