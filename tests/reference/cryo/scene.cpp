#include "reference/cryo/scene.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numbers>
#include <random>

#include "reference/dft.hpp"

namespace reference {
namespace {

using std::numbers::pi;

double factorial(int n) { return std::tgamma(n + 1); }

// The coefficients run through n = first_order, first_order + 2, ... and within each through m.
double zernike_sum(const std::vector<double>& coefficients, int first_order, double radius,
                   double angle) {
  double sum = 0;
  int n = first_order;
  int m = -n;
  for (const double coefficient : coefficients) {
    double radial = 0;
    for (int k = 0; k <= (n - std::abs(m)) / 2; ++k) {
      radial += std::pow(-1, k) * factorial(n - k) * std::pow(radius, n - 2 * k) /
                (factorial(k) * factorial((n + m) / 2 - k) * factorial((n - m) / 2 - k));
    }
    sum += coefficient * radial * (m >= 0 ? std::cos(m * angle) : std::sin(-m * angle));
    m += 2;
    if (m > n) m = -(n += 2);
  }
  return sum;
}

Complex transform_of(const Specimen& specimen, const Point& s) {
  Complex sum = 0;
  for (const auto& [centre, sigma] : specimen.gaussians) {
    const double size = std::pow(2 * pi * sigma * sigma, 1.5) *
                        std::exp(-2 * std::pow(pi * sigma * std::hypot(s[0], s[1], s[2]), 2));
    sum += std::polar(size, -2 * pi * (s[0] * centre[0] + s[1] * centre[1] + s[2] * centre[2]));
  }
  return sum;
}

bool has_tilt(const Group& group) { return group.tilt[0] != 0 || group.tilt[1] != 0; }

}  // namespace

Point rotated(const Rotation& rotation, const Point& point) {
  Point result{};
  for (std::size_t i = 0; i < 9; ++i) result[i / 3] += rotation[i / 3][i % 3] * point[i % 3];
  return result;
}

Rotation product(const Rotation& left, const Rotation& right) {
  Rotation result{};
  for (std::size_t i = 0; i < 27; ++i)
    result[i / 9][i / 3 % 3] += left[i / 9][i % 3] * right[i % 3][i / 3 % 3];
  return result;
}

Rotation about_axis(const Point& axis, double degrees) {
  const double factor = std::sin(degrees * pi / 360) / std::hypot(axis[0], axis[1], axis[2]);
  const double w = std::cos(degrees * pi / 360);
  const double x = factor * axis[0];
  const double y = factor * axis[1];
  const double z = factor * axis[2];
  return {{{1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)},
           {2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)},
           {2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)}}};
}

double Group::wavelength() const {
  return 12.2643247 / std::sqrt(1e3 * kilovolts * (1 + 0.978466e-3 * kilovolts));
}

Rotation Shot::to_volume() const {
  return product(about_axis({0, 0, 1}, angles[0]),
                 product(about_axis({0, 1, 0}, angles[1]), about_axis({0, 0, 1}, angles[2])));
}

Wave::Wave(const Group& group, const Shot& shot, int kx, int ky, int size)
    : sx((group.magnification[0] * kx + group.magnification[1] * ky) / (size * group.pixel)),
      sy((group.magnification[2] * kx + group.magnification[3] * ky) / (size * group.pixel)),
      shift_phase(-2 * pi * (kx * shot.shift[0] + ky * shot.shift[1]) / size) {
  const double s = std::hypot(sx, sy);
  const double angle = std::atan2(sy, sx);
  const double lambda = group.wavelength();
  defocus =
      (shot.defocus_u + shot.defocus_v) / 2 +
      (shot.defocus_u - shot.defocus_v) / 2 * std::cos(2 * (angle - shot.defocus_angle * pi / 180));
  gamma = pi * lambda * defocus * s * s -
          pi / 2 * group.cs * 1e7 * std::pow(lambda, 3) * std::pow(s, 4) +
          std::asin(group.contrast) + shot.phase_shift * pi / 180 -
          zernike_sum(group.even, 0, s, angle);
  scale = shot.scale;
  envelope = scale * std::exp(-shot.b_factor * s * s / 4);
  height = lambda * s * s / 2;
  // Beam tilt is plain coma: the 2 t terms only cancel the linear part of Zernike's.
  const double coma =
      -2e4 * pi * group.cs * lambda * lambda * s * s * (group.tilt[0] * sx + group.tilt[1] * sy);
  odd_phase = zernike_sum(group.odd, 1, s, angle) + coma;
}

Scene random_scene(const std::vector<Group>& groups, int shots, double defocus) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): the same scene every time
  const auto between = [&](double low, double high) {
    return low + (high - low) * static_cast<double>(random()) / 4294967296.0;
  };
  Scene scene{groups, {}};
  for (std::size_t i = 0; i < static_cast<std::size_t>(shots); ++i) {
    Shot shot{i % groups.size(),
              {between(-180, 180), std::acos(between(-1, 1)) * 180 / pi, between(-180, 180)},
              {between(-2, 2), between(-2, 2)},
              defocus * between(0.5, 1.5),
              defocus * between(0.5, 1.5),
              between(0, 180),
              between(0, 40),
              between(-5, 20),
              between(0.7, 1.2),
              between(0.2, 2)};
    shot.pixels.resize(static_cast<std::size_t>(std::pow(groups[shot.group].box, 2)));
    for (double& pixel : shot.pixels) pixel = static_cast<float>(between(-1, 1.2));
    scene.shots.push_back(shot);
  }
  return scene;
}

