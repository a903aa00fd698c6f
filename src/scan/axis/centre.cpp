#include "scan/axis/centre.hpp"

#include <array>
#include <cmath>
#include <numeric>

#include "base/maths/degrees.hpp"
#include "base/maths/quantile.hpp"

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
      : sampler_(sampler), opposites_(opposites), width_(sampler.scan().frame_width()) {
    edge_ = opposites.span() > 270 ? std::max(width_ / 100.0, 4.0) : width_ / 6.0;
  }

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
  int width_;
  /// How close to an edge of the detector the axis is looked for.
  double edge_;
  CentreEstimate best_;
  /// Where the first sound match was.
  /// NaN until a first sound match.
  double roughly_ = NAN;
};

/// The least-squares fit of c + a cos + b sin, as a weight for each value that gives c.
std::vector<double> weights_of_constant(const std::vector<double>& angles,
                                        std::vector<double> values, double& scatter) {
  using Vector = std::vector<double>;
  const auto dot = [](const Vector& a, const Vector& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  const auto take_out = [&](const Vector& basis, Vector& from) {
    const double share = dot(basis, from) / dot(basis, basis);
    for (std::size_t i = 0; i < from.size(); ++i) from[i] -= share * basis[i];
  };
  Vector cosines;
  Vector sines;
  Vector ones(angles.size(), 1);
  for (const double angle : angles) {
    cosines.push_back(std::cos(angle * radians_per_degree));
    sines.push_back(std::sin(angle * radians_per_degree));
  }
  take_out(cosines, sines);
  for (const Vector* basis : {&cosines, &sines}) take_out(*basis, ones);
  for (const Vector* basis : {&cosines, &sines, &ones}) take_out(*basis, values);
  scatter = std::sqrt(dot(values, values) / static_cast<double>(values.size() - 3));
  const double norm = dot(ones, ones);
  for (double& weight : ones) weight /= norm;
  return ones;
}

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

CentreEstimate centre_from_mass(const Profiles& views, const std::vector<double>& angles) {
  const int width = views.width;
  const int edge = std::max(width / 32, 2);
  if (angles.size() < 8 || width < 8 * edge) return {};
  const auto count = static_cast<double>(angles.size());
  std::vector<double> mean(static_cast<std::size_t>(width));
  std::vector<double> centres;
  std::vector<double> masses;
  double slant = 0;
  for (auto line = views.values.begin(); line < views.values.end(); line += width) {
    const double left = std::reduce(line, line + edge, 0.0) / edge;
    const double right = std::reduce(line + width - edge, line + width, 0.0) / edge;
    double mass = 0;
    double moment = 0;
    for (int x = 0; x < width; ++x) {
      const double value = line[x] - (left + right) / 2;
      mass += value;
      moment += value * (x + 0.5);
      mean[static_cast<std::size_t>(x)] += value / count;
    }
    masses.push_back(mass);
    centres.push_back(moment / mass);
    slant += (right - left) / count;
  }
  double scatter = 0;
  const std::vector<double> weights = weights_of_constant(angles, centres, scatter);
  double gain = 0;
  for (const double weight : weights) gain += std::abs(weight);
  const double mass = std::abs(quantile(masses, 0.5));
  std::vector<double> stripes;
  for (std::size_t x = 1; x + 1 < mean.size(); ++x)
    stripes.push_back(std::abs(mean[x - 1] - 2 * mean[x] + mean[x + 1]) / 1.65);
  // What is the same in all views leaves no trace in the fit: a slanting background, and stripes.
  // A mass that changes shows that the values are not linear, or that the sample is cut.
  const double fixed = std::abs(slant) * width * width / 12 +
                       4.4 * quantile(stripes, 0.3) * std::sqrt(std::pow(width, 3) / 12);
  const double change = (quantile(masses, 0.9) - quantile(masses, 0.1)) / mass;
  const double error = 0.5 * (fixed / mass + gain * (2 * scatter + change * width / 20));
  if (!(error < width)) return {};
  return {std::inner_product(weights.begin(), weights.end(), centres.begin(), 0.0), error};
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
