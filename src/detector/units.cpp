#include "detector/radial_geometry.hpp"

#include <fmt/ranges.h>

#include <numbers>
#include <vector>

#include "base/fail.hpp"
#include "io/core/text.hpp"

namespace asterism::detector {

const Unit& unit_named(std::string_view name) {
  using enum Quantity;
  using std::numbers::pi;
  static constexpr auto units =
      std::to_array<Unit>({{"q_nm^-1", "1/nm", sine_of_theta, 40 * pi, -1},
                           {"q_A^-1", "1/angstrom", sine_of_theta, 4 * pi, -1},
                           {"2th_deg", "degrees", two_theta, 180 / pi, 0},
                           {"2th_rad", "rad", two_theta, 1, 0},
                           {"r_mm", "mm", radius, 1e3, 0},
                           {"r_m", "m", radius, 1, 0},
                           {"d_m", "m", inverse_sine, 0.5e-10, 1},
                           {"d_A", "angstrom", inverse_sine, 0.5, 1},
                           {"d_nm", "nm", inverse_sine, 0.05, 1},
                           {"d*2_A^-2", "1/angstrom^2", sine_squared, 4, -2},
                           {"d*2_nm^-2", "1/nm^2", sine_squared, 400, -2}});
  std::vector<std::string_view> names;
  for (const Unit& unit : units) {
    if (io::lower_case(unit.name) == io::lower_case(name)) return unit;
    names.push_back(unit.name);
  }
  fail_input("`unit` is '{}'; expected one of {}{}", name, fmt::join(names, ", "),
             name.starts_with("chi")
                 ? ". For a curve along chi, give `azimuthal_bins` and set `radial_bins` to 1"
                 : "");
}

}  // namespace asterism::detector