Specimen Specimen::cloud(double radius, double sigma) {
  Specimen specimen;
  for (int i = 1; i <= 12; ++i) {
    const double r = radius * std::cbrt(i / 12.0);
    const double z = std::cos(1.1 * i * i);
    const double across = r * std::sqrt(1 - z * z);
    specimen.gaussians.push_back(
        {{across * std::cos(2.4 * i), across * std::sin(2.4 * i), r * z}, sigma});
  }
  return specimen;
}

support::Cube Specimen::map(int box, double pixel) const {
  support::Cube cube = support::empty_cube(box);
  cube.for_each([&](int x, int y, int z) {
    for (const auto& [centre, sigma] : gaussians) {
      const double distance =
          std::hypot(x * pixel - centre[0], y * pixel - centre[1], z * pixel - centre[2]);
      cube(x, y, z) += pixel * std::exp(-distance * distance / (2 * sigma * sigma));
    }
  });
  return cube;
}

void photograph(const Specimen& specimen, bool curved, Scene& scene) {
  for (Shot& shot : scene.shots) {
    const Group& group = scene.groups[shot.group];
    const Rotation pose = shot.to_volume();
    const Range range{-(group.box - 1) / 2, (group.box - 1) / 2};
    Values spectrum;
    for (int ky = range.first; ky <= range.last; ++ky) {
      for (int kx = range.first; kx <= range.last; ++kx) {
        const Wave wave(group, shot, kx, ky, group.box);
        Complex value = 0;
        for (const double side : {1, -1}) {
          value +=
              transform_of(specimen,
                           rotated(pose, {wave.sx, wave.sy, curved ? side * wave.height : 0})) *
              std::polar(0.5, -side * (pi / 2 - wave.gamma));
        }
        value *= wave.envelope * std::polar(1.0, wave.odd_phase - wave.shift_phase);
        if (group.premultiplied) value *= wave.envelope * std::sin(wave.gamma);
        spectrum.push_back(value / std::pow(group.box * group.pixel, 2));
      }
    }
    const Values image = dft(spectrum, 2, range, centred_range(group.box), group.box);
    for (std::size_t i = 0; i < image.size(); ++i)
      shot.pixels[i] = static_cast<float>(image[i].real());
  }
}

void write_scene(const Scene& scene, const std::string& name) {
  const bool tilted = std::any_of(scene.groups.begin(), scene.groups.end(), has_tilt);
  std::string text =
      "data_optics\nloop_\n_rlnOpticsGroup\n_rlnOpticsGroupName\n_rlnImageDimensionality\n_"
      "rlnImageSize\n_rlnImagePixelSize\n_rlnVoltage\n"
      "_rlnSphericalAberration\n_rlnAmplitudeContrast\n_rlnCtfDataAreCtfPremultiplied\n_"
      "rlnOddZernike\n"
      "_rlnEvenZernike\n_rlnMagMat00\n_rlnMagMat01\n_rlnMagMat10\n_rlnMagMat11\n";
  if (tilted) text += "_rlnBeamTiltX\n_rlnBeamTiltY\n";
  for (int number = 1; Group g : scene.groups) {
    g.odd.resize(6);
    g.even.resize(9);
    text +=
        fmt::format("{0} group{0} 2 {1} {2} {3} {4} {5} {6:d} [{7}] [{8}] {9}", number++, g.box,
                    g.pixel, g.kilovolts, g.cs, g.contrast, g.premultiplied, fmt::join(g.odd, ","),
                    fmt::join(g.even, ","), fmt::join(g.magnification, " "));
    text += tilted ? fmt::format(" {}\n", fmt::join(g.tilt, " ")) : "\n";
  }
  text +=
      "\ndata_particles\nloop_\n_rlnImageName\n_rlnOpticsGroup\n_rlnAngleRot\n_rlnAngleTilt\n_"
      "rlnAnglePsi\n"
      "_rlnOriginXAngst\n_rlnOriginYAngst\n_rlnDefocusU\n_rlnDefocusV\n_rlnDefocusAngle\n_"
      "rlnPhaseShift\n"
      "_rlnCtfBfactor\n_rlnCtfScalefactor\n_rlnParticleFigureOfMerit\n_rlnRandomSubset\n_"
      "rlnClassNumber\n_weight\n_flip\n";
  std::vector<std::vector<double>> stacks(scene.groups.size());
  for (int row = 0; const Shot& s : scene.shots) {
    const double pixel = scene.groups[s.group].pixel;
    std::vector<double>& stack = stacks[s.group];
    stack.insert(stack.end(), s.pixels.begin(), s.pixels.end());
    text += fmt::format("{}@{}{}.mrcs {} {} {} {} {} {} {} {} {} {} {} {} {} {} {:d}\n",
                        stack.size() / s.pixels.size(), name, s.group + 1, s.group + 1,
                        fmt::join(s.angles, " "), s.shift[0] * pixel, s.shift[1] * pixel,
                        s.defocus_u, s.defocus_v, s.defocus_angle, s.phase_shift, s.b_factor,
                        s.scale, s.weight, row / 2 % 2 + 1, row % 3 + 1, s.weight, s.flip);
    ++row;
  }
  support::write_file(name + ".star", text);
  for (std::size_t i = 0; i < stacks.size(); ++i) {
    const int box = scene.groups[i].box;
    support::write_file(fmt::format("{}{}.mrcs", name, i + 1),
                        support::mrc_bytes(box, box, stacks[i]));
  }
}

}  // namespace reference
