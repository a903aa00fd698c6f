#include "frames/source.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/checks.hpp"
#include "base/log.hpp"
#include "io/beamline/nexus_detector.hpp"
#include "io/core/text.hpp"
#include "pipeline/advice.hpp"
#include "pipeline/array_frames.hpp"

namespace asterism::frames {
namespace {

using Mask = std::vector<std::uint8_t>;

void check_shape(const io::Frames& frames, const detector::Detector& detector) {
  const io::Frames::Description& about = frames.about;
  if (detector.can_have({about.height, about.width})) return;
  const auto [rows, columns] = detector.shape.value();
  fail_input(
      "{} has frames of {} x {} (rows x columns), but the PONI file's detector{}{} has {} x {}{}",
      about.name, about.height, about.width, detector.name.empty() ? "" : " ", detector.name, rows,
      columns, detector.advice_for({about.height, about.width}));
}

void require_frames(const Source& source) {
  if (source.frames->about.packing) return;
  for (int frame = source.first; frame < source.first + source.count; ++frame) {
    try {
      source.frames->require(frame);
    } catch (const InputError& error) {
      if (frame == source.first) throw;
      fail_input("{}; `frames.range` {},{} takes the frames before it", error.what(), source.first,
                 frame);
    }
  }
}

// Dioptas flips a frame as it loads it, and saves a .mask file as it shows it.
Mask read_mask(const Input& input, const Source& source, const RunOptions& run) {
  const Inputs images = source.open_images("`frames.mask`", {input}, io::Content::mask, run);
  const io::Frames::Description& about = images.frames->about;
  const auto width = static_cast<std::size_t>(about.width);
  Mask mask(images.frames->pixels());
  for (const io::Origin& origin : about.origins) {
    if (origin.frames_in_input > 1)
      fail_input("`frames.mask` {} has {} images; expected one", input.name,
                 origin.frames_in_input);
    Mask own(mask.size());
    add_to_mask(*images.frames, origin.frames.first, 0,
                io::is_nexus_mask(io::Hdf5Name(input.name).path), own);
    const bool is_flipped = !input.array && io::extension_of(origin.file) == "mask";
    if (is_flipped) {
      log(run, LogLevel::info, "{} is flipped top to bottom, as Dioptas saves its masks so",
          origin.file.string());
    }
    for (std::size_t row = 0; row < own.size(); row += width) {
      const std::uint8_t* from = &own[is_flipped ? own.size() - width - row : row];
      std::transform(from, from + width, &mask[row], &mask[row], std::bit_or());
    }
  }
  return mask;
}

void add_mask(const Mask& mask, std::string_view cause, Source& source) {
  const auto count = std::ranges::count(mask, 1);
  if (count == 0) return;
  unite(mask, source.mask);
  source.masked_by.push_back(fmt::format("{} by {}", count, cause));
}

// Dectris's detectors also mark their masked pixels in the frames.
void check_lost_mask(const Inputs& inputs, const FrameOptions& options, const RunOptions& run) {
  if (inputs.lost_mask.empty()) return;
  if (masks_of(options).empty() && !inputs.frames->about.origins.front().notes.is_dectris)
    fail_input("{}; give a `frames.mask` in its place", inputs.lost_mask);
  log(run, LogLevel::warning, "{}; that mask is not used", inputs.lost_mask);
}

bool are_alike(const io::Origin& a, const io::Origin& b) {
  io::FrameNotes notes = b.notes;
  notes.wavelength = a.notes.wavelength;
  return a.type == b.type && a.stored == b.stored && a.notes == notes;
}

}  // namespace

std::vector<Span> Source::batches(int depth, const Span& part) const {
  std::vector<Span> batches;
  const io::Origin* previous = nullptr;
  for (int frame = part.first; frame < part.end(); ++frame) {
    const io::Origin& origin = frames->about.origin_of(first + frame);
    if (previous == nullptr || batches.back().count == depth ||
        (&origin != previous && !are_alike(origin, *previous)))
      batches.push_back({frame, 0});
    ++batches.back().count;
    previous = &origin;
  }
  return batches;
}

Inputs Source::open_images(std::string_view option, const std::vector<Input>& inputs,
                           io::Content content, const RunOptions& run) const {
  Inputs images = open_inputs(
      inputs,
      [&](const io::Hdf5Name& name) {
        return pipeline::with_advice([&] { return open_detector_file(name, content, channel); });
      },
      {content}, run);
  const io::Frames::Description& found = images.frames->about;
  const io::Frames::Description& wanted = frames->about;
  if (found.width != wanted.width || found.height != wanted.height) {
    fail_input("{} {} has {} rows and {} columns; expected {} and {}, like the frames", option,
               inputs.front().name, found.height, found.width, wanted.height, wanted.width);
  }
  return images;
}

std::vector<float> Source::read_image(Role role, const std::vector<Input>& inputs,
                                      const RunOptions& run) const {
  if (inputs.empty())
    return role == Role::dark ? rules->detector().dark() : rules->detector().flat();
  const std::string_view option = role == Role::dark ? "`dark`" : "`flat`";
  Inputs images = open_images(option, inputs, io::Content::frames, run);
  std::vector<float> image(frames->pixels());
  rules->read(*images.frames, 0, 0, role, image);
  if (images.frames->about.count > 1) {
    std::vector<double> sums(image.size());
    std::vector<int> counts(image.size());
    for (int i = 0; i < images.frames->about.count; ++i) {
      if (i > 0) rules->read(*images.frames, i, 0, role, image);
      for (std::size_t pixel = 0; pixel < image.size(); ++pixel) {
        sums[pixel] += std::isnan(image[pixel]) ? 0 : image[pixel];
        counts[pixel] += std::isnan(image[pixel]) ? 0 : 1;
      }
    }
    std::ranges::transform(sums, counts, image.begin(), [](double sum, int valid) {
      return valid > 0 ? static_cast<float>(sum / valid) : NAN;
    });
  }
  unite(images.gaps, images.mask);
  std::size_t left_out = 0;
  for (std::size_t pixel = 0; pixel < image.size(); ++pixel) {
    if (!images.mask.empty() && images.mask[pixel] != 0) image[pixel] = NAN;
    left_out += std::isnan(image[pixel]) && mask[pixel] == 0 ? 1 : 0;
  }
  if (left_out > 0) {
    log(run, LogLevel::info, "{} more pixels are left out, where {} {} has no valid value",
        left_out, option, inputs.front().name);
  }
  return image;
}

std::optional<double> Source::resolve_wavelength(std::optional<double> calibrated,
                                                 const RunOptions& run) const {
  constexpr double tolerance = 0.01;
  std::optional<double> settled = calibrated;
  for (const io::Origin& origin : frames->about.origins) {
    const std::optional<double> own = origin.notes.wavelength;
    if (!own || origin.frames.end() <= first || origin.frames.first >= first + count) continue;
    if (!settled) {
      log(run, LogLevel::info, "the wavelength is that of {}, {:.6g} Å", origin.file.string(),
          1e10 * *own);
      settled = own;
    }
    if (std::abs(*own / *settled - 1) <= tolerance) continue;
    log(run, LogLevel::warning,
        "{} has the wavelength {:.6g} Å, but {}'s {:.6g} Å is used; `wavelength` sets another",
        origin.file.string(), 1e10 * *own, calibrated ? "the PONI file" : "the first frame",
        1e10 * *settled);
    break;
  }
  return settled;
}

bool Source::go_on_with(const Inputs& later, std::size_t width) {
  frames = later.frames;
  const io::Frames::Description& about = frames->about;
  if (std::cmp_not_equal(about.width, width) || frames->pixels() != mask.size()) {
    fail_input("{} has {} rows and {} columns; expected {} and {}, like the frames before it",
               about.name, about.height, about.width, mask.size() / width, width);
  }
  bool masks_more = false;
  for (const Mask* own : {&later.mask, &later.gaps}) {
    if (std::equal(own->begin(), own->end(), mask.begin(), std::less_equal())) continue;
    unite(*own, mask);
    masks_more = true;
  }
  return masks_more;
}

std::string Source::describe() const {
  const io::Frames::Description& about = frames->about;
  return fmt::format("{} frame{} of {} rows and {} columns{}, {} pixels masked{}{}", count,
                     count == 1 ? "" : "s", about.height, about.width,
                     channel.empty() ? "" : " from channel " + channel, std::ranges::count(mask, 1),
                     masked_by.empty() ? "" : ": ", fmt::join(masked_by, ", "));
}

Source open_source(const runtime::Engine& engine, const FrameOptions& options,
                   const detector::Detector& detector, const RunOptions& run,
                   const Opening& opening) {
  refuse_if(opening.stream && (!options.inputs.empty() || options.range),
            "a stream takes its frames from add(), not from an input or a range");
  const auto rules = std::make_shared<PixelRules>(options, detector);
  const Inputs inputs =
      opening.opened ? *opening.opened
      : opening.stream
          ? Inputs{pipeline::placeholder_frames(*opening.stream)}
          : open_inputs(
                options.inputs,
                [&](const io::Hdf5Name& name) {
                  auto found = opening.open_hdf5 ? opening.open_hdf5(name, rules) : std::nullopt;
                  return found ? *std::move(found) : pipeline::with_advice([&] {
                    return open_detector_file(name, io::Content::frames, options.channel);
                  });
                },
                {io::Content::frames, engine.loop()}, run);
  const io::Frames::Description& about = inputs.frames->about;
  check_shape(*inputs.frames, detector);
  if (!options.channel.empty() && inputs.channel.empty())
    fail_input("`frames.channel` is {}, but {} has no axis for channels", options.channel,
               about.name);
  const auto [first, end] = options.range.value_or(std::array{0, about.count});
  if (first < 0 || end <= first || end > about.count) {
    fail_input("`frames.range` asks for frames {} to {}; expected some of the frames 0 to {}",
               first, end - 1LL, about.count - 1);
  }
  Source source{inputs.frames, first, std::min(end - first, opening.most_frames.value_or(end)),
                rules, Mask(inputs.frames->pixels())};
  source.channel = inputs.channel;
  if (source.count == about.count) source.mesh = inputs.mesh;
  require_frames(source);
  check_lost_mask(inputs, options, run);

  const std::optional<detector::Detector> recognised =
      rules->inspect(*source.frames, opening.stream ? std::nullopt : std::optional(first), run);
  Mask blind(source.mask.size());
  recognised.value_or(detector).mask_blind_pixels(about.width, blind);
  add_mask(blind, "the detector's layout", source);
  add_mask(inputs.mask, "the file's own masks", source);
  add_mask(inputs.gaps, "gaps in the virtual data set", source);
  for (const Input& mask : masks_of(options))
    add_mask(read_mask(mask, source, run), "`frames.mask` " + mask.name, source);
  refuse_if(std::ranges::find(source.mask, 0) == source.mask.end(),
            "every pixel is masked; a mask is not zero where a pixel is bad");
  return source;
}

}  // namespace asterism::frames
