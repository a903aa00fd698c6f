#pragma once

#include <fmt/ranges.h>

#include "reference/rays.hpp"
#include "support/inputs/ball_scan.hpp"

// Cone-beam scans of spheres, whose line integrals are known exactly.

namespace support {

using reference::Rays;

/// A body with three balls in it, which is not its own mirror image. Lengths are `unit` times
/// these.
inline std::vector<reference::Sphere> chiral_spheres(double unit = 1) {
  std::vector<reference::Sphere> spheres = {{{0, 0, 0}, 25, 0.02},
                                            {{12, 3, 0}, 6, 0.02},
                                            {{-4, 13, 4}, 4, -0.015},
                                            {{-8, -9, -5}, 3, 0.04}};
  for (auto& [centre, radius, attenuation] : spheres) {
    for (double& place : centre) place *= unit;
    radius *= unit;
    attenuation /= unit;
  }
  return spheres;
}

/// By default the fan is 24 degrees wide, and a pixel at the axis is 1.
struct ConeScan {
  Rays::Shape shape = Rays::Shape::cone;
  int columns = 64;
  int rows = 24;
  std::vector<double> angles = even_angles(180, 360);
  double source_origin = 150;
  double origin_detector = 75;
  double pixel = 1.5;
  double centre = columns / 2.0;

  [[nodiscard]] double voxel() const {
    return pixel * source_origin / (source_origin + origin_detector);
  }
  [[nodiscard]] Rays rays() const {
    return Rays::circle(shape, columns, rows,
                        {{{0, -source_origin, 0},
                          {(columns / 2.0 - centre) * pixel, origin_detector, 0},
                          {pixel, 0, 0},
                          {0, 0, pixel}}},
                        angles);
  }
  [[nodiscard]] Stack line_integrals() const {
    return project_spheres(chiral_spheres(voxel()), rays());
  }
  /// On the grid of these slices, if that lies around the origin.
  [[nodiscard]] Stack truth_for(const Stack& slices) const {
    return reference::sample_spheres(
        chiral_spheres(voxel()), {{slices.width, slices.height, slices.pages()},
                                  {voxel(), voxel(), shape == Rays::Shape::fan ? pixel : voxel()}});
  }
  [[nodiscard]] std::string beam_flags() const {
    return fmt::format(
        " --geometry {} --source-origin {} --origin-detector {} --detector-width {} ",
        shape == Rays::Shape::fan ? "fanflat" : "cone", source_origin, origin_detector, pixel);
  }
  /// Writes scan.tif and angles.txt, and returns the flags that describe them.
  [[nodiscard]] std::string write(double noise = 0) const {
    write_tiff("scan.tif", noise > 0 ? with_noise(line_integrals(), noise) : line_integrals());
    write_angles("angles.txt", angles);
    return " -i scan.tif --line-integrals --angles angles.txt" + beam_flags();
  }
};

inline void write_vectors(const fs::path& path, const Rays& rays) {
  std::string text;
  for (const reference::ViewVectors& view : rays.views) {
    for (const reference::Point& vector : view) text += fmt::format("{} ", fmt::join(vector, " "));
    text += '\n';
  }
  write_file(path, text);
}

/// The mean of the slices over that of the truth, where the truth is flat and the body's, in the
/// middle two slices.
inline double density_of(const Stack& slices, const Stack& truth) {
  const double body = truth(truth.pages() / 2, truth.height / 2, truth.width / 2);
  double found = 0;
  double expected = 0;
  for (const int z : {truth.pages() / 2 - 1, truth.pages() / 2}) {
    for (int y = 2; y + 2 < truth.height; ++y) {
      for (int x = 2; x + 2 < truth.width; ++x) {
        bool is_flat = true;
        for (int i = 0; i < 25; ++i)
          is_flat = is_flat && truth(z, y + i / 5 - 2, x + i % 5 - 2) == body;
        found += is_flat ? slices(z, y, x) : 0;
        expected += is_flat ? body : 0;
      }
    }
  }
  return found / expected;
}

/// The relative error within the circle that all views see, and without the slices near the top and
/// the bottom.
inline double error_inside(const Stack& slices, const Stack& truth, double radius = 29,
                           int margin = 4) {
  const Stack inside =
      make_stack(truth.width, truth.height, truth.pages(), [&](int z, int y, int x) {
        return z >= margin && z < truth.pages() - margin &&
               std::hypot(x + 0.5 - truth.width / 2.0, y + 0.5 - truth.height / 2.0) < radius;
      });
  return relative_error(slices.values, truth.values,
                        std::vector<bool>(inside.values.begin(), inside.values.end()));
}

}  // namespace support
