#include "simulate/powder.hpp"

#include <fmt/format.h>

#include <numbers>

#include "base/fail.hpp"
#include "detector/radial_geometry.hpp"
#include "io/beamline/curve_text.hpp"

namespace asterism::simulate {
namespace {

using std::numbers::pi;

// In 1/nm.
class PowderRings {
 public:
  explicit PowderRings(double width) : width_(width) {
    constexpr double lattice = 0.54116;
    for (const int squares : {3, 4, 8, 11, 12, 16, 19, 20, 24, 27, 32, 35, 36, 40})
      rings_.emplace_back(2 * pi * std::sqrt(squares) / lattice,
                          (squares % 4 == 0 ? 90.0 : 150.0) / squares);
  }

  [[nodiscard]] double at(double q) const {
    double intensity = 1;
    for (const auto& [centre, height] : rings_) {
      const double apart = (q - centre) / width_;
      if (std::abs(apart) < 6) intensity += height * std::exp(-0.5 * apart * apart);
    }
    return intensity;
  }

 private:
  double width_;
  std::vector<std::pair<double, double>> rings_;
};

}  // namespace

PowderPattern make_powder_pattern(const runtime::Engine& engine, const Poni& poni,
                                  const detector::Detector& detector, double counts) {
  const auto [rows, columns] = detector.shape.value();
  const auto width = static_cast<std::size_t>(columns);
  const auto height = static_cast<std::size_t>(rows);
  if (!poni.wavelength)
    fail_input("{} has no wavelength, which the rings of a powder need", poni.name);
  const detector::Unit& unit = detector::unit_named("q_nm^-1");
  const detector::RadialGeometry geometry = make_geometry(poni, detector, columns, rows, unit);
  const double three_pixels = 0.5 * geometry.scale * 3 * detector.pixel[0] / poni.distance;
  const PowderRings rings(three_pixels);

  PowderPattern pattern{std::vector<float>(width * height), ""};
  std::vector<double> reach(height);
  engine.parallel_for(height, [&](std::size_t row) {
    std::vector<double> q(width + detector::widest_vector);
    std::vector<double> responses(q.size());
    const detector::PixelRun points{row, 0, width};
    locate(geometry, points, q.data(), nullptr);
    find_responses(geometry, points, responses.data());
    for (std::size_t i = 0; i < width; ++i) {
      pattern.means[row * width + i] = static_cast<float>(counts * rings.at(q[i]) * responses[i]);
      reach[row] = std::max(reach[row], q[i]);
    }
  });

  std::vector<double> q(8 * (width + height));
  std::vector<double> intensities(q.size());
  const double step = std::ranges::max(reach) / static_cast<double>(q.size() - 1);
  for (std::size_t i = 0; i < q.size(); ++i) {
    q[i] = static_cast<double>(i) * step;
    intensities[i] = counts * rings.at(q[i]);
  }
  pattern.truth =
      io::format_columns({fmt::format("Asterism {} simulate frames: the true curve", version()),
                          "format: 1",
                          unit.name,
                          q,
                          intensities,
                          {}});
  return pattern;
}

}  // namespace asterism::simulate
