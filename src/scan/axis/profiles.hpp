#pragma once

#include <map>

#include "scan/sampler.hpp"

namespace asterism::scan {

/// Line integrals along some lines across the axis, each the mean of a band of rows.
struct Profiles {
  int width = 0;
  std::vector<float> values;

  /// A median of three, which drops hot pixels and single stripes, and then a blur whose deviation
  /// is about `scale` pixels.
  [[nodiscard]] Profiles smoothed(int scale) const;
};

/// Stored views and their factors.
using Blend = std::vector<std::pair<int, double>>;

/// The profiles of views, each read once.
class ProfileCache {
 public:
  /// The sampler's rows are averaged down to so many lines, and its columns in runs of `run`.
  ProfileCache(const Sampler& sampler, int most_lines, int run = 1);

  /// One after another.
  Profiles of(const std::vector<Blend>& blends);

  /// Reads these together, on all cores.
  void load(std::vector<int> views);

  /// For a blend of more views than could be kept.
  [[nodiscard]] Profiles sum(const Blend& blend) const;

  [[nodiscard]] int rows_per_line() const { return band_; }

 private:
  [[nodiscard]] Profiles reduced(std::span<const float> view) const;

  const Sampler& sampler_;
  int band_;
  int run_;
  std::map<int, Profiles> known_;
};

/// The axis about which two sets of profiles mirror each other best, and how well they do.
struct MirrorMatch {
  /// Of the axis, and its standard deviation.
  double column;
  double deviation;
  /// The variance of their difference over the sum of their own: 0 for a perfect match, and about 1
  /// for none.
  double mismatch;
  /// It lies within the range that was searched, and no other column fits nearly as well.
  bool is_distinct;
};

/// Searches the columns from `least` to `most`. Both were smoothed by `scale`. Each line's mean is
/// left out, so that a beam that fades during the scan does no harm.
MirrorMatch match_mirrors(const runtime::Engine& engine, const Profiles& first,
                          const Profiles& second, int scale, double least, double most);

/// The mismatch of two sets as they are.
double mismatch_between(const Profiles& first, Profiles second);

}  // namespace asterism::scan
