#include "io/bliss.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <sstream>

#include "io/file_series.hpp"
#include "io/hdf5_frames.hpp"
#include "io/joined_frames.hpp"
#include "io/text.hpp"
#include "runtime/fail.hpp"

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
  std::istringstream text(title);
  const std::vector<std::string> words{std::istream_iterator<std::string>(text), {}};
  return title.starts_with(scans.title) && words.size() > 1 && words.end()[-2] == scans.length;
}

using SharedFile = std::shared_ptr<const Hdf5File>;

class ScanFrame final : public Frames {
 public:
  ScanFrame(const BlissScans& scans, SharedFile file, std::vector<std::string> collections,
            std::shared_ptr<const Frames> images)
      : Frames({images->about.name,
                images->about.width,
                images->about.height,
                1,
                PixelType::float32,
                images->about.rows_per_chunk,
                images->about.files,
                {},
                images->about.holds_files}),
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
    for (const std::string& motors : collections_) {
      const std::string path = fmt::format("{}/{}", motors, key);
      if (file_->has_link(path)) return fmt::to_string(read_hdf5_numbers(*file_, path).front());
    }
    return std::nullopt;
  }

 private:
  decltype(BlissScans::read) read_;
  SharedFile file_;
  std::vector<std::string> collections_;
  std::shared_ptr<const Frames> images_;
};

// Counts the scan in `without_background` if it has one image only.
std::optional<FramePart> part_of(const BlissScans& scans, const SharedFile& file,
                                 const std::string& entry, std::size_t& without_background) {
  auto in_entry = groups_by_class(*file, entry);
  for (const std::string& instrument : in_entry["NXinstrument"]) {
    auto groups = groups_by_class(*file, instrument);
    for (const std::string& detector : groups["NXdetector"]) {
      const std::string type = detector + "/type";
      const std::string data = detector + "/data";
      if (!file->has_link(type) || lower_case(file->text(type)) != "lima" || !file->has_link(data))
        continue;
      const std::vector<hsize_t> shape = file->shape_of(data);
      if (!shape.empty() && shape.front() == 0) continue;
      if (shape.size() != 3 || shape.front() == 1) ++without_background;
      return FramePart{[scans, file, collections = groups["NXcollection"], data] {
        return std::make_shared<ScanFrame>(scans, file, collections, open_hdf5_frames(*file, data));
      }};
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
  std::vector<FramePart> parts;
  std::size_t without_background = 0;
  for (const std::string& entry : entries) {
    // A scan that was aborted has no image.
    if (std::optional<FramePart> part = part_of(scans, file, entry, without_background))
      parts.push_back(std::move(*part));
  }
  if (parts.empty())
    fail_input("no scan '{}' of {} has images from a detector of type lima", scans.title,
               path.string());
  std::vector<std::string> warnings;
  if (without_background > 0 && without_background < parts.size()) {
    warnings.push_back(fmt::format(
        "{} of the {} scans of {} have no second image, so no background is taken off them",
        without_background, parts.size(), path.string()));
  }
  return DetectorFile{.frames = join_frames(path, std::move(parts), {}, path),
                      .planned_frames = static_cast<double>(entries.size()),
                      .warnings = warnings};
}

}  // namespace asterism::io
