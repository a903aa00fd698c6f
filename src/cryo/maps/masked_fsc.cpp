#include "cryo/maps/masked_fsc.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/log.hpp"
#include "base/maths/random.hpp"
#include "cryo/maps/fsc.hpp"
#include "fft/volume_fft.hpp"

namespace asterism::cryo {
namespace {

constexpr double randomised_below = 0.8;
// The mask smears the edge of the random phases over about this many shells.
constexpr std::size_t smeared_shells = 2;

void multiply(const io::Map& map, const io::Map& mask) {
  std::ranges::transform(map.values(), mask.values(), map.values().begin(), std::multiplies());
}

io::Map with_random_phases(const runtime::Engine& engine, const io::Map& map,
                           std::size_t first_shell, std::uint64_t series) {
  const std::size_t side = map.side();
  const auto squared = [&](std::size_t k) { return std::min(k, side - k) * std::min(k, side - k); };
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
            if (x * x + squared(y) + squared(z) < first_shell * first_shell) continue;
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

}  // namespace asterism::cryo
