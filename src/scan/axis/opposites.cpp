#include "scan/axis/opposites.hpp"

#include <cmath>

namespace asterism::scan {

void Opposites::add(const Stop& stop, double factor, Blend& blend) const {
  const std::size_t count = std::min<std::size_t>(stop.views.size(), 8);
  for (std::size_t i = 0; i < count; ++i) {
    blend.emplace_back(scan_.view_numbers[static_cast<std::size_t>(stop.views[i])],
                       factor / static_cast<double>(count));
  }
}

Mirrors Opposites::pairs(int most) const {
  struct Pair {
    const Stop* own;
    /// The opposite angle lies this share of the way from this stop to the next.
    const Stop* below;
    double share;
  };
  const double near = std::min(0.05 * step(), 0.05);
  std::vector<Pair> exact;
  std::vector<Pair> between;
  for (const Stop& stop : stops_) {
    const double angle = stop.angle + 180;
    const auto above = std::ranges::lower_bound(stops_, angle - near, {}, &Stop::angle);
    if (above == stops_.end()) break;
    const double gap = above->angle - above[-1].angle;
    if (above->angle <= angle + near) {
      exact.push_back({&stop, &*above, 0});
    } else if (gap <= 2.5 * step()) {
      between.push_back({&stop, &above[-1], (angle - above[-1].angle) / gap});
    }
  }
  const std::vector<Pair>& all =
      4 * exact.size() >= std::min<std::size_t>(between.size(), 32) ? exact : between;
  const std::size_t count = std::min(all.size(), static_cast<std::size_t>(most));
  Mirrors mirrors;
  for (std::size_t i = 0; i < count; ++i) {
    const Pair& pair = all[(2 * i + 1) * all.size() / (2 * count)];
    add(*pair.own, 1, mirrors.first.emplace_back());
    add(*pair.below, 1 - pair.share, mirrors.second.emplace_back());
    if (pair.share > 0) add(pair.below[1], pair.share, mirrors.second.back());
  }
  return mirrors;
}

Opposites::Ends Opposites::ends(int inward, int breadth) const {
  Ends ends{{std::vector<Blend>(1), std::vector<Blend>(1)}, 180};
  const double last = std::min(stops_.back().angle, stops_.front().angle + 180 + step() / 2);
  for (const double direction : {1, -1}) {
    const double middle = (direction > 0 ? stops_.front().angle : last) +
                          direction * (inward + (breadth - 1) / 2.0) * step();
    const auto distance = [&](const Stop& stop) { return std::abs(stop.angle - middle); };
    const double reach = std::max((breadth - 0.5) * step() / 2,
                                  distance(*std::ranges::min_element(stops_, {}, distance)));
    const auto is_near = [&](const Stop& stop) { return distance(stop) <= reach; };
    const double factor = 1 / static_cast<double>(std::ranges::count_if(stops_, is_near));
    for (const Stop& stop : stops_) {
      if (!is_near(stop)) continue;
      add(stop, factor, (direction > 0 ? ends.mirrors.first : ends.mirrors.second)[0]);
      ends.shortfall += direction * factor * stop.angle;
    }
  }
  return ends;
}

Blend Opposites::mean_view() const {
  Blend mean;
  for (const float weight : coverage_.weights)
    mean.emplace_back(scan_.view_numbers[mean.size()], weight);
  return mean;
}

}  // namespace asterism::scan
