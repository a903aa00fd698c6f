#include "io/scan_file.hpp"

#include <fmt/ranges.h>

#include <map>

#include "io/hdf5_frames.hpp"
#include "io/text.hpp"
#include "runtime/degrees.hpp"
#include "runtime/fail.hpp"

namespace asterism::io {
namespace {

using Units = std::map<std::string, double>;

// A quantity without a known unit is left out, so that its flag is asked for when it is needed.
std::optional<double> read_quantity(const Hdf5File& file, const std::string& path,
                                    const Units& units) {
  const auto unit = units.find(lower_case(file.attribute(path, "units")));
  if (unit == units.end()) return std::nullopt;
  const double value = read_hdf5_numbers(file, path).front() * unit->second;
  return value > 0 && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

void read_quantities(const Hdf5File& file, const std::string& entry, ScanFile& scan) {
  const Units metres = {{"m", 1},     {"meter", 1},         {"metre", 1},      {"cm", 1e-2},
                        {"mm", 1e-3}, {"millimeter", 1e-3}, {"um", 1e-6},      {"µm", 1e-6},
                        {"μm", 1e-6}, {"micron", 1e-6},     {"microns", 1e-6}, {"micrometer", 1e-6},
                        {"nm", 1e-9}};
  scan.pixel_size = read_quantity(file, entry + "/instrument/detector/x_pixel_size", metres);
  scan.distance = read_quantity(file, entry + "/instrument/detector/distance", metres);
  for (const char* beam : {"/instrument/beam", "/beam"}) {
    if (!scan.energy)
      scan.energy =
          read_quantity(file, entry + beam + "/incident_energy", {{"kev", 1}, {"ev", 1e-3}});
  }
}

std::string find_scan(const Hdf5File& file, const std::string& root) {
  std::vector<std::string> groups = {root};
  for (const std::string& entry : file.groups_in(root)) {
    groups.push_back(entry);
    for (const std::string& subentry : file.groups_in(entry)) groups.push_back(subentry);
  }
  std::erase_if(groups, [&](const std::string& group) {
    return lower_case(file.text(group + "/definition")) != "nxtomo";
  });
  if (!groups.empty() && (groups.size() == 1 || groups.front() == root)) return groups.front();
  if (!groups.empty()) {
    fail_input("{} holds several scans ({}); pick one as {}", file.path().string(),
               fmt::join(groups, ", "), file.name_of(groups.front()));
  }
  for (const std::string& group : {root == "/" ? "/exchange" : root + "/exchange", root}) {
    if (file.has_link(group + "/data") && !file.is_group(group + "/data")) return group;
  }
  fail_input("{} has no NXtomo entry and no /exchange/data; name the frames as {}",
             file.path().string(), file.name_of("/path"));
}

void sort_by_keys(const std::string& keys_name, ScanFile& scan) {
  const Hdf5Name name(keys_name);
  if (name.path.empty()) fail_input("--image-keys is '{}'; expected file.h5::/path", keys_name);
  const Hdf5File file(name.file);
  std::vector<double> keys = read_hdf5_numbers(file, name.path);
  const std::shared_ptr<const Frames> frames = scan.views.frames;
  if (std::ssize(keys) != frames->about.count) {
    fail_input("{} has {} keys, but {} has {} frames", keys_name, keys.size(), frames->about.name,
               frames->about.count);
  }
  // ESRF marks alignment frames only in a second list.
  if (const std::string control = name.path + "_control"; file.has_link(control)) {
    const std::vector<double> marks = read_hdf5_numbers(file, control);
    for (std::size_t i = 0; i < std::min(marks.size(), keys.size()); ++i)
      keys[i] = marks[i] == -1 ? -1 : keys[i];
  }
  scan.views = scan.flats = scan.darks = {frames, {}};
  for (int frame = 0; const double key : keys) {
    if (key == 0)
      scan.views.numbers.push_back(frame);
    else if (key == 1)
      scan.flats.numbers.push_back(frame);
    else if (key == 2)
      scan.darks.numbers.push_back(frame);
    else if (key != 3 && key != -1)
      fail_input("{} is {} for frame {}; expected 0 (view), 1 (flat), 2 (dark) or 3 (invalid)",
                 keys_name, key, frame);
    ++frame;
  }
  if (scan.views.numbers.empty()) fail_input("{} marks no frame as a view", keys_name);
}

// Not read_number_lines, which would take the decimal comma of 15,5 for a separator.
std::vector<double> read_angle_lines(const std::string& name) {
  std::vector<double> angles;
  for (LineReader lines(name); lines.next();) {
    const std::vector<std::string_view>& words = lines.words();
    // A heading may come first.
    if (angles.empty() && words.size() == 1 &&
        words[0].find_first_of("0123456789") == std::string_view::npos && lines.line() == 1)
      continue;
    if (words.size() > 1 && !angles.empty())
      lines.fail("found several values; expected one angle on each line, or all on one line");
    for (std::string_view word : words) {
      if (word.ends_with(',')) word.remove_suffix(1);
      const std::optional<double> angle = to_number(word);
      if (!angle)
        lines.fail(fmt::format("found '{:.40}'; expected an angle in degrees, with a decimal point",
                               word));
      angles.push_back(*angle);
    }
  }
  return angles;
}

}  // namespace

ScanFile read_scan_file(const std::string& name, const std::string& image_keys) {
  const Hdf5Name parts(name);
  const Hdf5File file(parts.file);
  ScanFile scan;
  std::string data = parts.path.empty() ? "/" : parts.path;
  std::string angles;
  if (file.is_group(data)) {
    const std::string group = find_scan(file, data);
    const bool is_nxtomo = lower_case(file.text(group + "/definition")) == "nxtomo";
    data = group + (is_nxtomo ? "/instrument/detector/data" : "/data");
    if (is_nxtomo) {
      angles = group + "/sample/rotation_angle";
      read_quantities(file, group, scan);
      if (!file.has_link(data)) data = group + "/data/data";
    }
  }
  scan.views = FrameSet::all_of(open_hdf5_frames(file, data));

  const std::string beside = data.substr(0, data.rfind('/') + 1);
  if (!image_keys.empty() || file.has_link(beside + "image_key")) {
    sort_by_keys(image_keys.empty() ? file.name_of(beside + "image_key") : image_keys, scan);
  } else if (data == beside + "data") {
    for (const auto& [set, path] :
         {std::pair(&scan.flats, data + "_white"), std::pair(&scan.darks, data + "_dark")}) {
      if (file.has_link(path)) *set = FrameSet::all_of(open_hdf5_frames(file, path));
    }
  }
  for (const std::string& path : {angles, beside + "rotation_angle", beside + "theta"}) {
    if (scan.angles.empty() && file.has_link(path)) scan.angles = file.name_of(path);
  }
  return scan;
}

std::vector<double> read_angles(const std::string& name) {
  const Hdf5Name parts(name);
  if (!parts.is_hdf5()) return read_angle_lines(name);
  if (parts.path.empty()) fail_input("--angles is '{0}'; expected {0}::/path", name);
  const Hdf5File file(parts.file);
  std::vector<double> angles = read_hdf5_numbers(file, parts.path);
  const std::string unit = lower_case(file.attribute(parts.path, "units"));
  if (unit.starts_with("rad")) {
    for (double& angle : angles) angle /= radians_per_degree;
  } else if (!unit.empty() && !unit.starts_with("deg") && unit != "°") {
    fail_input("{} has the unit '{}'; expected degrees or radians", name, unit);
  }
  return angles;
}

}  // namespace asterism::io
