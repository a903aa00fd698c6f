#include "scan/axis/axis.hpp"

#include <cmath>

#include "scan/axis/profiles.hpp"

namespace asterism::scan {
namespace {

/// Fewer views than these are too far apart to show that they close a turn.
constexpr int enough_views = 32;

class TurnFinder {
 public:
  TurnFinder(const Sampler& sampler, const std::vector<int>& views)
      : sampler_(sampler),
        views_(views),
        cache_(sampler, 16, divide_up(sampler.scan().frame_width(), 512)) {
    std::vector<int> needed;
    for (int i = 0; i < 4; ++i) {
      for (const int view :
           {i, count_ - 1 - i, eighth(i), eighth(i) + count_ / 2, eighth(i) + (count_ - 1) / 2})
        needed.push_back(views_[static_cast<std::size_t>(view)]);
    }
    cache_.load(needed);
    // The blur at which views differ most from each other, for their noise.
    double contrast = -1;
    int best = 1;
    for (scale_ = 1; scale_ <= 8 && (scale_ == 1 || 32 * scale_ <= at(0).width); scale_ *= 2) {
      const double own = std::min(far() / (step() + 1e-9), 100.0);
      if (own > 1.2 * contrast) std::tie(contrast, best) = std::pair(own, scale_);
    }
    scale_ = best;
  }

  AngularRange decide(bool half_turn) {
    const double near = step();
    const double apart = far();
    const double tolerance = 2.5 * near + 0.02 * apart + 0.001;
    const bool is_clear = tolerance < 0.5 * apart;
    const MirrorMatch ends = mirror(at(count_ - 1), at(0));
    const bool is_whole = mismatch_between(at(count_ - 1), at(0)) <= tolerance;
    const bool is_half = half_turn && ends.mismatch <= tolerance + 0.02 * apart;

    if (is_whole && half_turn) {
      const Profiles first = eighths_after(0);
      const Profiles second = eighths_after(count_);
      const Profiles second_if_closed = eighths_after(count_ - 1);
      const double opposite = std::min(mirror(first, second, true).mismatch,
                                       mirror(first, second_if_closed, true).mismatch);
      const double same = mismatch_between(first, second);
      if (opposite <= 1.2 * near + 0.002 && opposite < 0.3 * same) return with_end(360, {});
      // The views come round again halfway, so the sample's symmetry hides the range.
      if (is_clear && same <= tolerance) return {};
      if (is_clear && !is_half) return opposite < 0.5 * same ? with_end(360, {}) : AngularRange{};
      if (opposite <= tolerance && opposite < 0.3 * std::min(same, ends.mismatch))
        return with_end(360, {});
    }
    if (is_clear && is_half) return with_end(180, ends);
    if (is_clear) return is_whole ? with_end(360, {}) : AngularRange{};
    // Noise that hides everything gives no ground to go on, unless there are few views anyway.
    if (count_ >= enough_views && near > 0.5 && !is_blank()) return {};
    if (is_half) return {180, false, true};
    return is_whole ? AngularRange{360, false, true} : AngularRange{};
  }

 private:
  [[nodiscard]] int eighth(int i) const { return i * (count_ - 1) / 8; }

  Profiles at(int view) {
    return cache_.of({{{views_[static_cast<std::size_t>(view)], 1}}}).smoothed(scale_);
  }

  /// The views that are half of so many steps after each of the first four eighths.
  Profiles eighths_after(int steps) {
    std::vector<Blend> blends;
    for (const int view : {eighth(0), eighth(1), eighth(2), eighth(3)}) {
      const auto number = [&](int after) { return views_[static_cast<std::size_t>(view + after)]; };
      blends.push_back({{number(steps / 2), 0.5}, {number((steps + 1) / 2), 0.5}});
    }
    return cache_.of(blends).smoothed(scale_);
  }

  bool is_blank() {
    const auto [least, most] = std::ranges::minmax(at(0).values);
    return least == most;
  }

  double step() {
    return std::max(mismatch_between(at(0), at(1)),
                    mismatch_between(at(count_ - 2), at(count_ - 1)));
  }

