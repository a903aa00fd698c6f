#include "io/beamline/detector_file.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <regex>

#include "io/beamline/nexus_detector.hpp"
#include "io/core/finding.hpp"
#include "io/stacks/hdf5_frames.hpp"
#include "io/stacks/joined_frames.hpp"

namespace asterism::io {
namespace {

namespace fs = std::filesystem;

const std::string usual_detector = "/entry/instrument/detector";
const std::string eiger_settings = usual_detector + "/detectorSpecific";

double planned_frames(const Hdf5File& file) {
  const auto setting = [&](const std::string& name, double otherwise) {
    const std::string path = eiger_settings + name;
    return file.has_link(path) ? read_hdf5_numbers(file, path).front() : otherwise;
  };
  return setting("/nimages", 0) * setting("/ntrigger", 1);
}

// A master may have more links than the acquisition had files.
std::vector<std::string> linked_parts(const Hdf5File& file, double planned) {
  static const std::regex numbered("/entry/data/data_[0-9]{6}");
  std::vector<std::string> parts;
  double frames = 0;
  for (const std::string& link : file.links_in("/entry/data")) {
    if (!std::regex_match(link.substr(0, 40), numbered)) continue;
    const std::vector<hsize_t> shape = file.shape_of(link);
    if (planned > 0 && frames >= planned && shape.empty()) break;
    frames += shape.size() > 2 ? static_cast<double>(shape[0]) : 1;
    parts.push_back(link);
  }
  return parts;
}

// An Eiger's data file, opened without its master.
bool has_eigers_name(const fs::path& file, const std::string& path) {
  static const std::regex numbered(".*_data_[0-9]{6}");
  return path == "/entry/data/data" && std::regex_match(file.stem().string(), numbered);
}

std::optional<std::string> default_signal(const Hdf5File& file) {
  constexpr int deepest = 8;
  fs::path group = "/";
  for (int depth = 0; depth < deepest && !file.attribute(group, "default").empty(); ++depth)
    group /= file.attribute(group, "default");
  const std::string signal = file.attribute(group, "signal");
  if (signal.empty()) return std::nullopt;
  return group / signal;
}

// Each data set of images once, however many links lead to it.
void find_images(const Hdf5File& file, const std::string& group, int depth,
                 std::vector<std::string>& paths, std::vector<std::string>& others) {
  constexpr int deepest = 4;
  for (const std::string& path : file.links_in(group)) {
    const std::size_t axes = file.shape_of(path).size();
    const auto is_same = [&](const std::string& other) { return file.is_same(path, other); };
    if (axes >= 2) {
      if (std::none_of(paths.begin(), paths.end(), is_same)) paths.push_back(path);
    } else if (!file.is_group(path)) {
      others.push_back(path);
    } else if (depth < deepest && paths.size() < 100) {
      find_images(file, path, depth + 1, paths, others);
    }
  }
}

std::string find_frames(const Hdf5File& file) {
  if (const auto signal = default_signal(file); signal && file.shape_of(*signal).size() > 1)
    return *signal;
  for (const std::string& usual : {std::string("/entry/data/data"), usual_detector + "/data"}) {
    if (file.has_link(usual)) return usual;
  }
  std::vector<std::string> paths;
  std::vector<std::string> others;
  find_images(file, "/", 0, paths, others);
  const auto is_data = [](const std::string& path) { return path.ends_with("/data"); };
  if (std::any_of(paths.begin(), paths.end(), is_data)) std::erase_if(paths, std::not_fn(is_data));
  if (!std::ranges::all_of(paths, is_nexus_mask)) std::erase_if(paths, is_nexus_mask);
  // One that cannot be opened may be the frames, and what is left a flat.
  for (const std::string& path : others) {
    if (paths.empty() || (is_data(path) && !is_data(paths.front())))
      std::ignore = file.open_dataset(path);
  }
  if (paths.empty()) {
    fail_input("{} holds no images: no data set has two or more axes", file.path().string());
  }
  if (paths.size() > 1) {
    fail_input("{} holds several sets of images, such as {} and {}; name one as {}",
               file.path().string(), paths[0], paths[1], file.name_of(paths[0]));
  }
  return paths.front();
}

// Those of the axis before the rows, if it is one for channels. Dectris lists them beside the data.
std::vector<std::string> list_channels(const Hdf5File& file, const std::string& data,
                                       bool is_asked_for) {
  const std::vector<hsize_t> shape = file.shape_of(data);
  if (shape.size() < 4) return {};
  const hsize_t count = shape.end()[-3];
  std::vector<std::string> names = file.texts(fs::path(data).parent_path() / "channel");
  if (names.size() == count) return names;
  names.clear();
  constexpr hsize_t most_unnamed = 1024;
  if (count > most_unnamed || !(is_asked_for || count == 1 || has_eigers_name(file.path(), data)))
    return {};
  for (hsize_t i = 0; i < count; ++i) names.push_back(std::to_string(i));
  return names;
}

int choose_channel(const Hdf5File& file, const std::string& data,
                   const std::vector<std::string>& names, std::string wanted) {
  const std::vector<std::string> slice =
      file.attribute_texts(fs::path(data).parent_path(), "default_slice");
  if (wanted.empty() && slice.size() > 3 && slice.end()[-3] != ".") wanted = slice.end()[-3];
  if (wanted.empty() && names.size() == 1) return 0;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (wanted == names[i] || wanted == std::to_string(i)) return static_cast<int>(i);
  }
  throw Finding(fmt::format("{} has the channels {}{}", file.name_of(data), fmt::join(names, ", "),
                            wanted.empty() ? "" : ", and no " + wanted),
                Finding::Cause::channel);
}

}  // namespace

