#include "scan/views.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

#include "base/checks.hpp"
#include "base/log.hpp"
#include "base/maths/degrees.hpp"
#include "base/numbers_text.hpp"
#include "io/core/file_series.hpp"
#include "io/hdf5/hdf5.hpp"
#include "pipeline/advice.hpp"
#include "pipeline/arrays.hpp"

namespace asterism::scan {
namespace {

// Which of more angles than there are files each file has, by the number in its name. Nothing if
// they are the first ones.
std::optional<std::vector<int>> places_by_file_number(const ListedAngles& list, const Scan& scan) {
  const std::vector<std::filesystem::path>& files = scan.pages.frames->about.files;
  const std::vector<long long> numbers = io::file_numbers(files);
  if (std::ssize(numbers) != scan.stored_views()) return std::nullopt;
  long long stride = 0;
  for (const long long number : numbers) stride = std::gcd(stride, number - numbers[0]);
  const long long range = numbers.back() - numbers.front();
  const bool has_gap = range / stride + 1 != std::ssize(numbers);
  const bool is_in_list = numbers.back() <= list.listed;
  if (!has_gap && (!is_in_list || (stride == 1 && numbers[0] <= 1))) return std::nullopt;

  const bool counts_from_start = is_in_list && numbers[0] <= 1;
  if (counts_from_start) stride = 1;
  const long long spanned = range / stride + 1;
  if (counts_from_start ? spanned > list.listed : spanned != list.listed) {
    fail_input(
        "{} has {} angles, but the {} files from {} to {} do not show which are theirs; list the "
        "angle of each view",
        list.name, list.listed, files.size(), files.front().string(),
        files.back().filename().string());
  }
  std::vector<int> places;
  places.reserve(numbers.size());
  for (const long long number : numbers)
    places.push_back(static_cast<int>((number - numbers[0]) / stride));
  return places;
}

// What a longer list holds beside the angles of the views: its own length in front, or the angles
// of the flats and darks, which repeat.
void drop_other_entries(const io::ScanFile& file, int views, std::vector<double>& values) {
  const auto extra = std::ssize(values) - views;
  if (extra <= 0 || views < 3) return;
  if (extra == 1 && values[0] == views &&
      std::abs(values[1] - values[0]) > 2 * std::abs(values[2] - values[1])) {
    values.erase(values.begin());
    return;
  }
  const int flats = file.flats.size();
  if (file.flats.frames == file.views.frames ||
      (extra != flats && extra != flats + file.darks.size()))
    return;
  std::vector<double> distinct = values;
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  // The last flats may have an angle of their own.
  const auto repeats = std::ranges::adjacent_find(values, std::not_equal_to()) - values.begin();
  const auto first = values.begin() + std::min(repeats, extra);
  if (std::ssize(distinct) <= views + 1 &&
      std::adjacent_find(first, first + views) == first + views)
    values = std::vector(first, first + views);
}

// Such a list belongs to an array whose axes are in another order, and not to an aborted scan.
void check_order_of_axes(const Scan& scan, const ListedAngles& list) {
  if (list.listed > scan.stored_views() && scan.signal == Signal::counts) return;
  const bool is_transposed = scan.sinograms && list.listed == scan.frame_width();
  if (!is_transposed && list.listed != scan.frame_height()) return;
  const std::string_view remedy =
      scan.sinograms ? "leave out `scan.sinograms` if each page is a view"
                     : "give `scan.sinograms` if each page is a sinogram, as in ASTRA's arrays";
  fail_input("{} has {}, but {} has {}, with {} {}; {}, or list one angle for each view", list.name,
             counted(list.listed, "angle"), scan.pages.frames->about.name,
             counted(scan.stored_views(), "view"), list.listed, is_transposed ? "columns" : "rows",
             is_transposed ? "transpose it so that each view is a row" : remedy);
}

void match_to_views(const io::ScanFile& file, const Scan& scan, ListedAngles& list) {
  const int views = scan.stored_views();
  drop_other_entries(file, views, list.degrees);
  const int frames = scan.sinograms ? views : scan.pages.frames->about.count;
  list.listed = static_cast<int>(list.degrees.size());
  if (list.listed != views && list.listed != frames) check_order_of_axes(scan, list);
  std::optional<std::vector<int>> places;
  if (!scan.sinograms &&
      (list.listed == frames || (list.listed > frames && file.planned_frames > 0))) {
    places = scan.pages.numbers;
    list.listed += views - frames;
  } else if (list.listed < views) {
    fail_input("{} has {}, but {} has {}", list.name, counted(list.listed, "angle"),
               scan.pages.frames->about.name, counted(views, "view"));
  } else if (list.listed > views) {
    places = places_by_file_number(list, scan);
    list.follows_file_numbers = places.has_value();
    // Flats among the frames leave no way to tell a list of frames from one of views.
    if (!places && frames > views) {
      fail_input("{} has {} angles; expected one for each of the {} views or {} frames of {}",
                 list.name, list.listed, views, frames, scan.pages.frames->about.name);
    }
  }
  if (!places) return list.degrees.resize(static_cast<std::size_t>(views));
  const std::vector<double> all = std::exchange(list.degrees, {});
  for (const int place : *places) list.degrees.push_back(all[static_cast<std::size_t>(place)]);
}

// Up to one turn, or exactly several half turns in fine steps.
bool may_be_radians(double span, std::size_t views) {
  constexpr double pi = std::numbers::pi;
  const double step = span / static_cast<double>(views);
  return span < 2.1 * pi ||
         (views >= 100 && span < 8.1 * pi && std::abs(std::remainder(span, pi)) < 1.5 * step);
}

// The golden sections of a half and of a whole turn, to more digits than any step in degrees shares
// with them.
bool are_golden_radians(const std::vector<double>& angles) {
  constexpr double section = std::numbers::pi / std::numbers::phi;
  constexpr double rest = std::numbers::pi - section;
  const auto has_step = [&](double step) {
    int view = 0;
    return std::ranges::all_of(angles, [&](double angle) {
      return std::abs(std::abs(angle - angles[0]) - step * view++) < 2e-4 + 2e-7 * std::abs(angle);
    });
  };
  return angles.size() >= 32 &&
         std::ranges::any_of(std::array{section, rest, 2 * section, 2 * rest}, has_step);
}

void convert_to_degrees(const ScanOptions& options, const io::StoredAngles& stored,
                        ListedAngles& list, const RunOptions& run) {
  if (!options.angle_unit && !stored.unit.empty() && !stored.says_degrees() &&
      !stored.says_radians()) {
    fail_input("{} has the unit '{}'; expected degrees or radians, or give `scan.angle_unit`",
               list.name, stored.unit);
  }
  std::vector<double> finite = list.degrees;
  std::erase_if(finite, [](double angle) { return !std::isfinite(angle); });
  const bool are_golden = !options.angle_unit && stored.unit.empty() && are_golden_radians(finite);
  if (are_golden) log(run, LogLevel::info, "{} steps by the golden angle in radians", list.name);
  if (options.angle_unit ? options.angle_unit == AngleUnit::radians
                         : stored.says_radians() || are_golden) {
    for (double& angle : list.degrees) angle /= radians_per_degree;
  }
  if (finite.size() < 2) return;
  const auto [least, most] = std::ranges::minmax(finite);
  if (least == most)
    fail_input("{} gives every view the angle {}; give `scan.overall_angle` or `scan.angles`",
               list.name, least);
  if (options.angle_unit || stored.says_radians() || are_golden ||
      !may_be_radians(most - least, finite.size()))
    return;
  if (stored.says_degrees()) {
    return log(run, LogLevel::warning,
               "the angles span only {:.4g} degrees; if the file's unit is wrong, give "
               "`scan.angle_unit = radians`",
               most - least);
  }
  fail_input(
      "the angles of {} span only {:.4g}, so they may be radians; give `scan.angle_unit = "
      "radians`, or `scan.angle_unit = degrees` to insist",
      list.name, most - least);
}

std::vector<double> spread_evenly(double overall_angle, int views) {
  std::vector<double> angles(static_cast<std::size_t>(views));
  for (int view = 0; double& angle : angles) angle = overall_angle * view++ / views;
  return angles;
}

bool is_surely_in_degrees(const ScanOptions& options) {
  return options.overall_angle && std::abs(*options.overall_angle) > 6.3 && !options.angle_unit;
}

io::StoredAngles read_angles(const Input& input) {
  return input.array ? io::StoredAngles{pipeline::numbers_in(input), {}}
                     : pipeline::with_advice([&] { return io::read_stored_angles(input.name); });
}

}  // namespace

std::vector<double> angles_of(const ScanOptions& options, int views, const RunOptions& run) {
  const io::StoredAngles stored =
      options.overall_angle ? io::StoredAngles{spread_evenly(*options.overall_angle, views), {}}
                            : read_angles(options.angles);
  ListedAngles list{.name = options.overall_angle ? "`scan.overall_angle`" : options.angles.name,
                    .degrees = stored.values};
  if (!is_surely_in_degrees(options)) convert_to_degrees(options, stored, list, run);
  for (const double angle : list.degrees) {
    if (!(std::abs(angle) < 1e9))
      fail_input("{} has the angle {}; expected finite ones", list.name, angle);
  }
  return list.degrees;
}

std::optional<ListedAngles> list_angles(const ScanOptions& options, const io::ScanFile& file,
                                        const Scan& scan, const RunOptions& run) {
  const int views = scan.stored_views();
  const Input stored = options.angles.empty() ? Input(file.angles) : options.angles;
  ListedAngles list{.name = stored.name, .listed = views};
  io::StoredAngles angles;
  if (options.overall_angle) {
    list.name = "`scan.overall_angle`";
    list.degrees = spread_evenly(*options.overall_angle, views);
    if (is_surely_in_degrees(options)) return list;
  } else if (!stored.empty()) {
    angles = read_angles(stored);
    list.degrees = angles.values;
    list.file = io::Hdf5Name(stored.name).file;
    match_to_views(file, scan, list);
  } else if (file.setup.rotation) {
    list.name = options.input.name + "::/process";
    for (int view = 0; view < views; ++view)
      list.degrees.push_back(file.setup.rotation->first + view * file.setup.rotation->second);
  } else {
    refuse_if(
        options.angle_unit.has_value(),
        "`scan.angle_unit` needs angles, from `scan.angles`, `scan.overall_angle` or the input");
    return std::nullopt;
  }
  convert_to_degrees(options, angles, list, run);
  return list;
}

}  // namespace asterism::scan
