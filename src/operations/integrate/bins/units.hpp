#pragma once

#include <string_view>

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
const Unit& unit_named(std::string_view name);

}  // namespace asterism::integrate
