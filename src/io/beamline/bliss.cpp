#include "io/beamline/detector_file.hpp"

#include <algorithm>
#include <map>

#include "base/fail.hpp"
#include "io/beamline/nexus_detector.hpp"
#include "io/core/file_series.hpp"
#include "io/core/reopened.hpp"
#include "io/core/text.hpp"
#include "io/stacks/hdf5_frames.hpp"
#include "io/stacks/joined_frames.hpp"

namespace asterism::io {
namespace {

// Scans have hundreds of counters, so each group is looked at once.
std::map<std::string, std::vector<std::string>> groups_by_class(const Hdf5File& file,
                                                                const std::string& parent) {
  std::map<std::string, std::vector<std::string>> groups;
  for (const std::string& path : file.links_in(parent))
    groups[file.attribute(path, "NX_class")].push_back(path);
  return groups;
}

bool matches(const std::string& title, const BlissScans& scans) {
  const std::vector<std::string_view> words = split_at(title, " \t\n\v\f\r");
  return title.starts_with(scans.title) && words.size() > 1 && words.end()[-2] == scans.length;
}

using SharedFile = std::shared_ptr<const Reopened<Hdf5File>>;

class ScanFrame final : public Frames {
 public:
  ScanFrame(const BlissScans& scans, SharedFile file, std::vector<std::string> collections,
            std::shared_ptr<const Frames> images)
      : Frames({.name = images->about.name,
                .width = images->about.width,
                .height = images->about.height,
                .count = 1,
                .type = PixelType::float32,
                .rows_per_chunk = images->about.rows_per_chunk,
                .files = images->about.files,
                .holds_files = false}),
        read_(scans.read),
        file_(std::move(file)),
        collections_(std::move(collections)),
        images_(std::move(images)) {}

  void require(int /*frame*/) const override {
    for (int i = 0; i < std::min(images_->about.count, 2); ++i) images_->require(i);
  }

  void read(int /*frame*/, int first_row, const PixelBuffer& pixels) const override {
    const std::span values(static_cast<float*>(pixels.data), pixels.count);
    read_(*images_, 0, first_row, values);
    if (images_->about.count == 1) return;
    std::vector<float> background(pixels.count);
    read_(*images_, 1, first_row, background);
    std::ranges::transform(values, background, values.begin(), std::minus());
  }

  [[nodiscard]] std::optional<std::string> header_value(int /*frame*/,
                                                        std::string_view key) const override {
    const std::shared_ptr<const Hdf5File> file = file_->get();
    for (const std::string& motors : collections_) {
      const std::string path = fmt::format("{}/{}", motors, key);
      if (file->has_link(path)) return fmt::to_string(read_hdf5_numbers(*file, path).front());
    }
    return std::nullopt;
  }

 private:
  decltype(BlissScans::read) read_;
  SharedFile file_;
  std::vector<std::string> collections_;
  std::shared_ptr<const Frames> images_;
};

/// Where a scan has its images and its motors.
struct ScanPaths {
  std::string data;
  std::vector<std::string> collections;
};

// A scan that was aborted has no image.
std::optional<ScanPaths> find_images(const Hdf5File& file, const std::string& entry) {
  auto in_entry = groups_by_class(file, entry);
  for (const std::string& instrument : in_entry["NXinstrument"]) {
    auto groups = groups_by_class(file, instrument);
    for (const std::string& detector : groups["NXdetector"]) {
      const std::string type = detector + "/type";
      const std::string data = detector + "/data";
      if (!file.has_link(type) || lower_case(file.text(type)) != "lima" || !file.has_link(data))
        continue;
      const std::vector<hsize_t> shape = file.shape_of(data);
      if (shape.empty() || shape.front() > 0) return ScanPaths{data, groups["NXcollection"]};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<DetectorFile> open_bliss_file(const std::filesystem::path& path,
                                            const BlissScans& scans) {
  const auto file = std::make_shared<const Hdf5File>(path);
  std::vector<std::string> entries = groups_by_class(*file, "/")["NXentry"];
  std::erase_if(entries, [&](const std::string& entry) {
    return !matches(file->text(entry + "/title"), scans);
  });
  if (entries.empty()) return std::nullopt;
  std::ranges::sort(entries, {}, natural_key);
  DetectorFile found{.frames = nullptr, .planned_frames = static_cast<double>(entries.size())};
  const Hdf5Name name(path);
  const auto reopened = std::make_shared<Reopened<Hdf5File>>(
      [path] { return std::make_shared<Hdf5File>(path); }, file);
  std::optional<NexusDetector> detector;
  std::vector<FramePart> parts;
  std::size_t without_background = 0;
  for (const std::string& entry : entries) {
    const std::optional<ScanPaths> paths = find_images(*file, entry);
    if (!paths) continue;
    const std::shared_ptr<const Frames> images =
        open_hdf5_frames(*file, paths->data, {Content::frames, std::nullopt, &found.gaps});
    // The scans of a series have one detector, set up alike.
    if (!detector) detector = read_nexus_detector(*file, paths->data, "", images->about);
    if (images->about.count == 1) ++without_background;
    NexusDetector own{detector->notes};
    if (!detector->frame_masks.empty())
      own = read_nexus_detector(*file, paths->data, "", images->about);
    parts.emplace_back(
        [frame = std::make_shared<ScanFrame>(scans, reopened, paths->collections,
                                             as_one_input(name, images, own))] { return frame; });
  }
  if (!detector)
    fail_input("no scan '{}' of {} has images from a detector of type lima", scans.title,
               path.string());
  found.mask = std::move(detector->mask);
  found.lost_mask = detector->lost_mask;
  found.warnings = std::move(detector->warnings);
  if (without_background > 0 && without_background < parts.size()) {
    found.warnings.push_back(fmt::format(
        "{} of the {} scans of {} have no second image, so no background is taken off them",
        without_background, parts.size(), path.string()));
  }
  found.frames =
      as_one_input(name, join_frames(path, std::move(parts), {Content::frames, {}, path}),
                   {{.is_screened = true, .wavelength = detector->notes.wavelength}});
  return found;
}

}  // namespace asterism::io
