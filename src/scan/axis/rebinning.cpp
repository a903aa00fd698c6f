// The ray at the angle γ from the axis in a fan's view β is one of the parallel view β - γ, and
// passes the axis at a distance that is proportional to sin γ.

#include <numeric>

#include "base/maths/degrees.hpp"
#include "scan/angles.hpp"
#include "scan/axis/axis.hpp"
#include "scan/axis/profiles.hpp"

namespace asterism::scan {
namespace {

/// One line of a fan's views, from which it makes parallel ones.
class Rebinner {
 public:
  Rebinner(const Sampler& sampler, double source_distance)
      : width_(sampler.scan().frame_width()), distance_(source_distance) {
    constexpr std::size_t most_views = 256;
    const std::vector<Stop> stops = find_stops(sampler.scan().angles, 360);
    std::vector<Blend> blends;
    for (std::size_t i = 0; i < stops.size(); i += divide_up(stops.size(), most_views)) {
      const auto view = static_cast<std::size_t>(stops[i].views[0]);
      angles_.push_back(stops[i].angle);
      blends.push_back({{sampler.scan().view_numbers[view], 1}});
    }
    values_ = ProfileCache(sampler, 1).of(blends).values;
    // The level of air may drift, which would slant the parallel views.
    const int edge = std::max(width_ / 32, 2);
    for (auto line = values_.begin(); line < values_.end(); line += width_) {
      const float air =
          (std::reduce(line, line + edge) + std::reduce(line + width_ - edge, line + width_)) /
          static_cast<float>(2 * edge);
      std::for_each(line, line + width_, [&](float& value) { value -= air; });
    }
  }

  /// Mirrored views are those of a mirrored sample that turns the other way.
  void mirror() {
    for (auto line = values_.begin(); line < values_.end(); line += width_)
      std::reverse(line, line + width_);
  }

  [[nodiscard]] CentreEstimate search() const {
    CentreEstimate found{width_ / 2.0};
    double change = 0;
    for (int round = 0; round < 4; ++round) {
      const CentreEstimate next = improve(found.column);
      if (!(next.error < width_ && next.column > 0 && next.column < width_)) return {};
      change = std::abs(next.column - found.column);
      found = next;
    }
    return {found.column, found.error + change};
  }

 private:
  /// The centre that the parallel views show, if they are made for this one.
  [[nodiscard]] CentreEstimate improve(double centre) const {
    const double left = std::atan((0.5 - centre) / distance_);
    const double right = std::atan((width_ - 0.5 - centre) / distance_);
    // Only these parallel views have all their rays.
    const double first = angles_.front() - left / radians_per_degree;
    const double span = angles_.back() - right / radians_per_degree - first;
    if (!(span > 0) || angles_.size() < 8) return {};

    // The mean of neighbouring views has less noise, and its centre of mass moves on a sine too.
    const std::size_t count = std::min<std::size_t>(angles_.size(), 24);
    const std::size_t each = divide_up(angles_.size(), count);
    const double step = span / static_cast<double>(count);
    const double pitch = (std::sin(right) - std::sin(left)) / (width_ - 1);
    Profiles views{width_, {}};
    std::vector<double> angles;
    for (std::size_t view = 0; view < count; ++view) {
      angles.push_back(first + step * (static_cast<double>(view) + 0.5));
      for (int x = 0; x < width_; ++x)
        views.values.push_back(
            mean_ray(angles.back(), step, each, centre, std::asin(std::sin(left) + x * pitch)));
    }
    const CentreEstimate found = centre_from_mass(views, angles);
    return {centre + distance_ * (std::sin(left) + (found.column - 0.5) * pitch), found.error};
  }

  /// Over so many parallel views within `breadth` degrees around one.
  [[nodiscard]] float mean_ray(double angle, double breadth, std::size_t count, double centre,
                               double gamma) const {
    const double column = centre + distance_ * std::tan(gamma) - 0.5;
    const auto parts = static_cast<double>(count);
    double sum = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const double offset = breadth * ((static_cast<double>(i) + 0.5) / parts - 0.5);
      sum += interpolate(angle + offset + gamma / radians_per_degree, column);
    }
    return static_cast<float>(sum / parts);
  }

  [[nodiscard]] double interpolate(double angle, double column) const {
    const auto after = static_cast<std::size_t>(
        std::upper_bound(angles_.begin() + 1, angles_.end() - 1, angle) - angles_.begin());
    const int x = std::clamp(static_cast<int>(column), 0, width_ - 2);
    const auto in_view = [&](std::size_t view) {
      const float* line = &values_[view * static_cast<std::size_t>(width_)];
      return std::lerp(line[x], line[x + 1], column - x);
    };
    return std::lerp(in_view(after - 1), in_view(after),
                     (angle - angles_[after - 1]) / (angles_[after] - angles_[after - 1]));
  }

  int width_;
  double distance_;
  std::vector<double> angles_;
  std::vector<float> values_;
};

}  // namespace

std::array<CentreEstimate, 2> centres_from_rebinning(const Sampler& sampler,
                                                     double source_distance) {
  if (sampler.scan().frame_width() < 16) return {};
  Rebinner rebinner(sampler, source_distance);
  const CentreEstimate as_given = rebinner.search();
  rebinner.mirror();
  const CentreEstimate mirrored = rebinner.search();
  return {as_given, CentreEstimate{sampler.scan().frame_width() - mirrored.column, mirrored.error}};
}

}  // namespace asterism::scan
