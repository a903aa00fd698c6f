#include "cryo/maps/fsc.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/log.hpp"
#include "cryo/maps/random_phases.hpp"
#include "fft/volume_fft.hpp"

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

// The mask smears the edge of the random phases over about this many shells.
constexpr std::size_t smeared_shells = 2;

struct ShellSums {
  double cross = 0;
  double first = 0;
  double second = 0;
};

std::vector<double> correlation_of_mask(const runtime::Engine& engine, const io::Map& first,
                                        const io::Map& second, const io::Map& mask,
                                        std::size_t first_shell) {
  RandomPhases phases(first_shell);
  const io::Map a = phases.apply(engine, first);
  const io::Map b = phases.apply(engine, second);
  return correlate_shells(engine, a, b, 0, mask.values()).shells;
}

}  // namespace

FscCurve correlate_shells(const runtime::Engine& engine, const io::Map& first,
                          const io::Map& second, double pixel_size, std::span<const float> mask) {
  const fft::VolumeFft first_transform(engine.loop(), first.values(), first.box(), mask);
  const fft::VolumeFft second_transform(engine.loop(), second.values(), second.box(), mask);
  const std::size_t side = first.side();
  const std::size_t shells = side / 2 + 1;
  std::vector<std::uint16_t> shell_at(shells * (shells - 1) + 1);
  for (std::size_t i = 0; i < shell_at.size(); ++i)
    shell_at[i] = static_cast<std::uint16_t>(shell_of(i));

  std::vector<std::vector<ShellSums>> planes(shells, std::vector<ShellSums>(shells));
  engine.parallel_for(shells, [&](std::size_t x) {
    const fft::VolumeFft::Plane a = first_transform.finish(x);
    const fft::VolumeFft::Plane b = second_transform.finish(x);
    first_transform.grid().for_each_sample(x, [&](std::size_t i, std::size_t squared_radius) {
      if (squared_radius >= shell_at.size()) return;
      const auto dot = [&](const fft::VolumeFft::Plane& p, const fft::VolumeFft::Plane& q) {
        return static_cast<double>(p[i].re) * q[i].re + static_cast<double>(p[i].im) * q[i].im;
      };
      ShellSums& sums = planes[x][shell_at[squared_radius]];
      sums.cross += dot(a, b);
      sums.first += dot(a, a);
      sums.second += dot(b, b);
    });
  });

  FscCurve curve{first.box(), pixel_size, {}};
  for (std::size_t shell = 0; shell < shells; ++shell) {
    // Each sample with kx >= 0 counts once, as in RELION.
    ShellSums sums;
    for (std::size_t x = 0; x < shells; ++x) {
      sums.cross += planes[x][shell].cross;
      sums.first += planes[x][shell].first;
      sums.second += planes[x][shell].second;
    }
    const double power = sums.first * sums.second;
    curve.shells.push_back(power > 0 ? sums.cross / std::sqrt(power) : 0);
  }
  // The means say nothing about resolution, and trilinear maps have none.
  curve.shells.front() = 1;
  return curve;
}

bool CorrectedFsc::is_too_tight() const {
  const std::size_t last = curve.last_shell_above(gold_standard);
  return last >= first_random_shell && curve.with_mask.value().randomised[last] > 0.1;
}

CorrectedFsc correlate_within_mask(const runtime::Engine& engine, const io::Map& first,
                                   const io::Map& second, const io::Map& mask,
                                   const FscCurve& unmasked, double randomise_below) {
  const std::size_t first_random = unmasked.last_shell_above(randomise_below) + 1;
  FscCurve curve = correlate_shells(engine, first, second, unmasked.pixel_size, mask.values());
  MaskedFsc parts{unmasked.shells, curve.shells, curve.shells};
  if (first_random < curve.shells.size())
    parts.randomised = correlation_of_mask(engine, first, second, mask, first_random);
  for (std::size_t i = first_random + smeared_shells; i < curve.shells.size(); ++i) {
    const double added = parts.randomised[i];
    curve.shells[i] = added < 1 ? std::max((parts.masked[i] - added) / (1 - added), -1.0) : 0;
  }
  parts.corrected = curve.shells;
  curve.with_mask = std::move(parts);
  return {curve, first_random};
}

FscCurve judge_mask(const RunOptions& run, const CorrectedFsc& corrected, bool force_mask) {
  if (corrected.first_random_shell < corrected.curve.shells.size()) {
    log(run, LogLevel::info,
        "the FSC is corrected for the mask, with random phases from shell {} on",
        corrected.first_random_shell);
  } else {
    log(run, LogLevel::info, "the unmasked FSC stays high, so the masked one is not corrected");
  }
  const MaskedFsc& parts = corrected.curve.with_mask.value();
  FscCurve unmasked = corrected.curve;
  unmasked.shells = parts.unmasked;
  const std::size_t last = corrected.curve.last_shell_above(gold_standard);
  if (!force_mask && unmasked.last_shell_above(gold_standard) > last) {
    log(run, LogLevel::warning,
        "the unmasked FSC reaches further than the corrected one, and is given in its place; the "
        "mask may cut off the particle, and `force_mask` insists on it");
    return unmasked;
  }
  if (corrected.is_too_tight()) {
    log(run, LogLevel::warning,
        "the mask alone gives an FSC of {:.2f} at the resolution; use a softer or wider one",
        parts.randomised[last]);
  }
  return corrected.curve;
}

io::LineChart chart_of(const FscCurve& curve, const std::string& title) {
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
  const auto add = [&](const char* name, const std::vector<double>& shells) {
    io::ChartCurve& drawn = chart.curves.emplace_back(io::ChartCurve{name});
    for (int shell = 0; const double fsc : shells)
      drawn.points.emplace_back(shell++ / (curve.box * (in_angstrom ? curve.pixel_size : 1)), fsc);
  };
  if (const std::optional<MaskedFsc>& mask = curve.with_mask) {
    add("corrected", mask->corrected);
    add("unmasked", mask->unmasked);
    add("masked", mask->masked);
    add("random phases", mask->randomised);
  } else {
    add("", curve.shells);
  }
  return chart;
}

}  // namespace cryo
}  // namespace asterism
