#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simulate/photons.cpp"
#include "simulate/photons.hpp"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// After highway.h.
#include <hwy/contrib/math/math-inl.h>

#include <algorithm>
#include <cstring>

HWY_BEFORE_NAMESPACE();
namespace asterism::simulate::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// The same on every processor, so that a seed gives the same draws.
constexpr std::size_t together = 16;
constexpr float largest_exact_mean = 64;

using Floats = hn::CappedTag<float, together>;

// Inverts the distribution, a count at a time in every lane.
HWY_INLINE hn::Vec<Floats> invert(hn::Vec<Floats> mean, hn::Vec<Floats> chance) {
  const Floats d;
  auto probability = hn::Exp(d, hn::Neg(mean));
  auto count = hn::Zero(d);
  for (float next = 1;; ++next) {
    // Rounding may leave a little of the chance that no count would use up.
    const auto has_tail = hn::Or(probability > hn::Set(d, 1e-8F), hn::Set(d, next) < mean);
    chance -= probability;
    const auto goes_on = hn::And(chance >= hn::Zero(d), has_tail);
    if (hn::AllFalse(d, goes_on)) return count;
    count += hn::IfThenElseZero(goes_on, hn::Set(d, 1));
    probability = hn::IfThenElseZero(goes_on, probability * mean * hn::Set(d, 1 / next));
  }
}

std::uint32_t draw_many(double mean, Random& random) {
  const auto uniform = [&] { return static_cast<double>((random.next() >> 11U) + 1) * 0x1p-53; };
  const double radius = std::sqrt(-2 * std::log(uniform()));
  const double normal = radius * std::cos(2 * std::numbers::pi * uniform());
  const double count = mean + std::sqrt(mean) * normal + (normal * normal - 1) / 6;
  return static_cast<std::uint32_t>(std::clamp(std::round(count), 0.0, double{UINT32_MAX}));
}

}  // namespace

void photons_kernel(std::span<const float> means, Random& random, std::uint32_t* counts) {
  const Floats d;
  for (std::size_t first = 0; first < means.size(); first += together) {
    const std::size_t count = std::min(together, means.size() - first);
    std::uint64_t draws[together / 2];
    for (std::uint64_t& draw : draws) draw = random.next();
    std::uint32_t bits[together];
    std::memcpy(bits, draws, sizeof bits);
    HWY_ALIGN float chances[together];
    HWY_ALIGN float values[together] = {};
    for (std::size_t i = 0; i < together; ++i)
      chances[i] = static_cast<float>(static_cast<int>(bits[i] >> 8U)) * 0x1p-24F;
    int many = 0;
    for (std::size_t i = 0; i < count; ++i) {
      many += means[first + i] > largest_exact_mean ? 1 : 0;
      values[i] = means[first + i] > largest_exact_mean ? 0 : means[first + i];
    }
    for (std::size_t i = 0; i < together; i += hn::Lanes(d))
      hn::Store(invert(hn::Load(d, values + i), hn::Load(d, chances + i)), d, values + i);
    for (std::size_t i = 0; i < count; ++i)
      counts[first + i] = static_cast<std::uint32_t>(static_cast<int>(values[i]));
    for (std::size_t i = first; many > 0 && i < first + count; ++i) {
      if (means[i] > largest_exact_mean) counts[i] = draw_many(means[i], random);
    }
  }
}

}  // namespace asterism::simulate::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace asterism::simulate {

HWY_EXPORT(photons_kernel);

void count_photons(std::span<const float> means, Random& random, std::uint32_t* counts) {
  HWY_DYNAMIC_DISPATCH(photons_kernel)(means, random, counts);
}

}  // namespace asterism::simulate
#endif
