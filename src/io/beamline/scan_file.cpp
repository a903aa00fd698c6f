#include "io/beamline/scan_file.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/maths/degrees.hpp"
#include "io/core/finding.hpp"
#include "io/core/text.hpp"
#include "io/images/npy_frames.hpp"
#include "io/stacks/hdf5_frames.hpp"
#include "io/stacks/oriented_frames.hpp"

namespace asterism::io {
namespace {

bool is_nxtomo(const Hdf5File& file, const std::string& group) {
  return lower_case(file.text(group + "/definition")) == "nxtomo";
}

// The likely frames, angles and image keys.
std::array<std::vector<std::string>, 3> find_candidates(const Hdf5File& file,
                                                        const std::string& root) {
  // Links may lead in circles.
  constexpr std::size_t most_objects = 5000;
  constexpr std::size_t most_named = 4;
  std::vector<std::string> frames;
  std::vector<std::string> angles;
  std::vector<std::string> keys;
  const auto add = [&](std::vector<std::string>& list, const std::string& path) {
    if (list.size() < most_named &&
        std::ranges::none_of(list, [&](const auto& known) { return file.is_same(known, path); }))
      list.push_back(path);
  };
  std::vector<std::string> paths = file.links_in(root);
  for (std::size_t i = 0; i < std::min(paths.size(), most_objects); ++i) {
    const std::string path = paths[i];
    if (file.is_group(path)) {
      for (const std::string& link : file.links_in(path)) paths.push_back(link);
      continue;
    }
    const std::vector<hsize_t> shape = file.shape_of(path);
    if (shape.size() == 3) add(frames, path);
    if (shape.size() != 1 || shape[0] < 2) continue;
    const std::string words = lower_case(path + ' ' + file.attribute(path, "units"));
    const auto has = [&](const char* word) { return words.find(word) != std::string::npos; };
    if (has("image_key")) {
      add(keys, path);
    } else if (has("angle") || has("theta") || has("omega") || has("rot") || has(" deg") ||
               has(" rad")) {
      add(angles, path);
    }
  }
  return {frames, angles, keys};
}

[[noreturn]] void refuse_unknown_layout(const Hdf5File& file, const std::string& root) {
  std::vector<std::string> likely;
  for (std::vector<std::string>& paths : find_candidates(file, root)) {
    for (std::string& path : paths) path = file.name_of(path);
    likely.push_back(fmt::to_string(fmt::join(paths, " or ")));
  }
  throw Finding(fmt::format("{} has no NXtomo entry and no /exchange/data; name the frames as {}",
                            file.path().string(), file.name_of("/path")),
                Finding::Cause::unknown_layout, likely);
}

/// Whether it is what `asterism forward` writes.
bool holds_own_views(const Hdf5File& file) {
  return file.text("/entry/title").find(" forward: ") != std::string::npos;
}

std::string find_scan(const Hdf5File& file, const std::string& root) {
  std::vector<std::string> groups = {root};
  for (const std::string& entry : file.groups_in(root)) {
    groups.push_back(entry);
    for (const std::string& subentry : file.groups_in(entry)) groups.push_back(subentry);
  }
  std::erase_if(groups, [&](const std::string& group) { return !is_nxtomo(file, group); });
  if (!groups.empty() && (groups.size() == 1 || groups.front() == root)) return groups.front();
  if (!groups.empty()) {
    fail_input("{} holds several scans ({}); pick one as {}", file.path().string(),
               fmt::join(groups, ", "), file.name_of(groups.front()));
  }
  for (const std::string& group : {root == "/" ? "/exchange" : root + "/exchange", root}) {
    if (file.has_link(group + "/data") && !file.is_group(group + "/data")) return group;
  }
  if (holds_own_views(file)) return "/entry/data";
  refuse_unknown_layout(file, root);
}

void sort_by_keys(const std::string& keys_name, ScanFile& scan) {
  const Hdf5Name name(keys_name);
  if (name.path.empty())
    throw Finding(fmt::format("'{}'; expected file.h5::/path", keys_name),
                  Finding::Cause::keys_name);
  const Hdf5File file(name.file);
  std::vector<double> keys = read_hdf5_numbers(file, name.path);
  const std::shared_ptr<const Frames> frames = scan.views.frames;
  scan.planned_frames = static_cast<int>(keys.size());
  if (scan.planned_frames < frames->about.count) {
    fail_input("{} has {} keys, but {} has {} frames", keys_name, keys.size(), frames->about.name,
               frames->about.count);
  }
  keys.resize(static_cast<std::size_t>(frames->about.count));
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

// The order of the axes, as in "y:theta:x". Flats and darks call theirs theta_white and theta_dark.
std::string order_of_axes(const Hdf5File& file, const std::string& path) {
  const std::string axes = lower_case(file.attribute(path, "axes"));
  std::string order;
  for (const auto part : std::views::split(axes, ':')) {
    const std::string name(trimmed(std::string(part.begin(), part.end())));
    order += name == "x" || name == "y" ? name[0] : 't';
  }
  const bool is_known = std::ranges::is_permutation(order, std::string_view("tyx"));
  return is_known && file.shape_of(path).size() == 3 ? order : "tyx";
}

FrameSet in_frame_order(std::shared_ptr<const Frames> frames, std::string order) {
  const auto transpose = [&] {
    frames = orient_frames(frames, {.transposes = true});
    std::swap(order[1], order[2]);
  };
  if (order[2] == 't') transpose();
  if (order[1] == 't') {
    frames = swap_frames_and_rows(frames);
    std::swap(order[0], order[1]);
  }
  if (order[1] == 'x') transpose();
  return FrameSet::all_of(frames);
}

void open_exchange(const Hdf5File& file, const std::string& data, ScanFile& scan) {
  const std::string order = order_of_axes(file, data);
  scan.is_in_sinograms = order == "ytx";
  if (!scan.is_in_sinograms) scan.views = in_frame_order(scan.views.frames, order);
  if (!data.ends_with("/data")) return;
  const auto [width, height] =
      std::pair(scan.views.frames->about.width,
                scan.is_in_sinograms ? scan.views.size() : scan.views.frames->about.height);
  for (const auto& [set, path] :
       {std::pair(&scan.flats, data + "_white"), std::pair(&scan.darks, data + "_dark")}) {
    if (!file.has_link(path)) continue;
    const std::shared_ptr<const Frames> frames = open_hdf5_frames(file, path);
    // Those without an order of their own may have been saved in that of the views.
    const bool follows_views = file.attribute(path, "axes").empty() &&
                               (frames->about.width != width || frames->about.height != height);
    *set = in_frame_order(frames, follows_views ? order : order_of_axes(file, path));
  }
}

// Of a data set that compresses each frame by itself.
std::vector<std::uint32_t> chunk_sizes(const Hdf5File& file, const std::string& path) {
  const Hdf5Lock lock;
  const Hdf5Id dataset = file.open_dataset(path);
  const std::vector<hsize_t> shape = sides_of(Hdf5Id(H5Dget_space(dataset)));
  const Hdf5Id layout(H5Dget_create_plist(dataset));
  std::array<hsize_t, 3> chunk{};
  if (shape.size() != 3 || H5Pget_nfilters(layout) < 1 ||
      H5Pget_chunk(layout, 3, chunk.data()) != 3 ||
      chunk != std::array{hsize_t{1}, shape[1], shape[2]})
    return {};
  std::vector<std::uint32_t> sizes;
  for (std::array<hsize_t, 3> corner{}; corner[0] < shape[0]; ++corner[0]) {
    hsize_t bytes = 0;
    H5Dget_chunk_storage_size(dataset, corner.data(), &bytes);
    sizes.push_back(static_cast<std::uint32_t>(bytes));
  }
  return sizes;
}

}  // namespace

ScanFile read_scan_file(const std::string& name, const std::string& image_keys) {
  constexpr std::string_view in_entry = "/instrument/detector/data";
  const Hdf5Name parts(name);
  const Hdf5File file(parts.file);
  ScanFile scan;
  std::string data = parts.path.empty() ? "/" : parts.path;
  std::string entry = data.ends_with(in_entry) ? data.substr(0, data.size() - in_entry.size()) : "";
  if (file.is_group(data)) {
    entry = find_scan(file, data);
    data = entry + std::string(is_nxtomo(file, entry) ? in_entry : "/data");
    if (is_nxtomo(file, entry) && !file.has_link(data)) data = entry + "/data/data";
  }
  scan.views = FrameSet::all_of(open_hdf5_frames(file, data));
  scan.setup = is_nxtomo(file, entry) ? read_nxtomo_setup(file, entry) : read_exchange_setup(file);

  const std::string beside = data.substr(0, data.rfind('/') + 1);
  if (order_of_axes(file, data) == "tyx") {
    const std::optional<Packing>& packing = scan.views.frames->about.packing;
    scan.stored_bytes = packing ? packing->stored_bytes : chunk_sizes(file, data);
  }
  if (!image_keys.empty() || file.has_link(beside + "image_key")) {
    sort_by_keys(image_keys.empty() ? file.name_of(beside + "image_key") : image_keys, scan);
  } else {
    open_exchange(file, data, scan);
  }
  const std::string of_sample = is_nxtomo(file, entry) ? entry + "/sample/rotation_angle" : "";
  for (const std::string& path : {of_sample, beside + "rotation_angle", beside + "theta"}) {
    if (scan.angles.empty() && file.has_link(path)) scan.angles = file.name_of(path);
  }
  if (scan.angles.empty() && file.has_link(beside + "angle") && holds_own_views(file))
    scan.angles = file.name_of(beside + "angle");
  return scan;
}

StoredAngles read_stored_angles(const std::string& name) {
  if (extension_of(name) == "npy") return {read_npy_numbers(name), {}};
  const Hdf5Name parts(name);
  if (!Hdf5Name(parts.file).is_hdf5() && !is_hdf5_name(parts.file))
    return read_angle_list(parts.file, parts.path.empty() ? "" : parts.path.substr(1));
  if (parts.path.empty())
    throw Finding(fmt::format("'{0}'; expected {0}::/path", name), Finding::Cause::angles_name);
  const Hdf5File file(parts.file);
  return {read_hdf5_numbers(file, parts.path), lower_case(file.attribute(parts.path, "units"))};
}

std::vector<double> read_angles(const std::string& name) {
  StoredAngles angles = read_stored_angles(name);
  if (angles.says_radians()) {
    for (double& angle : angles.values) angle /= radians_per_degree;
  } else if (!angles.unit.empty() && !angles.says_degrees()) {
    fail_input("{} has the unit '{}'; expected degrees or radians", name, angles.unit);
  }
  return angles.values;
}

}  // namespace asterism::io
