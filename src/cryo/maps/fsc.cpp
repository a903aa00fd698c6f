#include "cryo/maps/fsc.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/log.hpp"
#include "base/maths/random.hpp"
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

constexpr double randomised_below = 0.8;
// The mask smears the edge of the random phases over about this many shells.
constexpr std::size_t smeared_shells = 2;

struct ShellSums {
  double cross = 0;
  double first = 0;
  double second = 0;
};

/// Of a sample of a transform, whose `y` and `z` are in FFT order.
std::size_t squared_radius(std::size_t x, std::size_t y, std::size_t z, std::size_t side) {
  const auto squared = [&](std::size_t k) { return std::min(k, side - k) * std::min(k, side - k); };
  return x * x + squared(y) + squared(z);
}

void multiply(const io::Map& map, const io::Map& mask) {
  std::ranges::transform(map.values(), mask.values(), map.values().begin(), std::multiplies());
}

io::Map with_random_phases(const runtime::Engine& engine, const io::Map& map,
                           std::size_t first_shell, std::uint64_t series) {
  const std::size_t side = map.side();
  const auto random_turn = [&](std::size_t x, std::size_t y, std::size_t z) {
    const std::uint64_t bits =
        Random(series, (x % side * side + y % side) * side + z % side).next();
    return static_cast<float>(bits >> 40U) * 0x1p-24F;
  };
  fft::VolumeFft transform(engine.loop(), map.values(), map.box());
  const std::size_t pitch = transform.pitch();
  io::Map result(map.box(), map.pixel_size());
  std::move(transform).filter_into(
      result.values(), [&](std::size_t x, fft::VolumeFft::Plane& plane) {
        for (std::size_t y = 0; y < side; ++y) {
          for (std::size_t z = 0; z < side; ++z) {
            if (squared_radius(x, y, z, side) < first_shell * first_shell) continue;
            // Odd in k, so that the map stays real.
            const float angle = 2 * std::numbers::pi_v<float> *
                                (random_turn(x, y, z) - random_turn(side - x, side - y, side - z));
            fft::Complex& value = plane[y * pitch + z];
            value = {value.re * std::cos(angle) - value.im * std::sin(angle),
                     value.re * std::sin(angle) + value.im * std::cos(angle)};
          }
        }
      });
  return result;
}

// The shells of a small map hold few independent values, so it takes the mean of several draws.
std::vector<double> correlation_of_mask(const runtime::Engine& engine, const io::Map& first,
                                        const io::Map& second, const io::Map& mask,
                                        std::size_t first_shell) {
  const auto draws =
      static_cast<std::uint64_t>(std::clamp(std::pow(200.0 / first.box(), 3), 1.0, 16.0));
  std::vector<double> mean(first.side() / 2 + 1);
  for (std::uint64_t draw = 0; draw < draws; ++draw) {
    const io::Map a = with_random_phases(engine, first, first_shell, 2 * draw);
    const io::Map b = with_random_phases(engine, second, first_shell, 2 * draw + 1);
    multiply(a, mask);
    multiply(b, mask);
    const FscCurve curve = correlate_shells(engine, a, b, 0);
    for (std::size_t i = 0; i < mean.size(); ++i)
      mean[i] += curve.shells[i] / static_cast<double>(draws);
  }
  return mean;
}

}  // namespace

FscCurve correlate_shells(const runtime::Engine& engine, const io::Map& first,
                          const io::Map& second, double pixel_size) {
  const fft::VolumeFft first_transform(engine.loop(), first.values(), first.box());
  const fft::VolumeFft second_transform(engine.loop(), second.values(), second.box());
  const std::size_t side = first.side();
  const std::size_t shells = side / 2 + 1;
  const std::size_t pitch = first_transform.pitch();

  std::vector<std::vector<ShellSums>> planes(shells, std::vector<ShellSums>(shells));
  engine.parallel_for(shells, [&](std::size_t x) {
    const fft::VolumeFft::Plane a = first_transform.finish(x);
    const fft::VolumeFft::Plane b = second_transform.finish(x);
    for (std::size_t y = 0; y < side; ++y) {
      for (std::size_t z = 0; z < side; ++z) {
        const auto r2 = static_cast<double>(4 * squared_radius(x, y, z, side));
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

FscCurve correlate_within_mask(const runtime::Engine& engine, const RunOptions& run,
                               const io::Map& first, const io::Map& second, const io::Map& mask,
                               double pixel_size, bool force_mask) {
  const FscCurve unmasked = correlate_shells(engine, first, second, pixel_size);
  const std::size_t first_random = unmasked.last_shell_above(randomised_below) + 1;
  const bool corrects = first_random < unmasked.shells.size();
  MaskedFsc parts{unmasked.shells};
  if (corrects) parts.randomised = correlation_of_mask(engine, first, second, mask, first_random);
  multiply(first, mask);
  multiply(second, mask);
  FscCurve curve = correlate_shells(engine, first, second, pixel_size);
  parts.masked = curve.shells;
  if (!corrects) parts.randomised = parts.masked;
  for (std::size_t i = first_random + smeared_shells; i < curve.shells.size(); ++i) {
    const double added = parts.randomised[i];
    curve.shells[i] = added < 1 ? std::max((parts.masked[i] - added) / (1 - added), -1.0) : 0;
  }
  parts.corrected = curve.shells;
  if (corrects) {
    log(run, LogLevel::info,
        "the FSC is corrected for the mask, with random phases from shell {} on", first_random);
  } else {
    log(run, LogLevel::info, "the unmasked FSC stays above {}, so the masked one is not corrected",
        randomised_below);
  }

  const std::size_t last = curve.last_shell_above(gold_standard);
  if (!force_mask && unmasked.last_shell_above(gold_standard) > last) {
    log(run, LogLevel::warning,
        "the unmasked FSC reaches further than the corrected one, and is given in its place; the "
        "mask may cut off the particle, and `force_mask` insists on it");
    curve.shells = unmasked.shells;
  } else if (corrects && last >= first_random && parts.randomised[last] > 0.1) {
    log(run, LogLevel::warning,
        "the mask alone gives an FSC of {:.2f} at the resolution; use a softer or wider one",
        parts.randomised[last]);
  }
  curve.with_mask = std::move(parts);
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
