#include "scan/views.hpp"

#include <numeric>

#include "base/fail.hpp"
#include "base/log.hpp"
#include "base/numbers_text.hpp"
#include "io/core/file_series.hpp"
#include "runtime/run/run.hpp"
#include "scan/axis/axis.hpp"
#include "scan/defects/defects.hpp"

namespace asterism::scan {
namespace {

std::vector<int> all_stored(const Scan& scan) {
  std::vector<int> numbers(static_cast<std::size_t>(scan.stored_views()));
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

void drop_blank_views(runtime::Run& run, const io::ScanFile& file, Scan& scan) {
  const std::vector<int> blank = run.ranks().list_from_root(
      [&] { return find_blank_views(run.engine(), scan, file.stored_bytes); });
  if (blank.empty()) return;
  log(run.options(), LogLevel::warning,
      "{} of the {} views show no beam or no sample, and are left out: numbers {}", blank.size(),
      scan.view_numbers.size(), describe_numbers(blank));
  std::erase_if(scan.view_numbers,
                [&](int view) { return std::ranges::binary_search(blank, view); });
}

/// The angles of some views, if the evenly spaced stored views `even` make this turn.
std::vector<double> angles_of(const std::vector<int>& views, const std::vector<int>& even,
                              const AngularRange& turn) {
  const int stride = even.size() > 1 ? even[1] - even[0] : 1;
  const int steps = static_cast<int>(even.size()) - (turn.has_end_point ? 1 : 0);
  std::vector<double> angles;
  angles.reserve(views.size());
  for (const int view : views)
    angles.push_back(1.0 * turn.degrees * (view - even[0]) / (stride * steps));
  return angles;
}

AngularRange turn_shown_by(const runtime::Engine& engine, const Scan& scan,
                           const Acquisition& acquisition, const std::vector<int>& even,
                           const std::vector<int>& picked) {
  const bool half_turn = acquisition.beam == Beam::parallel && !acquisition.half_acquisition;
  if (scan.is_awaited) return {half_turn ? 180 : 360, false, true};
  // The nearest good view stands in for a blank one.
  std::vector<int> views = even;
  const std::vector<int>& good = scan.view_numbers;
  for (int& view : views) {
    if (std::ranges::binary_search(picked, view))
      view = *std::ranges::lower_bound(good.begin(), good.end() - 1, view);
  }
  const Place middle{scan.frame_width() / 2.0, scan.frame_height() / 2.0};
  const auto at_roll = [&](double roll) {
    return find_turn(Sampler::around(engine, scan, middle, roll, 256), views, half_turn);
  };
  const AngularRange turn = at_roll(acquisition.roll - scan.undone_roll);
  if (!half_turn || (turn.degrees != 0 && !acquisition.find_roll) || turn.degrees == 360)
    return turn;
  // A half turn ends in its mirror image only once the axis is upright.
  Scan trial = scan;
  trial.angles = angles_of(scan.view_numbers, even, {180, false, true});
  const std::optional<RollEstimate> roll = measure_roll(engine, trial, Beam::parallel);
  return roll ? at_roll(roll->degrees) : turn;
}

void find_angles(runtime::Run& run, const ScanOptions& options, const Acquisition& acquisition,
                 const std::vector<int>& picked, Scan& scan) {
  // Views that were picked may make a turn where all of them, with those for alignment, do not.
  std::vector<std::vector<int>> candidates = {all_stored(scan)};
  if (options.views.size() == 1) candidates.push_back(picked);
  for (const std::vector<int>& even : candidates) {
    const AngularRange turn = run.ranks().from_root(
        [&] { return turn_shown_by(run.engine(), scan, acquisition, even, picked); });
    if (turn.degrees == 0) continue;
    scan.angles = angles_of(scan.view_numbers, even, turn);
    if (turn.is_assumed && !turn.has_end_point)
      return log(run.options(), LogLevel::warning,
                 "there are no angles; assuming `scan.overall_angle` {}", turn.degrees);
    return log(run.options(), LogLevel::info,
               "there are no angles; the views show {} degrees, and are spread {} the end point",
               turn.degrees, turn.has_end_point ? "with" : "without");
  }
  fail_input(
      "{} has no angles, and its views do not show {}; give `scan.overall_angle` in degrees, or "
      "`scan.angles`",
      options.input.name,
      acquisition.beam == Beam::parallel && !acquisition.half_acquisition
          ? "whether they cover 180 or 360 degrees"
          : "a whole turn");
}

// The first angles of a longer list are wrong for a scan that holds only every so many views.
void check_aborted(runtime::Run& run, const ListedAngles& listed, const Acquisition& acquisition,
                   const std::vector<int>& picked, const Scan& scan) {
  const double times = 1.0 * listed.listed / scan.stored_views();
  if (times > 1.9 && std::abs(std::remainder(times, 1)) < 0.05 && !listed.follows_file_numbers &&
      picked.size() == listed.degrees.size()) {
    const AngularRange turn = run.ranks().from_root(
        [&] { return turn_shown_by(run.engine(), scan, acquisition, picked, picked); });
    const auto [least, most] = std::ranges::minmax(listed.degrees);
    if (!turn.is_assumed && std::abs((most - least) * times - turn.degrees) < 0.05 * turn.degrees) {
      fail_input(
          "{} has {} angles for {} views, which show all {} degrees, so the scan was not aborted; "
          "list the angle of each view, or give `scan.overall_angle`",
          listed.name, listed.listed, scan.stored_views(), turn.degrees);
    }
  }
  log(run.options(), LogLevel::warning,
      "{} has {} angles, but there are only {} views; they get {}", listed.name, listed.listed,
      scan.stored_views(),
      listed.follows_file_numbers ? "the angles that their files' numbers pick"
                                  : "the first ones, as after an aborted scan");
}

// A file holds zeros for the angles that its writer never filled in.
void check_written(const ListedAngles& listed, const Scan& scan) {
  const std::vector<double>& angles = scan.angles;
  const auto zeros = std::find_if(angles.rbegin(), angles.rend(), [](double a) { return a != 0; }) -
                     angles.rbegin();
  const auto written = std::ssize(angles) - zeros;
  if (zeros < 4 || written < 2) return;
  const double step = (angles[static_cast<std::size_t>(written - 1)] - angles[0]) /
                      static_cast<double>(written - 1);
  const double range = std::abs(step) * static_cast<double>(angles.size());
  const double turn = range < 270 ? 180 : 360;
  if (std::abs(range - turn) > 1.5 * std::abs(step)) return;
  fail_input(
      "{} gives the last {} views the angle 0, although its steps would take them to {} degrees; "
      "give `scan.overall_angle` {:.6g}, or leave them out with `scan.views`",
      listed.name, zeros, turn, step * static_cast<double>(angles.size()));
}

}  // namespace

void pick_views(const ScanOptions& options, Scan& scan) {
  std::vector<int>& numbers = scan.view_numbers;
  if (options.views.empty()) numbers = all_stored(scan);
  for (const auto& [from, to, step] : options.views) {
    if (to - 1LL - (to - 1 - from) % step >= scan.stored_views()) {
      fail_input("`scan.views` asks for views {} to {}; expected some of the scan's views 0 to {}",
                 from, to - 1, scan.stored_views() - 1);
    }
    for (long long view = from; view < to; view += step) numbers.push_back(static_cast<int>(view));
  }
  std::ranges::sort(numbers);
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  for (int page = 0; page < scan.pages.size(); ++page) {
    if (scan.sinograms || std::ranges::binary_search(numbers, page))
      scan.pages.frames->require(scan.pages.numbers[static_cast<std::size_t>(page)]);
  }
}

void resolve_views(runtime::Run& run, const ScanOptions& options, const Acquisition& acquisition,
                   const io::ScanFile& file, Scan& scan) {
  const auto gap = io::find_gap(scan.pages.frames->about.files);
  if (gap && options.sinograms) {
    log(run.options(), LogLevel::warning,
        "files are missing between {} and {}, so the slices are not evenly spaced",
        gap->first.string(), gap->second.filename().string());
  }
  const bool wants_angles = acquisition.beam != Beam::vectors;
  const std::optional<ListedAngles> listed =
      wants_angles ? list_angles(options, file, scan, run.options()) : std::nullopt;
  if (listed && !listed->file.empty()) scan.files.push_back(listed->file);
  if (wants_angles && gap && !options.sinograms && (!listed || listed->file.empty())) {
    fail_input(
        "files are missing between {} and {}, so the views cannot be spread evenly; restore them, "
        "or give the angle of each view with `scan.angles`",
        gap->first.string(), gap->second.filename().string());
  }
  const std::vector<int> picked = scan.view_numbers;
  // Vectors may point a view past the sample, and then its line integrals are rightly all 0.
  const bool may_be_empty = !wants_angles && scan.signal == Signal::line_integrals;
  if (!scan.is_awaited && !may_be_empty) drop_blank_views(run, file, scan);
  if (!wants_angles) return scan.angles.resize(scan.view_numbers.size());
  if (!listed) return find_angles(run, options, acquisition, picked, scan);
  if (listed->listed > scan.stored_views()) check_aborted(run, *listed, acquisition, picked, scan);
  for (const int view : scan.view_numbers) {
    const double angle = listed->degrees[static_cast<std::size_t>(view)];
    if (!(std::abs(angle) < 1e9))
      fail_input("{} gives view {} the angle {}; expected a finite one", listed->name, view, angle);
    scan.angles.push_back(angle);
  }
  check_written(*listed, scan);
}

}  // namespace asterism::scan
