#include "io/detector_file.hpp"

#include <algorithm>
#include <regex>

#include "io/hdf5_frames.hpp"
#include "io/joined_frames.hpp"
#include "runtime/fail.hpp"

namespace asterism::io {
namespace {

namespace fs = std::filesystem;

const std::string detector = "/entry/instrument/detector";
const std::string eiger_settings = detector + "/detectorSpecific";

double planned_frames(const Hdf5File& file) {
  const auto setting = [&](const std::string& name, double otherwise) {
    const std::string path = eiger_settings + name;
    return file.has_link(path) ? read_hdf5_numbers(file, path).front() : otherwise;
  };
  return setting("/nimages", 0) * setting("/ntrigger", 1);
}

// A master may have more links than the acquisition had files.
std::vector<FramePart> linked_parts(const Hdf5File& file, double planned) {
  const std::regex numbered("/entry/data/data_[0-9]{6}");
  std::vector<FramePart> parts;
  double frames = 0;
  for (const std::string& link : file.links_in("/entry/data")) {
    if (!std::regex_match(link, numbered)) continue;
    if (planned > 0 && frames >= planned && file.shape_of(link).empty()) break;
    std::ignore = file.open_dataset(link);
    const std::vector<hsize_t> shape = file.shape_of(link);
    frames += shape.size() == 3 ? static_cast<double>(shape[0]) : 1;
    parts.push_back(
        {[master = file.path(), link] { return open_hdf5_frames(Hdf5File(master), link); }});
  }
  return parts;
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
    if (axes == 2 || axes == 3) {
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
  for (const std::string& usual : {std::string("/entry/data/data"), detector + "/data"}) {
    if (file.has_link(usual)) return usual;
  }
  std::vector<std::string> paths;
  std::vector<std::string> others;
  find_images(file, "/", 0, paths, others);
  const auto is_data = [](const std::string& path) { return path.ends_with("/data"); };
  if (std::any_of(paths.begin(), paths.end(), is_data)) std::erase_if(paths, std::not_fn(is_data));
  if (paths.empty()) {
    // One that cannot be opened may be the cause.
    for (const std::string& path : others) std::ignore = file.open_dataset(path);
    fail_input("{} holds no images: no data set has two or three axes", file.path().string());
  }
  if (paths.size() > 1) {
    fail_input("{} holds several sets of images, such as {} and {}; name one as {}",
               file.path().string(), paths[0], paths[1], file.name_of(paths[0]));
  }
  return paths.front();
}

}  // namespace

DetectorFile open_detector_file(const Hdf5Name& name) {
  const Hdf5File file(name.file);
  DetectorFile found{.frames = nullptr, .is_eiger = file.is_group(eiger_settings)};
  if (name.path.empty() || name.path == "/entry/data") {
    found.planned_frames = planned_frames(file);
    std::vector<FramePart> parts = linked_parts(file, found.planned_frames);
    found.frames = parts.empty() ? open_hdf5_frames(file, find_frames(file))
                                 : join_frames(name.file, std::move(parts), {}, name.file);
  } else {
    found.frames = open_hdf5_frames(file, name.path);
  }
  const std::vector shape = {static_cast<hsize_t>(found.frames->about.height),
                             static_cast<hsize_t>(found.frames->about.width)};
  for (const std::string& mask : {detector + "/pixel_mask", eiger_settings + "/pixel_mask"}) {
    if (file.shape_of(mask) == shape) found.mask = open_hdf5_frames(file, mask);
  }
  return found;
}

}  // namespace asterism::io
