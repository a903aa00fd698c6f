#include "scan/axis/outline.hpp"

#include <cmath>
#include <numeric>

#include "base/maths/quantile.hpp"
#include "scan/tasks/read_task.hpp"

namespace asterism::scan {
namespace {

// From second differences along the rows, of which most see no edge of the sample.
double noise_of(const Profiles& rows) {
  std::vector<float> differences;
  const std::size_t stride = rows.values.size() / 20000 + 1;
  for (std::size_t i = 1; i + 1 < rows.values.size(); i += stride)
    differences.push_back(std::abs(rows.values[i - 1] - 2 * rows.values[i] + rows.values[i + 1]));
  return quantile(differences, 0.5) / 1.65;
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

}  // namespace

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
