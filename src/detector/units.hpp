#pragma once

#include <string_view>

namespace asterism::detector {

/// What a radial unit measures.
enum class Quantity { two_theta, sine_of_theta, sine_squared, inverse_sine, radius };

/// A unit of the radial axis.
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

}  // namespace asterism::detector
