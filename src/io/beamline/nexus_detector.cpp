#include "io/beamline/nexus_detector.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <regex>

#include "asterism/frames.hpp"
#include "base/fail.hpp"
#include "io/core/text.hpp"
#include "io/diffraction/header_items.hpp"
#include "io/stacks/hdf5_frames.hpp"

namespace asterism::io {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<std::string>;

std::string entry_of(const std::string& data) { return data.substr(0, data.find('/', 1)); }

// None if it is absent or cannot be read: many writers leave a placeholder for what they do not
// know.
std::vector<double> read_settings(const Hdf5File& file, const std::string& path) try {
  return file.has_link(path) ? read_hdf5_numbers(file, path) : std::vector<double>();
} catch (const InputError&) {
  return {};
}

// The greatest of its values.
std::optional<double> read_setting(const Hdf5File& file, const std::string& path) {
  const std::vector<double> values = read_settings(file, path);
  if (values.empty()) return std::nullopt;
  const double value = std::ranges::max(values);
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

bool describes_pixels(const Hdf5File& file, const std::string& group) {
  return std::ranges::any_of(file.links_in(group), [](const std::string& path) {
    return is_nexus_mask(path) || path.ends_with("/saturation_value");
  });
}

// Many files name no classes, so a group's name or what it holds also makes it a detector.
void find_detectors(const Hdf5File& file, const std::string& parent, int depth, Paths& found) {
  for (const std::string& group : file.groups_in(parent)) {
    const std::string kind = file.attribute(group, "NX_class");
    const bool may_hold_one = kind.empty() || kind == "NXinstrument" || kind == "NXsubentry";
    if (kind == "NXdetector" ||
        (kind.empty() && (group.ends_with("/detector") || describes_pixels(file, group)))) {
      found.push_back(group);
    } else if (may_hold_one && depth > 1) {
      find_detectors(file, group, depth - 1, found);
    }
  }
}

class DetectorReader {
 public:
  DetectorReader(std::string channel, const Frames::Description& frames)
      : channel_(std::move(channel)), frames_(frames) {}

  void read(const Hdf5File& file, const std::string& data) {
    if (!found.notes.wavelength) take_wavelengths(read_nexus_wavelengths(file, data));
    for (const auto& [group, is_own] : detectors_of(file, data)) {
      found.notes.is_dectris = found.notes.is_dectris || is_dectris(file, group);
      // The more particular group comes last, and so decides the limits.
      for (const std::string& part :
           {group + "/detectorSpecific", group, group + '/' + channel_ + "_channel"}) {
        if (is_own) read_limits(file, part);
        for (const std::string& path : file.links_in(part)) {
          if (is_nexus_mask(path)) read_mask(file, path, is_own);
        }
      }
    }
  }

  NexusDetector found;

 private:
  void take_wavelengths(std::vector<double> values) {
    if (values.empty()) return;
    found.notes.wavelength = std::ranges::max(values);
    const auto [least, most] = std::ranges::minmax(values);
    if (std::ssize(values) == frames_.count && least > 0) {
      found.wavelengths = std::move(values);
    } else if (most > 1.0001 * least) {
      found.unused_wavelengths = fmt::format(
          "{} lists {} different wavelengths, but not a valid one for each of its {} frames, so "
          "the list is not used",
          frames_.name, values.size(), frames_.count);
    }
  }

  [[nodiscard]] bool has_our_images(const std::vector<hsize_t>& shape) const {
    return shape.size() >= 2 && std::cmp_equal(shape.back(), frames_.width) &&
           std::cmp_equal(shape.end()[-2], frames_.height);
  }

  // With each, whether the frames are surely its own counts, and so within its limits. If the file
  // does not say which detector took them, the masks of all that might have are used.
  [[nodiscard]] std::vector<std::pair<std::string, bool>> detectors_of(
      const Hdf5File& file, const std::string& data) const {
    Paths all;
    constexpr int deepest = 3;
    find_detectors(file, entry_of(data), deepest, all);
    const fs::path parent = fs::path(data).parent_path();
    if (describes_pixels(file, parent) && std::ranges::count(all, parent.string()) == 0)
      all.push_back(parent);
    std::vector<std::pair<std::string, bool>> detectors;
    for (const std::string& group : all) {
      if (file.is_same(group + "/data", data)) detectors.emplace_back(group, true);
    }
    if (!detectors.empty()) return detectors;
    std::erase_if(all, [&](const std::string& group) {
      const std::vector<hsize_t> own = file.shape_of(group + "/data");
      return !own.empty() && !has_our_images(own);
    });
    const auto namesake = std::ranges::find(all, parent.filename(), [](const std::string& group) {
      return fs::path(group).filename();
    });
    if (namesake != all.end() && parent.filename() != "data") all = {*namesake};
    if (all.size() > 1) {
      std::erase_if(all, [&](const std::string& group) {
        const std::vector<hsize_t> mask = file.shape_of(group + "/pixel_mask");
        return !mask.empty() && !has_our_images(mask);
      });
    }
    for (const std::string& group : all) {
      const std::vector<hsize_t> own = file.shape_of(group + "/data");
      const bool is_alike =
          own.empty() || own == file.shape_of(data) || std::cmp_equal(own[0], frames_.count);
      detectors.emplace_back(group, all.size() == 1 && is_alike);
    }
    return detectors;
  }

  [[nodiscard]] bool is_dectris(const Hdf5File& file, const std::string& group) const {
    static const std::regex maker("dectris|eiger|pilatus", std::regex::icase);
    return file.is_group(group + "/detectorSpecific") || channel_.starts_with("threshold_") ||
           std::regex_search(file.text(group + "/description").substr(0, 200), maker);
  }

  void read_limits(const Hdf5File& file, const std::string& group) {
    for (const char* key : {"/countrate_correction_count_cutoff", "/saturation_value"}) {
      if (const auto value = read_setting(file, group + key); value > 0)
        found.notes.saturation = value;
    }
    if (const auto value = read_setting(file, group + "/underload_value"))
      found.notes.underload = value;
  }

  void read_mask(const Hdf5File& file, const std::string& path, bool is_own) {
    try {
      std::ignore = file.open_dataset(path);
    } catch (const InputError& error) {
      found.lost_mask = error.what();
      return;
    }
    const std::vector<hsize_t> shape = file.shape_of(path);
    if (!has_our_images(shape)) {
      if (!is_own || shape.size() < 2 || shape.back() == 0) return;
      found.warnings.push_back(
          fmt::format("the mask {} is {}, and the frames are {} x {}, so it is not used",
                      file.name_of(path), fmt::join(shape, " x "), frames_.height, frames_.width));
      return;
    }
    const std::shared_ptr<const Frames> images = open_hdf5_frames(file, path, {Content::mask});
    if (images->pixels() > most_pixels) return;
    if (images->about.count > 1 && images->about.count >= frames_.count)
      return found.frame_masks.push_back(images);
    found.mask.resize(images->pixels());
    for (int i = 0; i < images->about.count; ++i) add_to_mask(*images, i, 0, true, found.mask);
  }

  std::string channel_;
  const Frames::Description& frames_;
};

/// Frames with the masks that their detector has for each.
class InputFrames final : public Frames {
 public:
  InputFrames(Description description, std::shared_ptr<const Frames> frames,
              std::vector<std::shared_ptr<const Frames>> masks)
      : Frames(std::move(description)), frames_(std::move(frames)), masks_(std::move(masks)) {}

  void read(int frame, int first_row, const PixelBuffer& pixels) const override {
    frames_->read(frame, first_row, pixels);
    if (masks_.empty()) return;
    std::vector<std::uint8_t> mask(pixels.count);
    for (const auto& images : masks_) add_to_mask(*images, frame, first_row, true, mask);
    auto* values = static_cast<float*>(pixels.data);
    for (std::size_t i = 0; i < mask.size(); ++i)
      values[i] = mask[i] != 0 ? masked_pixel : values[i];
  }

  void require(int frame) const override { frames_->require(frame); }

  [[nodiscard]] ChunkReader find_chunk(int frame) const override {
    return frames_->find_chunk(frame);
  }

  [[nodiscard]] std::optional<std::string> header_value(int frame,
                                                        std::string_view key) const override {
    return frames_->header_value(frame, key);
  }

  [[nodiscard]] std::string name_of(int frame) const override { return frames_->name_of(frame); }

 private:
  std::shared_ptr<const Frames> frames_;
  std::vector<std::shared_ptr<const Frames>> masks_;
};

}  // namespace

NexusDetector read_nexus_detector(const Hdf5File& file, const std::string& data,
                                  const std::string& channel, const Frames::Description& frames) {
  DetectorReader reader(channel, frames);
  reader.read(file, data);
  // A beamline's file may link to the frames alone, in a detector's own file that says more.
  if (const auto [home, path] = file.home_of(data); !home.empty() && home != file.path() &&
                                                    reader.found.mask.empty() &&
                                                    reader.found.frame_masks.empty())
    reader.read(Hdf5File(home), path);
  return std::move(reader.found);
}

std::optional<double> wavelength_from(double value, const std::string& unit) {
  static const std::map<std::string, double> metres = {{"angstrom", 1e-10}, {"angstroms", 1e-10},
                                                       {"a", 1e-10},        {"Å", 1e-10},
                                                       {"nm", 1e-9},        {"m", 1}};
  static const std::map<std::string, double> kev = {{"kev", 1}, {"ev", 1e-3}};
  const std::string plain = lower_case(unit);
  if (kev.contains(plain)) return 1e-10 * kev_angstroms / (value * kev.at(plain));
  return metres.contains(plain) ? std::optional(value * metres.at(plain)) : std::nullopt;
}

std::vector<double> read_nexus_wavelengths(const Hdf5File& file, const std::string& data) {
  for (const char* start : {"/instrument/beam/incident_", "/sample/beam/incident_",
                            "/beam/incident_", "/instrument/monochromator/"}) {
    for (const char* quantity : {"wavelength", "energy"}) {
      const std::string path = entry_of(data) + start + quantity;
      const std::string unit = file.attribute(path, "units");
      if (!wavelength_from(1, unit)) continue;
      std::vector<double> values = read_settings(file, path);
      for (double& value : values)
        value = as_wavelength(wavelength_from(value, unit).value_or(0)).value_or(0);
      if (!values.empty() && std::ranges::max(values) > 0) return values;
    }
  }
  return {};
}

bool is_nexus_mask(const std::string& path) {
  static const std::regex name("pixel_mask(_[0-9]{1,9})?");
  return std::regex_match(path.substr(path.rfind('/') + 1, 30), name);
}

void add_to_mask(const Frames& images, int image, int first_row, bool is_nexus,
                 std::span<std::uint8_t> mask) {
  const auto add = [&]<class T>(T, PixelType type, auto is_bad) {
    const std::unique_ptr<T[]> values(new T[mask.size()]);
    images.read(image, first_row, {type, values.get(), mask.size()});
    std::transform(mask.begin(), mask.end(), values.get(), mask.begin(),
                   [&](std::uint8_t known, T value) { return known | is_bad(value); });
  };
  if (is_nexus && !is_float(images.about.type)) {
    add(0U, PixelType::uint32, [](std::uint32_t bits) { return (bits & 0xffffU) != 0; });
  } else {
    add(0.0F, PixelType::float32, [](float value) { return value != 0; });
  }
}

std::shared_ptr<const Frames> as_one_input(const Hdf5Name& name,
                                           std::shared_ptr<const Frames> frames,
                                           const NexusDetector& detector, int before) {
  Frames::Description about = frames->about;
  if (!detector.frame_masks.empty()) {
    about.type = PixelType::float32;
    about.packing.reset();
  }
  for (const Origin& whole : std::exchange(about.origins, {})) {
    for (int frame = whole.frames.first; frame < whole.frames.end(); ++frame) {
      FrameNotes notes = detector.notes;
      if (!detector.wavelengths.empty())
        notes.wavelength = detector.wavelengths[static_cast<std::size_t>(frame)];
      if (frame == whole.frames.first || about.origins.back().notes != notes) {
        about.origins.push_back({name.file,
                                 {frame, 0},
                                 whole.stored,
                                 detector.frame_masks.empty() ? whole.type : about.type,
                                 notes,
                                 before + frame,
                                 before + about.count,
                                 name.path});
      }
      ++about.origins.back().frames.count;
    }
  }
  return std::make_shared<InputFrames>(std::move(about), std::move(frames), detector.frame_masks);
}

}  // namespace asterism::io
