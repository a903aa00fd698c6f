#pragma once

#include <array>
#include <string>
#include <vector>

#include "support/inputs/image_files.hpp"

// Particles and their optics, in double precision and straight from the formulas of
// docs/reference/conventions.md. Nothing under tests/reference uses the product's code.

namespace reference {

using Point = std::array<double, 3>;
using Rotation = std::array<Point, 3>;

Point rotated(const Rotation& rotation, const Point& point);
Rotation product(const Rotation& left, const Rotation& right);
Rotation about_axis(const Point& axis, double degrees);

struct Group {
  int box = 20;
  double pixel = 3;
  double kilovolts = 300;
  double cs = 2.7;
  double contrast = 0.1;
  bool premultiplied = false;
  std::array<double, 2> tilt{};
  std::vector<double> odd;
  std::vector<double> even;
  std::array<double, 4> magnification{1, 0, 0, 1};

  [[nodiscard]] double wavelength() const;
};

struct Shot {
  std::size_t group = 0;
  Point angles{};
  /// In pixels.
  std::array<double, 2> shift{};
  double defocus_u = 0;
  double defocus_v = 0;
  double defocus_angle = 0;
  double phase_shift = 0;
  double b_factor = 0;
  double scale = 1;
  double weight = 1;
  bool flip = false;
  std::vector<double> pixels;

  /// Takes the image's frame to the volume's.
  [[nodiscard]] Rotation to_volume() const;
};

/// One frequency of one shot.
struct Wave {
  /// (kx, ky) counts in steps of a transform of side `size`.
  Wave(const Group& group, const Shot& shot, int kx, int ky, int size);

  /// Magnified, in 1/Å.
  double sx;
  double sy;
  double defocus;
  double gamma;
  double scale;
  /// Includes the scale.
  double envelope;
  double odd_phase;
  /// The phase that centres the image.
  double shift_phase;
  /// Of the Ewald sphere, in 1/Å.
  double height;
};

struct Scene {
  std::vector<Group> groups;
  std::vector<Shot> shots;
};

/// Random poses, shifts, CTFs and weights, dealt to the groups in turn, with images of noise.
Scene random_scene(const std::vector<Group>& groups, int shots, double defocus = 8000);

/// A few Gaussians, with lengths in Å.
struct Specimen {
  struct Gaussian {
    Point centre;
    double sigma;
  };
  std::vector<Gaussian> gaussians;

  /// A lopsided cloud within that radius.
  static Specimen cloud(double radius, double sigma);

  [[nodiscard]] support::Cube map(int box, double pixel) const;
};

/// Replaces the images by exact ones of the specimen, through the scene's optics.
void photograph(const Specimen& specimen, bool curved, Scene& scene);

/// Writes NAME.star, with Xmipp's weight and flip columns added, and a stack for each group.
void write_scene(const Scene& scene, const std::string& name = "particles");

}  // namespace reference
