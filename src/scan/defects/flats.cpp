#include "scan/defects/defects.hpp"

#include <cmath>

#include "base/log.hpp"
#include "base/maths/quantile.hpp"
#include "base/numbers_text.hpp"
#include "runtime/run/run.hpp"

namespace asterism::scan {
namespace {

/// The means of short runs of pixels in a frame. Runs with values that are not finite are 0.
using Patches = std::vector<double>;

struct Flat {
  const io::FrameSet* set;
  int number;
  /// How many views were taken before it.
  int time;
  Patches patches;
};

Patches read_patches(const io::FrameSet& set, int frame, const Span& rows) {
  const auto width = static_cast<std::size_t>(set.frames->about.width);
  const std::size_t run = std::clamp<std::size_t>(rows.size() * width / 256, 1, 4096);
  std::vector<float> pixels(rows.size() * width);
  set.read(frame, rows.first, io::PixelBuffer::of(pixels));
  Patches patches(pixels.size() / run);
  for (std::size_t i = 0; i < patches.size() * run; ++i) patches[i / run] += pixels[i];
  for (double& sum : patches) sum = std::isfinite(sum) ? sum / static_cast<double>(run) : 0;
  return patches;
}

double level_of(const Patches& patches) { return quantile(patches, 0.75); }

double distance_between(const Patches& a, const Patches& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

/// Reads these rows of all the flats, and returns those that have far less beam than the others.
std::vector<int> find_dim_flats(const runtime::Engine& engine, std::vector<Flat>& flats,
                                const io::FrameSet& darks, const Span& rows) {
  engine.parallel_for(flats.size(), [&](std::size_t i) {
    flats[i].patches = read_patches(*flats[i].set, flats[i].number, rows);
  });
  const double dark = darks.size() > 0 ? level_of(read_patches(darks, darks.size() / 2, rows)) : 0;
  std::vector<double> beams;
  beams.reserve(flats.size());
  for (const Flat& flat : flats) beams.push_back(level_of(flat.patches) - dark);
  const double most = std::ranges::max(beams);
  // Not the brightest, which may be saturated.
  std::vector<double> lit = beams;
  std::erase_if(lit, [&](double beam) { return beam < 0.1 * most; });
  const double usual = quantile(lit, 0.75);
  std::vector<int> dim;
  for (std::size_t i = 0; most > 0 && i < flats.size(); ++i) {
    std::vector<double> of_series;
    for (std::size_t k = 0; k < flats.size(); ++k) {
      if (flats[k].time == flats[i].time && std::max(i, k) - std::min(i, k) <= 2)
        of_series.push_back(beams[k]);
    }
    // The second is a flat that the shutter cut short.
    if (beams[i] < 0.2 * usual || beams[i] < 0.7 * quantile(of_series, 0.5))
      dim.push_back(static_cast<int>(i));
  }
  return dim;
}

// Data Exchange keeps the flats from before and after the views in one array. A step in its very
// middle shows that.
bool has_two_halves(const std::vector<Flat>& flats) {
  if (flats.size() < 4 || flats.size() % 2 != 0) return false;
  double middle = 0;
  double others = 0;
  for (std::size_t i = 1; i < flats.size(); ++i) {
    double& step = 2 * i == flats.size() ? middle : others;
    step = std::max(step, distance_between(flats[i].patches, flats[i - 1].patches));
  }
  return middle > 8 * others;
}

// An analysis of variance. Series that differ only by noise give a better flat when averaged.
bool series_differ(const std::vector<Flat>& flats) {
  const auto mean_of = [&](const auto& belongs) {
    Patches mean(flats[0].patches.size());
    const auto count = static_cast<double>(std::ranges::count_if(flats, belongs));
    for (const Flat& flat : flats) {
      for (std::size_t i = 0; belongs(flat) && i < mean.size(); ++i)
        mean[i] += flat.patches[i] / count;
    }
    return mean;
  };
  const Patches overall = mean_of([](const Flat&) { return true; });
  Patches own;
  double series = 0;
  double between = 0;
  double within = 0;
  for (std::size_t i = 0; i < flats.size(); ++i) {
    if (i == 0 || flats[i].time != flats[i - 1].time) {
      own = mean_of([&](const Flat& flat) { return flat.time == flats[i].time; });
      ++series;
    }
    between += distance_between(own, overall);
    within += distance_between(own, flats[i].patches);
  }
  return series > 1 && between > 0 &&
         between * (static_cast<double>(flats.size()) - series) >= 2 * within * (series - 1);
}

/// For each flat its time, which is 0 for all if they are to be averaged, or -1 if it has no beam.
std::vector<int> judge_flats(const runtime::Engine& engine, std::vector<Flat> flats,
                             const Scan& scan) {
  std::vector<int> dim = find_dim_flats(engine, flats, scan.darks, scan.middle_rows(8));
  if (!dim.empty()) dim = find_dim_flats(engine, flats, scan.darks, {0, scan.frame_height()});
  if (dim.empty() && flats.front().time == 0 && flats.back().time == 0 && has_two_halves(flats)) {
    for (Flat& flat : std::span(flats).last(flats.size() / 2)) flat.time = scan.stored_views();
  }
  std::vector<int> times(flats.size(), -1);
  std::vector<Flat> lit;
  for (std::size_t i = 0; i < flats.size(); ++i) {
    if (std::ranges::binary_search(dim, static_cast<int>(i))) continue;
    times[i] = flats[i].time;
    lit.push_back(flats[i]);
  }
  if (series_differ(lit)) return times;
  for (int& time : times) time = std::min(time, 0);
  return times;
}

std::vector<float> places_between(const std::vector<int>& times, int views) {
  std::vector<float> places;
  std::size_t series = 0;
  for (int view = 0; view < views; ++view) {
    while (series + 1 < times.size() && times[series + 1] <= view) ++series;
    const bool is_between = series + 1 < times.size() && view >= times[series];
    const double share =
        is_between ? (view + 0.5 - times[series]) / (times[series + 1] - times[series]) : 0;
    places.push_back(static_cast<float>(static_cast<double>(series) + share));
  }
  return places;
}

}  // namespace

void resolve_flats(runtime::Run& run, References references, Scan& scan) {
  scan.darks = std::move(references.darks);
  std::vector<Flat> flats;
  const std::vector<int>& views = scan.pages.numbers;
  for (int i = 0; const int frame : references.flats.numbers) {
    const auto before = std::ranges::lower_bound(views, frame) - views.begin();
    flats.push_back(
        {&references.flats, i++, references.lie_among_views ? static_cast<int>(before) : 0, {}});
  }
  for (int i = 0; i < references.flats_after.size(); ++i)
    flats.push_back({&references.flats_after, i, scan.stored_views(), {}});
  if (flats.empty()) return;

  const std::vector<int> times =
      run.ranks().list_from_root([&] { return judge_flats(run.engine(), flats, scan); });
  std::vector<int> dim;
  std::vector<int> series_times;
  for (std::size_t i = 0; i < flats.size(); ++i) {
    const io::FrameSet& set = *flats[i].set;
    if (times[i] < 0) {
      dim.push_back(static_cast<int>(i));
      continue;
    }
    if (scan.flats.empty() || times[i] != series_times.back() ||
        set.frames != scan.flats.back().frames) {
      scan.flats.push_back({set.frames, {}});
      series_times.push_back(times[i]);
    }
    scan.flats.back().numbers.push_back(set.numbers[static_cast<std::size_t>(flats[i].number)]);
  }
  if (series_times.front() != series_times.back())
    scan.flat_places = places_between(series_times, scan.stored_views());
  if (dim.empty()) return;
  log(run.options(), LogLevel::warning,
      "{} of the {} flats have little or no beam and are left out: numbers {} of {}", dim.size(),
      flats.size(), describe_numbers(dim),
      flats[static_cast<std::size_t>(dim[0])].set->frames->about.name);
}

}  // namespace asterism::scan
