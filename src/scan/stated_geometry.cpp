#include "scan/stated_geometry.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "io/core/file_series.hpp"
#include "io/core/text.hpp"
#include "io/hdf5/hdf5.hpp"
#include "io/images/tiff.hpp"
#include "io/stacks/stack_header.hpp"
#include "scan/slice_title.hpp"

namespace asterism::scan {
namespace {

// Empty for a file that cannot be read, which the opening of the scan reports.
std::string title_of_views(const std::string& name) try {
  if (const io::Hdf5Name parts(name); parts.is_hdf5()) {
    const io::Hdf5File file(parts.file);
    return file.text("/exchange/title") + file.text("/entry/title");
  }
  const std::filesystem::path first = io::list_series(name).front();
  const std::string extension = io::extension_of(first);
  if (!io::is_tiff_name(first) && extension != "mrc" && extension != "rec") return {};
  std::string title = io::read_title(first);
  // MRC's labels break lines with runs of spaces.
  const auto rest = std::ranges::unique(title, [](char a, char b) { return a == ' ' && b == ' '; });
  title.erase(rest.begin(), rest.end());
  return title;
} catch (const InputError&) {
  return {};
}

}  // namespace

StatedGeometry::StatedGeometry(const Input& input) : name_(input.name) {
  if (input.array || input.empty()) return;
  const std::string title = title_of_views(input.name);
  const auto has = [&](std::string_view text) { return title.find(text) != std::string::npos; };
  if (!has("Asterism ") || !(has(" simulate scan: ") || has(" forward: "))) return;
  lamino_angle = number_after("lamino angle ", title).value_or(90);
  if (has(" cone_vec")) geometry = ScanGeometry::cone_vec;

  constexpr std::string_view pixels = "detector pixels of ";
  detector_width_ = number_after(pixels, title).value_or(0);
  source_origin_ = number_after("source at ", title).value_or(0);
  origin_detector_ = number_after("detector at ", title).value_or(0);
  if (!(source_origin_ > 0 && detector_width_ > 0)) return;
  geometry = has(" fanflat,") ? ScanGeometry::fanflat : ScanGeometry::cone;
  if (const auto height = number_after(" x ", title, title.find(pixels)))
    pixel_height = *height / detector_width_;
  if (const auto offset = number_after("source offset by ", title))
    source_offset = *offset / detector_width_;
  centre_y = number_after(",", title, title.find("; centre "));
}

bool StatedGeometry::fill_in(std::optional<double>& source_origin,
                             std::optional<double>& origin_detector,
                             std::optional<double>& detector_width, const RunOptions& run) const {
  if (source_origin || origin_detector ||
      (geometry != ScanGeometry::fanflat && geometry != ScanGeometry::cone))
    return false;
  detector_width = detector_width.value_or(detector_width_);
  const double unit = *detector_width / detector_width_;
  source_origin = source_origin_ * unit;
  origin_detector = origin_detector_ * unit;
  log(run, LogLevel::info,
      "{} states a {} beam, with the source at {:.9g}, the detector at {:.9g} and pixels of {:.9g}",
      name_, geometry == ScanGeometry::cone ? "cone" : "fan", *source_origin, *origin_detector,
      *detector_width);
  return true;
}

}  // namespace asterism::scan
