#include "cryo/maps/fsc.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "fft/volume_fft.hpp"
#include "io/plots/svg.hpp"

namespace asterism {

std::size_t FscCurve::last_shell_above(double threshold) const {
  std::size_t last = 0;
  while (last + 1 < shells.size() && shells[last + 1] >= threshold) ++last;
  return last;
}

std::optional<double> FscCurve::resolution(double threshold) const {
  const auto last = static_cast<double>(last_shell_above(threshold));
  return last > 0 ? std::optional(box * (pixel_size > 0 ? pixel_size : 1) / last) : std::nullopt;
}

bool FscCurve::never_falls_below(double threshold) const {
  return last_shell_above(threshold) >= last_measured_shell.value_or(shells.size() - 1);
}

std::string describe_resolution(std::optional<double> resolution, bool is_limit,
                                double pixel_size) {
  if (!resolution) return "none, the maps disagree from the first shell on";
  if (is_limit) return "not reached, the FSC never falls that low before Nyquist or the cutoff";
  return fmt::format("{:.2f} {}", *resolution, pixel_size > 0 ? "Å" : "pixels");
}

namespace cryo {
namespace {

struct ShellSums {
  double cross = 0;
  double first = 0;
  double second = 0;
};

}  // namespace

FscCurve correlate_shells(const runtime::Engine& engine, const io::Map& first,
                          const io::Map& second, double pixel_size) {
  const fft::VolumeFft first_transform(engine.loop(), first.values(), first.box());
  const fft::VolumeFft second_transform(engine.loop(), second.values(), second.box());
  const std::size_t side = first.side();
  const std::size_t shells = side / 2 + 1;
  const std::size_t pitch = first_transform.pitch();
  const auto squared = [&](std::size_t k) { return std::min(k, side - k) * std::min(k, side - k); };

  std::vector<std::vector<ShellSums>> planes(shells, std::vector<ShellSums>(shells));
  engine.parallel_for(shells, [&](std::size_t x) {
    const fft::VolumeFft::Plane a = first_transform.finish(x);
    const fft::VolumeFft::Plane b = second_transform.finish(x);
    for (std::size_t y = 0; y < side; ++y) {
      for (std::size_t z = 0; z < side; ++z) {
        const auto r2 = static_cast<double>(4 * (x * x + squared(y) + squared(z)));
        const std::size_t shell = (static_cast<std::size_t>(std::sqrt(r2)) + 1) / 2;
        if (shell >= shells) continue;
        const auto dot = [&](const fft::VolumeFft::Plane& p, const fft::VolumeFft::Plane& q) {
          const std::size_t i = y * pitch + z;
          return static_cast<double>(p[i].re) * q[i].re + static_cast<double>(p[i].im) * q[i].im;
        };
        planes[x][shell].cross += dot(a, b);
        planes[x][shell].first += dot(a, a);
        planes[x][shell].second += dot(b, b);
      }
    }
  });

  FscCurve curve{first.box(), pixel_size, {}};
  for (std::size_t shell = 0; shell < shells; ++shell) {
    ShellSums sums;
    for (std::size_t x = 0; x < shells; ++x) {
      // Every other plane also stands for its Friedel mates.
      const double copies = x == 0 || 2 * x == side ? 1 : 2;
      sums.cross += copies * planes[x][shell].cross;
      sums.first += copies * planes[x][shell].first;
      sums.second += copies * planes[x][shell].second;
    }
    const double power = sums.first * sums.second;
    curve.shells.push_back(power > 0 ? sums.cross / std::sqrt(power) : 0);
  }
  // The means say nothing about resolution, and trilinear maps have none.
  curve.shells.front() = 1;
  return curve;
}

std::string draw_fsc(const FscCurve& curve, const std::string& title) {
  const bool in_angstrom = curve.pixel_size > 0;
  const std::optional<double> resolution = curve.resolution(gold_standard);
  io::LineChart chart{
      resolution && !curve.never_falls_below(gold_standard)
          ? fmt::format("{}: {} at {}", title,
                        describe_resolution(resolution, false, curve.pixel_size), gold_standard)
          : title,
      in_angstrom ? "Spatial frequency (1/Å)" : "Spatial frequency (1/pixel)",
      "Fourier shell correlation",
      {},
      gold_standard};
  for (int shell = 0; const double fsc : curve.shells) {
    chart.points.emplace_back(shell++ / (curve.box * (in_angstrom ? curve.pixel_size : 1)), fsc);
  }
  return io::draw(chart);
}

}  // namespace cryo
}  // namespace asterism
