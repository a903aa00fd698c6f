#include "scan/axis/axis.hpp"

#include <array>
#include <cmath>

#include "base/maths/degrees.hpp"

namespace asterism::scan {
namespace {

constexpr int lines_to_match = 64;
// The factors in the bounds were fitted on made-up scans with noise and stripes, where they come
// to three or more times the root mean square of the true error.
constexpr double deviations = 1.6;
constexpr std::array blur_scales = {1, 2, 4, 8, 16, 32};

class CentreSearch {
 public:
  CentreSearch(const Sampler& sampler, const Opposites& opposites)
      : sampler_(sampler), opposites_(opposites) {}

  /// More blur is tried until one match is good enough.
  void try_mirrors(const Profiles& first, const Profiles& second, double noise_factor) {
    for (const int scale : blur_scales) {
      if (is_done(scale)) return;
      const MirrorMatch found = search(first, second, scale);
      if (is_sound(found)) keep({found.column, noise_factor * deviations * found.deviation});
    }
  }

  // Ends that fall short of half a turn see the sample shifted, in proportion to the shortfall. So
  // they are matched at three shortfalls, and both the centre and the profiles are extrapolated to
  // none. Each of the two is right as long as the shifts are smaller than the blur.
  void try_ends() {
    ProfileCache cache(sampler_, lines_to_match);
    const double shortfall = std::max(180 - opposites_.span(), 0.0);
    for (const int breadth : {1, 3, 9}) {
      const int stride = std::max(breadth, static_cast<int>(shortfall / 2 / opposites_.step()));
      if (breadth > 1 && 3 * stride * opposites_.step() > 30) return;
      for (const int scale : blur_scales) {
        if (is_done(scale)) break;
        try_ends(cache, stride, breadth, scale);
      }
    }
  }

  [[nodiscard]] const CentreEstimate& best() const { return best_; }

 private:
  [[nodiscard]] bool is_done(int scale) const {
    return best_.error <= centre_tolerance / 3 || (scale > 1 && 32 * scale > width_);
  }

  static bool is_sound(const MirrorMatch& match) {
    return match.is_distinct && match.mismatch < 0.5;
  }

  void keep(const CentreEstimate& estimate) {
    // Blur lets an uneven background pull at the centre, so less of it is preferred.
    if (estimate.error < (best_.error <= centre_tolerance ? 0.7 : 1) * best_.error)
      best_ = estimate;
  }

  [[nodiscard]] MirrorMatch match(const Profiles& first, const Profiles& second, int scale,
                                  double least, double most) const {
    return match_mirrors(sampler_.engine(), first.smoothed(scale), second.smoothed(scale), scale,
                         least, most);
  }

  MirrorMatch search(const Profiles& first, const Profiles& second, int scale) {
    const double reach = width_ / 32.0 + 4 * scale;
    const MirrorMatch found = std::isnan(roughly_)
                                  ? match(first, second, scale, edge_, width_ - edge_)
                                  : match(first, second, scale, roughly_ - reach, roughly_ + reach);
    if (std::isnan(roughly_) && is_sound(found)) roughly_ = found.column;
    return found;
  }

  void try_ends(ProfileCache& cache, int stride, int breadth, int scale) {
    std::array<MirrorMatch, 3> found{};
    std::array<double, 3> sines{};
    std::array<std::array<Profiles, 2>, 3> ends;
    for (std::size_t i = 0; i < found.size(); ++i) {
      const auto [mirrors, shortfall] = opposites_.ends(static_cast<int>(i) * stride, breadth);
      sines[i] = std::sin(shortfall / 2 * radians_per_degree);
      if (breadth > 1 && width_ * sines[0] > 16 * scale) return;
      ends[i] = {cache.of(mirrors.first), cache.of(mirrors.second)};
      const double reach = 4 + scale + width_ * (sines[i] - sines[0]) / 2;
      found[i] = i == 0 ? search(ends[0][0], ends[0][1], scale)
                        : match(ends[i][0], ends[i][1], scale, found[0].column - reach,
                                found[0].column + reach);
      if (i == 0 ? !is_sound(found[0]) : !(found[i].deviation < width_ && sines[i] > sines[i - 1]))
        return;
    }
    const auto factor = [&](std::size_t i) { return sines[0] / (sines[i] - sines[0]); };
    const auto correction = [&](std::size_t i) {
      return factor(i) * (found[0].column - found[i].column);
    };
    for (std::size_t side = 0; side < 2; ++side) {
      std::vector<float>& outer = ends[0][side].values;
      for (std::size_t i = 0; i < outer.size(); ++i)
        outer[i] += static_cast<float>(factor(1)) * (outer[i] - ends[1][side].values[i]);
    }
    const double column = found[0].column + correction(1);
    const MirrorMatch check =
        match(ends[0][0], ends[0][1], scale, column - 4 - scale, column + 4 + scale);
    keep({(column + check.column) / 2,
          deviations * check.deviation + 0.7 * std::abs(column - check.column) +
              std::abs(correction(1) - correction(2)) + 0.03 * std::abs(correction(1))});
  }

  const Sampler& sampler_;
  const Opposites& opposites_;
  int width_ = sampler_.scan().frame_width();
  /// How close to an edge of the detector the axis is looked for.
  double edge_ = opposites_.span() > 270 ? std::max(width_ / 100.0, 4.0) : width_ / 6.0;
  CentreEstimate best_;
  /// Where the first sound match was; NaN until then.
  double roughly_ = NAN;
};

}  // namespace

CentreEstimate centre_from_mirrors(const Sampler& sampler, const Opposites& opposites, Beam beam) {
  CentreSearch search(sampler, opposites);
  if (beam != Beam::parallel) {
    const Profiles mean = ProfileCache(sampler, lines_to_match).sum(opposites.mean_view());
    search.try_mirrors(mean, mean, std::sqrt(2));
    return search.best();
  }
  const Mirrors mirrors = opposites.pairs(std::max(8, lines_to_match / sampler.rows().count));
  if (const auto pairs = static_cast<int>(mirrors.first.size()); pairs > 0) {
    ProfileCache cache(sampler, std::max(lines_to_match / pairs, 1));
    search.try_mirrors(cache.of(mirrors.first), cache.of(mirrors.second), 1);
  }
  if (opposites.span() >= 165 - opposites.step() && opposites.span() < 200) search.try_ends();
  return search.best();
}

CentreEstimate combined(const CentreEstimate& of_mirrors, const CentreEstimate& of_mass) {
  const double apart = std::abs(of_mirrors.column - of_mass.column);
  if (of_mirrors.error <= centre_tolerance / 3 || of_mass.error == HUGE_VAL) return of_mirrors;
  if (of_mirrors.error == HUGE_VAL) return of_mass;
  if (apart > of_mirrors.error + of_mass.error) return of_mirrors;
  const double error = std::hypot(of_mirrors.error, of_mass.error);
  return {std::lerp(of_mirrors.column, of_mass.column, std::pow(of_mirrors.error / error, 2)),
          of_mirrors.error * of_mass.error / error};
}

}  // namespace asterism::scan