FrameSets find_frame_sets(const Hdf5File& file, const std::string& path) {
  if (!path.empty() && path != "/entry/data") return {{path}};
  const double planned = planned_frames(file);
  const std::vector<std::string> parts = linked_parts(file, planned);
  return {parts.empty() ? std::vector{find_frames(file)} : parts, planned};
}

std::optional<Channel> find_channel(const Hdf5File& file, const std::string& data,
                                    const std::string& wanted) {
  const std::vector<std::string> names = list_channels(file, data, !wanted.empty());
  if (names.empty()) return std::nullopt;
  const int number = choose_channel(file, data, names, wanted);
  return Channel{number, names[static_cast<std::size_t>(number)]};
}

bool is_eiger_data(const Hdf5File& file, const std::string& data) {
  return has_eigers_name(file.path(), data) || file.has_attribute(data, "image_nr_low");
}

DetectorFile open_detector_file(const Hdf5Name& name, Content content, const std::string& channel) {
  const Hdf5File file(name.file);
  const auto [paths, planned] = find_frame_sets(file, name.path);
  DetectorFile found{.planned_frames = planned};
  const std::string& data = paths.front();
  Hdf5Reading reading{content, std::nullopt, &found.gaps};
  if (const std::optional<Channel> chosen = find_channel(file, data, channel)) {
    reading.channel = chosen->number;
    found.channel = chosen->name;
  }
  std::vector<FramePart> parts;
  parts.reserve(paths.size());
  for (const std::string& path : paths)
    parts.emplace_back([&] { return open_hdf5_frames(file, path, reading); });
  found.frames = parts.size() == 1
                     ? parts.front()()
                     : join_frames(name.file, std::move(parts), {content, {}, name.file});
  if (content == Content::mask) return found;

  const std::vector<hsize_t> shape = file.shape_of(data);
  const std::ptrdiff_t scan_axes = std::ssize(shape) - (reading.channel ? 3 : 2);
  if (paths.size() == 1 && scan_axes > 1) found.mesh = {shape.begin(), shape.begin() + scan_axes};
  NexusDetector detector = read_nexus_detector(file, data, found.channel, found.frames->about);
  detector.notes.is_dectris = detector.notes.is_dectris || is_eiger_data(file, data);
  found.frames = as_one_input(name, found.frames, detector);
  found.mask = std::move(detector.mask);
  found.lost_mask = detector.lost_mask;
  found.warnings = std::move(detector.warnings);
  if (!detector.unused_wavelengths.empty()) found.warnings.push_back(detector.unused_wavelengths);
  if (std::ranges::any_of(found.frames->about.files, has_swmr_writer)) {
    found.warnings.push_back(
        fmt::format("{} is still open for writing; the {} frames that it has now are used",
                    name.file.string(), found.frames->about.count));
  }
  return found;
}

}  // namespace asterism::io