  double far() {
    double sum = 0;
    for (const auto& [a, b] : {std::pair(0, 1), {0, 2}, {0, 3}, {1, 3}})
      sum += mismatch_between(at(eighth(a)), at(eighth(b))) / 4;
    return sum;
  }

  MirrorMatch mirror(const Profiles& first, const Profiles& second, bool anywhere = false) const {
    const double edge = first.width / (anywhere ? 25.0 : 6.0);
    return match_mirrors(sampler_.engine(), first, second, scale_, edge, first.width - edge);
  }

  /// The first views as they would follow the last: as they are, or mirrored about this column.
  Profiles continued(int view, const std::optional<MirrorMatch>& axis) {
    const Profiles own = at(view);
    Profiles result = own;
    for (std::size_t i = 0; axis && i < own.values.size(); ++i) {
      const int x = static_cast<int>(i) % own.width;
      const double place = 2 * axis->column - 1 - x;
      const float* line = &own.values[i] - x;
      const auto left = static_cast<int>(std::floor(place));
      result.values[i] =
          left < 0 || left + 1 >= own.width
              ? NAN
              : std::lerp(line[left], line[left + 1], static_cast<float>(place - left));
    }
    return result;
  }

  // The jump from the last view to the first is no step with the end point, and one step without.
  // Both are measured along the change over several views, whose noise is not theirs.
  AngularRange with_end(int degrees, const std::optional<MirrorMatch>& axis) {
    const std::array<Profiles, 3> last = {at(count_ - 1), at(count_ - 2), at(count_ - 3)};
    const std::array<Profiles, 3> next = {continued(0, axis), continued(1, axis),
                                          continued(2, axis)};
    std::vector<std::array<double, 4>> terms;
    double along = 0;
    double slopes = 1e-300;
    for (std::size_t i = 1; i + 1 < last[0].values.size(); ++i) {
      const double change = next[2].values[i] - last[2].values[i];
      const double slope = last[2].values[i + 1] - last[2].values[i - 1] + next[2].values[i + 1] -
                           next[2].values[i - 1];
      const int x = static_cast<int>(i) % last[0].width;
      if (std::isnan(change + slope) || x == 0 || x + 1 == last[0].width) continue;
      const double step =
          (last[0].values[i] - last[1].values[i] + next[1].values[i] - next[0].values[i]) / 2.0;
      terms.push_back({change, slope, step, next[0].values[i] - last[0].values[i]});
      along += change * slope;
      slopes += slope * slope;
    }
    // A mirror's centre has taken up any plain shift, and the beam may have faded.
    double mean = 0;
    double offset = 0;
    for (auto& [change, slope, step, jump] : terms) {
      change -= axis ? along / slopes * slope : 0;
      mean += change / static_cast<double>(terms.size());
      offset += jump / static_cast<double>(terms.size());
    }
    double steps = 0;
    double jumps = 0;
    double changes = 0;
    double noise = 0;
    for (const auto& [change, slope, step, jump] : terms) {
      steps += (change - mean) * step;
      jumps += (change - mean) * jump;
      changes += (change - mean) * (change - mean);
      noise += (jump - offset) * (jump - offset) / static_cast<double>(terms.size());
    }
    const double deviation = std::sqrt(3.5 * scale_ * noise * changes);
    // A mirror image also differs by the detector's stripes, so it has to come closer.
    const bool stands_still = std::abs(jumps) < (axis ? 0.15 : 0.4) * steps;
    return {degrees, stands_still && jumps + 2.5 * deviation < 0.75 * steps, false};
  }

  const Sampler& sampler_;
  const std::vector<int>& views_;
  int count_ = static_cast<int>(views_.size());
  ProfileCache cache_;
  int scale_ = 1;
};

}  // namespace

AngularRange find_turn(const Sampler& sampler, const std::vector<int>& views, bool half_turn) {
  const AngularRange assumed{half_turn ? 180 : 360, false, true};
  if (views.size() < 9 || sampler.scan().frame_width() < 8) return assumed;
  AngularRange turn = TurnFinder(sampler, views).decide(half_turn);
  turn.is_assumed =
      turn.is_assumed || (std::ssize(views) < enough_views && turn.degrees == assumed.degrees);
  return turn;
}

}  // namespace asterism::scan
