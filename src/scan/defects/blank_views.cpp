#include "scan/defects/defects.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "base/fail.hpp"
#include "base/maths/quantile.hpp"

namespace asterism::scan {
namespace {

/// What some rows of a view show.
struct Look {
  /// The mean transmission; 1 for line integrals.
  double beam = NAN;
  /// Of the line integrals of short runs of columns.
  double contrast = NAN;
  double mean = NAN;
};

// Referring each row to its air would hide a beam that has gone.
Scan with_flats_only(Scan scan) {
  scan.air = {};
  scan.zinger_threshold = 0;
  return scan;
}

std::vector<Look> look_at(const runtime::Engine& engine, const Scan& scan,
                          const std::vector<int>& views, const Span& rows) {
  constexpr std::size_t runs = 32;
  const bool is_transmission = scan.signal != Signal::line_integrals;
  const auto width = static_cast<std::size_t>(scan.frame_width());
  const std::size_t run = std::max<std::size_t>(width / runs, 1);
  std::vector<Look> looks(views.size());
  const auto visitor = [&](std::size_t i, std::span<const float> view) {
    std::vector<double> means(width / run);
    for (auto row = view.begin(); row < view.end(); row += static_cast<std::ptrdiff_t>(width)) {
      for (auto first = row; double& mean : means) {
        const auto end = first + static_cast<std::ptrdiff_t>(run);
        mean +=
            std::reduce(std::exchange(first, end), end) / static_cast<double>(run * rows.size());
      }
    }
    const auto average = [&] {
      return std::reduce(means.begin(), means.end()) / static_cast<double>(means.size());
    };
    const double beam = is_transmission ? average() : 1;
    for (double& mean : means) mean = is_transmission ? -std::log(mean) : mean;
    looks[i] = {beam, quantile(means, 0.95) - quantile(means, 0.1), average()};
  };
  Sampler(engine, scan, rows).visit(views, visitor, false);
  return looks;
}

bool is_blank_beside(const Look& own, const Look& good) {
  return own.beam < 0.25 * good.beam || (own.contrast < 0.15 * good.contrast &&
                                         std::abs(own.mean - good.mean) > 0.1 * good.contrast);
}

// A frame without beam, or without a sample, compresses otherwise than the others.
std::vector<int> worth_unpacking(const Scan& scan, std::span<const std::uint32_t> stored_bytes) {
  if (stored_bytes.empty() || scan.sinograms) return scan.view_numbers;
  const std::size_t count = scan.view_numbers.size();
  std::vector<double> sizes;
  sizes.reserve(count);
  for (const int view : scan.view_numbers)
    sizes.push_back(
        stored_bytes[static_cast<std::size_t>(scan.pages.numbers[static_cast<std::size_t>(view)])]);
  const auto raw =
      static_cast<double>(scan.pages.frames->pixels() * bytes_of(scan.pages.frames->about.type));
  const double usual = quantile(sizes, 0.5);
  if (usual > 0.9 * raw || raw * static_cast<double>(count) < 3e7) return scan.view_numbers;
  const auto is_odd = [&](std::size_t i) {
    return i < count && std::abs(sizes[i] - usual) > 0.05 * usual;
  };
  std::vector<int> views;
  for (std::size_t i = 0; i < count; ++i) {
    if (i % (count / 12 + 1) == 0 || is_odd(i) || is_odd(i + 1) || is_odd(i - 1))
      views.push_back(scan.view_numbers[i]);
  }
  // If the usual frames are the blank ones, all must be seen.
  return 2 * views.size() > count ? scan.view_numbers : views;
}

}  // namespace

std::vector<int> find_blank_views(const runtime::Engine& engine, const Scan& given,
                                  std::span<const std::uint32_t> stored_bytes) {
  if (given.view_numbers.size() < 4 || given.frame_width() < 16) return {};
  const Scan scan = with_flats_only(given);
  const std::vector<int> views = worth_unpacking(scan, stored_bytes);
  const std::vector<Look> looks = look_at(engine, scan, views, scan.middle_rows(2));

  std::vector<double> values(looks.size());
  std::ranges::transform(looks, values.begin(), &Look::beam);
  const double beam = quantile(values, 0.9);
  values.clear();
  for (const Look& look : looks) {
    if (look.beam >= 0.15 * beam) values.push_back(look.contrast);
  }
  const double contrast = quantile(values, 0.75);
  const auto is_suspect = [&](std::size_t i) {
    return looks[i].beam < 0.15 * beam || looks[i].contrast < 0.12 * contrast;
  };

  // A plate that turns edge-on dims the views gradually. A blank one follows a good one at once.
  std::vector<int> suspects;
  std::optional<int> good;
  for (std::size_t first = 0, end = 1; first < looks.size(); first = end++) {
    if (!is_suspect(first)) continue;
    while (end < looks.size() && is_suspect(end)) ++end;
    bool is_abrupt = false;
    for (const auto& [own, other] :
         {std::pair(first, first - 1), {first, first - 2}, {end - 1, end}, {end - 1, end + 1}}) {
      if (other >= looks.size() || is_suspect(other) || looks[other].beam < 0.4 * beam ||
          !is_blank_beside(looks[own], looks[other]))
        continue;
      is_abrupt = true;
      good = views[other];
    }
    for (std::size_t i = first; is_abrupt && i < end; ++i) suspects.push_back(views[i]);
  }
  if (suspects.empty()) return {};

  // Something may have crossed only those rows.
  suspects.push_back(*good);
  const std::vector<Look> whole = look_at(engine, scan, suspects, {0, scan.frame_height()});
  std::vector<int> blank;
  for (std::size_t i = 0; i + 1 < suspects.size(); ++i) {
    if (is_blank_beside(whole[i], whole.back())) blank.push_back(suspects[i]);
  }
  return blank;
}

BeamCheck::BeamCheck(const runtime::Engine& engine, Scan scan)
    : scan_(with_flats_only(std::move(scan))),
      middle_row_(engine, scan_, {scan_.frame_height() / 2, 1}),
      all_rows_(engine, scan_, {0, scan_.frame_height()}) {}

void BeamCheck::require_beam(const Scan& batch, const Span& views) const {
  if (scan_.signal == Signal::line_integrals) return;
  const Scan scan = with_flats_only(batch);
  const auto is_dark = [&](const Sampler& sampler, int view) {
    double beam = 1;
    const auto visitor = [&](std::size_t, std::span<const float> values) {
      beam = std::reduce(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
    };
    sampler.visit({&view, 1}, visitor, false);
    return beam < 0.002;
  };
  const Sampler middle_row(middle_row_, scan);
  for (int view = views.first; view < views.end(); ++view) {
    if (!is_dark(middle_row, view) || !is_dark({all_rows_, scan}, view)) continue;
    fail_input(
        "view {} shows no beam, and a stream cannot leave a view out; add its neighbour in its "
        "place",
        view);
  }
}

}  // namespace asterism::scan
