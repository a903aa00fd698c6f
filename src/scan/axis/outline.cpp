#include "scan/axis/axis.hpp"

#include <cmath>
#include <numeric>
#include <valarray>

#include "base/maths/degrees.hpp"
#include "base/maths/quantile.hpp"
#include "scan/tasks/read_task.hpp"

namespace asterism::scan {
namespace {

/// A quantile of the second differences at every `stride`th value, scaled to the deviation of
/// noise.
template <class T>
double roughness_of(const std::vector<T>& values, std::size_t stride, double share) {
  std::vector<T> differences;
  for (std::size_t i = 1; i + 1 < values.size(); i += stride)
    differences.push_back(std::abs(values[i - 1] - 2 * values[i] + values[i + 1]));
  return quantile(differences, share) / 1.65;
}

// Most second differences along the rows see no edge of the sample.
double noise_of(const Profiles& rows) {
  return roughness_of(rows.values, rows.values.size() / 20000 + 1, 0.5);
}

Profiles mean_lines(const Profiles& rows, int count) {
  const auto width = static_cast<std::size_t>(rows.width);
  const auto band = static_cast<std::size_t>(count);
  Profiles means{rows.width, std::vector<float>(rows.values.size() / band)};
  for (std::size_t i = 0; i < rows.values.size(); ++i)
    means.values[i / width / band * width + i % width] +=
        rows.values[i] / static_cast<float>(count);
  return means;
}

using Numbers = std::valarray<double>;

/// The least-squares fit of c + a cos + b sin, as a weight for each value that gives c.
Numbers weights_of_constant(const Numbers& radians, Numbers values, double& scatter) {
  const auto take_out = [](const Numbers& basis, Numbers& from) {
    from -= (basis * from).sum() / (basis * basis).sum() * basis;
  };
  Numbers cosines = std::cos(radians);
  Numbers sines = std::sin(radians);
  Numbers ones(1.0, radians.size());
  take_out(cosines, sines);
  for (const Numbers* basis : {&cosines, &sines}) take_out(*basis, ones);
  for (const Numbers* basis : {&cosines, &sines, &ones}) take_out(*basis, values);
  scatter = std::sqrt((values * values).sum() / static_cast<double>(values.size() - 3));
  return ones / (ones * ones).sum();
}

}  // namespace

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
  const Numbers columns(centres.data(), centres.size());
  const Numbers weights = weights_of_constant(
      Numbers(angles.data(), angles.size()) * radians_per_degree, columns, scatter);
  const double gain = std::abs(weights).sum();
  const double mass = std::abs(quantile(masses, 0.5));
  // What is the same in all views leaves no trace in the fit: a slanting background, and stripes.
  // A mass that changes shows that the values are not linear, or that the sample is cut.
  const double fixed = std::abs(slant) * width * width / 12 +
                       4.4 * roughness_of(mean, 1, 0.3) * std::sqrt(std::pow(width, 3) / 12);
  const double change = (quantile(masses, 0.9) - quantile(masses, 0.1)) / mass;
  const double error = 0.5 * (fixed / mass + gain * (2 * scatter + change * width / 20));
  if (!(error < width)) return {};
  return {(weights * columns).sum(), error};
}

Outline find_outline(const Sampler& sampler) {
  const Scan& scan = sampler.scan();
  const int width = scan.frame_width();
  std::vector<Blend> blends;
  std::vector<double> angles;
  for (const int view : spread_views(scan, 24)) {
    blends.push_back({{view, 1}});
    angles.push_back(scan.angles[static_cast<std::size_t>(
        std::ranges::lower_bound(scan.view_numbers, view) - scan.view_numbers.begin())]);
  }
  const Profiles rows = ProfileCache(sampler, sampler.rows().count).of(blends);
  const Profiles views = mean_lines(rows, sampler.rows().count);
  const double power =
      std::inner_product(rows.values.begin(), rows.values.end(), rows.values.begin(), 0.0);
  Outline outline;
  if (power > 0)
    outline.noise = noise_of(rows) / std::sqrt(power / static_cast<double>(rows.values.size()));
  if (width < 16) return outline;
  outline.centre_of_mass = centre_from_mass(views, angles);

  const Profiles smooth = views.smoothed(1);
  const double low = quantile(smooth.values, 0.01);
  const double high = quantile(smooth.values, 0.99);
  const int run = std::max(width / 64, 2);
  const double scatter = 4 * noise_of(views) / std::sqrt(run);
  // Counts have air at 0, but the line integrals of a microscope may have it anywhere below.
  const double air = low < -0.25 * (high - low) ? low : 0;
  const double least =
      std::max(0.1 * (high - air), scan.signal == Signal::line_integrals ? 0 : 0.02) + scatter;
  std::array<double, 2> levels{};
  bool are_flat = true;
  for (std::size_t side = 0; side < 2; ++side) {
    std::vector<double> outer;
    double rise = 0;
    for (auto line = smooth.values.begin(); line < smooth.values.end(); line += width) {
      const auto mean_from = [&](int x) {
        const auto first = line + (side == 0 ? x : width - x - run);
        return std::reduce(first, first + run, 0.0) / run;
      };
      outer.push_back(mean_from(0));
      rise += (mean_from(2 * run) - outer.back()) / static_cast<double>(angles.size());
    }
    levels[side] = quantile(outer, 0.5);
    // Air is level, and the same in all views but for the beam's drift.
    const bool is_flat = std::abs(rise) < 0.01 * (high - low) + scatter / 2 &&
                         quantile(outer, 0.9) - low < 0.1 * (high - low) + 2 * scatter;
    outline.is_cut[side] = !is_flat && quantile(outer, 0.9) - air > least;
    are_flat = are_flat && is_flat;
  }
  const double level = std::min(levels[0], levels[1]);
  if (are_flat && high - low > 4 * scatter && std::abs(level) > 0.25 * (high - low))
    outline.background = level;
  return outline;
}

}  // namespace asterism::scan
