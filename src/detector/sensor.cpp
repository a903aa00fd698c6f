#include "detector/detector.hpp"

#include <map>
#include <vector>

#include "asterism/integrate.hpp"
#include "base/fail.hpp"
#include "io/core/text.hpp"

namespace asterism::detector {
namespace {

struct Material {
  double grams_per_cubic_centimetre;
  /// keV and cm²/g, from NIST's tables of mass attenuation. An edge has two entries.
  std::vector<std::pair<double, double>> attenuation;
};

std::map<std::string, Material> list_materials() {
  return {{"si",
           {2.329,
            {{2, 2777},
             {3, 978.4},
             {4, 452.9},
             {5, 245},
             {6, 147},
             {8, 64.68},
             {10, 33.89},
             {15, 10.34},
             {20, 4.464},
             {30, 1.436},
             {40, 0.7012},
             {50, 0.4385},
             {60, 0.3207},
             {80, 0.2228},
             {100, 0.1835},
             {150, 0.1448},
             {200, 0.1275}}}},
          {"cdte",
           {5.85,
            {{5, 839.2},
             {6, 528.6},
             {8, 249.2},
             {10, 138.1},
             {15, 46.57},
             {20, 21.44},
             {26.7112, 9.834},
             {26.7112, 29.43},
             {30, 21.82},
             {31.8138, 18.73},
             {31.8138, 34.92},
             {40, 19.3},
             {50, 10.67},
             {60, 6.542},
             {80, 3.019},
             {100, 1.671},
             {150, 0.6071},
             {200, 0.3246}}}},
          {"gaas",
           {5.3176,
            {{5, 249.5},
             {6, 152.4},
             {8, 69.6},
             {10, 37.8},
             {10.3671, 34.25},
             {10.3671, 126},
             {11.0916, 105.9},
             {11.8667, 88.99},
             {11.8667, 168.5},
             {15, 92.2},
             {20, 42.58},
             {30, 13.97},
             {40, 6.262},
             {50, 3.365},
             {60, 2.042},
             {80, 0.9587},
             {100, 0.5598},
             {150, 0.2509},
             {200, 0.1671}}}}};
}

}  // namespace

double attenuation_of(const Poni& poni) {
  const std::map<std::string, Material> materials = list_materials();
  const auto found = materials.find(io::lower_case(poni.sensor_material));
  if (found == materials.end() || !(poni.sensor_thickness > 0) || !poni.wavelength) {
    fail_input(
        "{} corrects parallax for a sensor of '{}', {} m thick; expected Si, CdTe or GaAs, with a "
        "thickness and a wavelength",
        poni.name, poni.sensor_material, poni.sensor_thickness);
  }
  const auto& [density, table] = found->second;
  const double energy = kev_angstroms / (1e10 * *poni.wavelength);
  if (energy < table.front().first || energy > table.back().first) {
    fail_input("{} corrects parallax at {:.4g} keV; expected {} to {} keV", poni.name, energy,
               table.front().first, table.back().first);
  }
  // Straight lines are coarse, but they are what pyFAI refined the calibration with.
  auto above = table.begin() + 1;
  while (above->first < energy) ++above;
  const auto below = above - 1;
  return 100 * density *
         std::lerp(below->second, above->second,
                   (energy - below->first) / (above->first - below->first));
}

}  // namespace asterism::detector
