#include <map>

#include "reference/cryo/reconstruction.hpp"
#include "reference/cryo/sums.hpp"

namespace reference {
namespace {

using std::numbers::pi;
using Kernel = Method::Kernel;

void mirror(Shot& shot, int box) {
  const std::vector<double> stored = shot.pixels;
  for (int i = 0; i < box * box; ++i) {
    const int source = i / box * box + (2 * (box / 2) - i % box + box) % box;
    shot.pixels[static_cast<std::size_t>(i)] = stored[static_cast<std::size_t>(source)];
  }
}

void subtract_background(Shot& shot, int box) {
  double sum = 0;
  double count = 0;
  for (int i = 0; const double pixel : shot.pixels) {
    const int x = i % box - box / 2;
    const int y = i++ / box - box / 2;
    if (x * x + y * y <= (box / 2) * (box / 2)) continue;
    sum += pixel;
    ++count;
  }
  for (double& pixel : shot.pixels) pixel -= sum / count;
}

// A periodic cubic B-spline, through its frequency response.
Complex spline_response(int k, int box, double shift) {
  Complex response = 0;
  for (int j = -8; j <= 8; ++j) {
    const double x = std::abs(j - shift);
    const double spline =
        (std::pow(std::max(2 - x, 0.0), 3) - 4 * std::pow(std::max(1 - x, 0.0), 3)) / 6;
    response += std::polar(spline, -2 * pi * k * j / box);
  }
  return response / ((2 + std::cos(2 * pi * k / box)) / 3);
}

void shift_by_spline(Shot& shot, int box) {
  const Range range = centred_range(box);
  Values spectrum = dft({shot.pixels.begin(), shot.pixels.end()}, 2, range, range, -box);
  for (int i = 0; Complex & value : spectrum) {
    value *= spline_response(range.first + i % box, box, shot.shift[0]) *
             spline_response(range.first + i / box, box, shot.shift[1]);
    ++i;
  }
  const Values image = dft(spectrum, 2, range, range, box);
  for (std::size_t i = 0; i < image.size(); ++i) shot.pixels[i] = image[i].real() / (box * box);
  shot.shift = {};
}

Sum corrected(Complex value, const Wave& wave, const Group& group, const Method& method, int beam) {
  if (method.ctf == Method::Ctf::off) return {value, 1};
  value *= std::polar(1.0, -wave.odd_phase);
  double ctf =
      wave.envelope *
      (method.intact_first_peak && std::abs(wave.gamma) < pi / 2 ? 1 : std::sin(wave.gamma));
  if (method.phase_flipped) ctf = std::abs(ctf);
  if (method.signs_only) ctf = std::copysign(wave.scale, ctf);
  if (beam != 0) {
    const double t = std::min(1.0, 2 * std::abs(wave.defocus) * group.wavelength() *
                                       std::hypot(wave.sx, wave.sy) / method.ewald_diameter);
    const double overlap = 2 / pi * (std::acos(t) - t * std::sqrt(1 - t * t));
    return {value * std::polar(1.0, beam * (pi / 2 - wave.gamma)),
            method.kernel == Kernel::trilinear
                ? std::pow((1 + overlap * (2 * std::abs(ctf) - 1)) / 2, 2)
                : wave.envelope * (1 - overlap * std::cos(2 * wave.gamma)) / 2};
  }
  if (method.ctf == Method::Ctf::least_squares)
    return {group.premultiplied ? value : ctf * value, ctf * ctf};
  return std::abs(ctf) >= method.min_ctf ? Sum{value / ctf, 1} : Sum{ctf * value, std::abs(ctf)};
}

void scatter(const Sum& sample, const Point& q, const Method& method, Sums& sums) {
  const bool trilinear = method.kernel == Kernel::trilinear;
  Sums::for_each_near(q, trilinear ? 1 : method.blob.radius, [&](int x, int y, int z) {
    sums.add(x, y, z, sample,
             trilinear ? Sums::tent(q, x, y, z)
                       : method.blob.value(std::hypot(x - q[0], y - q[1], z - q[2])));
  });
}

// For images on the volume's own grid.
void gather_nearest(const std::map<std::pair<long, long>, Sum>& samples, const Rotation& pose,
                    double cutoff, Sums& sums) {
  const double steepest =
      std::max({std::abs(pose[0][2]), std::abs(pose[1][2]), std::abs(pose[2][2])});
  sums.for_each([&](int x, int y, int z) {
    const auto along = [&](std::size_t axis) {
      return pose[0][axis] * x + pose[1][axis] * y + pose[2][axis] * z;
    };
    if (std::abs(along(2)) > steepest / 2 || x * x + y * y + z * z > std::pow(cutoff + 1, 2))
      return;
    const auto found = samples.find({std::lround(along(0)), std::lround(along(1))});
    if (found != samples.end()) sums.add(x, y, z, found->second, 1);
  });
}

}  // namespace

void insert(const Group& group, Shot shot, const Method& method, double gain, double width,
            double cutoff, Sums& sums) {
  if (shot.flip) mirror(shot, group.box);
  if (method.xmipp) shift_by_spline(shot, group.box);
  const bool trilinear = method.kernel == Kernel::trilinear;
  if (!trilinear && !method.xmipp && !method.keeps_background) subtract_background(shot, group.box);
  const int size =
      trilinear ? group.box : static_cast<int>(std::lround(group.box * method.image_padding));
  const Values spectrum = dft({shot.pixels.begin(), shot.pixels.end()}, 2, centred_range(group.box),
                              {-size / 2, size / 2}, -size);
  const Rotation pose = shot.to_volume();
  const std::vector<int> beams = method.ewald_diameter > 0 ? std::vector{1, -1} : std::vector{0};

  std::map<std::pair<long, long>, Sum> samples;
  for (std::size_t i = 0; i < spectrum.size(); ++i) {
    const int kx = static_cast<int>(i) % (size / 2 * 2 + 1) - size / 2;
    const int ky = static_cast<int>(i) / (size / 2 * 2 + 1) - size / 2;
    const Wave wave(group, shot, kx, ky, size);
    if (width * std::hypot(wave.sx, wave.sy) > cutoff + 1e-9) continue;
    const bool is_dropped = trilinear && beams.size() == 1 && kx == 0 && ky == 0;
    const Complex value = is_dropped ? 0 : gain * spectrum[i] * std::polar(1.0, wave.shift_phase);
    const double weight = (method.weights ? shot.weight : 1) *
                          (method.xmipp && method.kernel == Kernel::blob && kx == 0 ? 2 : 1);
    for (const int beam : beams) {
      Sum sample;
      sample.add(corrected(value, wave, group, method, beam), weight);
      if (method.kernel == Kernel::nearest) {
        samples[{kx, ky}] = sample;
      } else {
        scatter(sample,
                rotated(pose, {width * wave.sx, width * wave.sy, beam * width * wave.height}),
                method, sums);
      }
    }
  }
  if (method.kernel == Kernel::nearest) gather_nearest(samples, pose, cutoff, sums);
}

}  // namespace reference
