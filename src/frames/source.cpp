#include "frames/source.hpp"

#include <algorithm>

#include "frames/inputs.hpp"
#include "io/array_frames.hpp"
#include "io/hdf5_frames.hpp"
#include "io/npy_frames.hpp"
#include "io/number_table.hpp"
#include "io/text.hpp"
#include "runtime/checks.hpp"
#include "runtime/log.hpp"

namespace asterism::frames {
namespace {

std::shared_ptr<const io::Frames> open_images(std::string_view flag, const Input& input,
                                              const Source& source) {
  const Inputs images = open_inputs({input}, io::open_detector_file, {}, {});
  const io::Frames::Description& found = images.frames->about;
  const io::Frames::Description& wanted = source.frames->about;
  if (found.width != wanted.width || found.height != wanted.height) {
    fail_input("{} {} has {} rows and {} columns; expected {} and {}, like the frames", flag,
               input.name, found.height, found.width, wanted.height, wanted.width);
  }
  return images.frames;
}

void check_shape(const io::Frames& frames, const Detector* detector) {
  const io::Frames::Description& about = frames.about;
  if (frames.pixels() > most_pixels)
    fail_input("{} has frames of {} pixels; the most is {}", about.name, frames.pixels(),
               most_pixels);
  if (detector == nullptr || !detector->shape) return;
  const auto [rows, columns] = *detector->shape;
  if (about.height != rows || about.width != columns) {
    fail_input(
        "{} has frames of {} x {} (rows x columns), but the PONI file's detector{}{} has {} x {}",
        about.name, about.height, about.width, detector->name.empty() ? "" : " ", detector->name,
        rows, columns);
  }
}

}  // namespace

Validity settle_validity(const FrameOptions& options, io::PixelType type, bool has_dummies,
                         bool is_eiger, const RunOptions& run) {
  refuse_if(options.delta_dummy && !options.dummy, "--delta-dummy needs --dummy");
  check_range("--dummy", options.dummy, -FLT_MAX, FLT_MAX);
  check_range("--delta-dummy", options.delta_dummy, 0, FLT_MAX);
  Validity validity;
  io::with_exact_type(type, [&]<class T>(T) {
    constexpr double most = std::numeric_limits<T>::max();
    if (options.dummy) {
      const double reach = options.delta_dummy.value_or(0);
      validity = {*options.dummy - reach, *options.dummy + reach};
      const ValidValues<T> values = validity.of_type<T>();
      if (values.dummy_low > values.dummy_high) {
        log(run, LogLevel::warning,
            "no pixel can be --dummy {}: the frames hold whole numbers from {} to {}",
            *options.dummy, std::numeric_limits<T>::lowest(), most);
      }
    } else if (has_dummies) {
      const double middle = std::is_unsigned_v<T> ? most - 1 : -2;
      const double reach = std::is_integral_v<T> ? 1 : 1.5;
      validity = {middle - reach, middle + reach};
    }
    if (is_eiger && std::is_unsigned_v<T>) validity.largest = most - 1;
  });
  return validity;
}

std::vector<double> read_number_file(const std::string& text) {
  const io::Hdf5Name name(text);
  if (!name.path.empty()) return io::read_hdf5_numbers(io::Hdf5File(name.file), name.path);
  if (name.is_hdf5())
    fail_input("{0} is an HDF5 file; name its data set as {0}::/path", name.file.string());
  const std::vector<io::NumberLine> lines = io::read_number_lines(name.file);
  std::vector<double> values;
  for (const io::NumberLine& line : lines) {
    if (line.values.size() > 1 && lines.size() > 1) {
      fail_input("{}, line {}: found {} numbers; expected one on each line, or all on one",
                 name.file.string(), line.line, line.values.size());
    }
    values.insert(values.end(), line.values.begin(), line.values.end());
  }
  return values;
}

std::vector<float> Source::read_image(std::string_view flag, const Input& input) {
  const std::shared_ptr<const io::Frames> images = open_images(flag, input, *this);
  std::vector<float> image(images->pixels());
  images->read(0, 0, io::PixelBuffer::of(image));
  if (images->about.count == 1) return image;
  std::vector<double> sums(image.begin(), image.end());
  for (int i = 1; i < images->about.count; ++i) {
    images->read(i, 0, io::PixelBuffer::of(image));
    std::ranges::transform(sums, image, sums.begin(), std::plus());
  }
  std::ranges::transform(sums, image.begin(),
                         [&](double sum) { return static_cast<float>(sum / images->about.count); });
  return image;
}

std::vector<double> Source::read_values(std::string_view flag, const Input& input,
                                        std::vector<double> (*read_file)(const std::string&)) {
  const std::string& name = input.name;
  const io::Hdf5Name parts(name);
  std::error_code absent;
  std::vector<double> values;
  const bool is_file = !input.array && read_file != nullptr &&
                       (!parts.path.empty() || std::filesystem::exists(parts.file, absent));
  if (is_file) {
    values = io::extension_of(name) == "npy" ? io::read_npy_numbers(name) : read_file(name);
  }
  if (input.array) values = io::numbers_in(*input.array);
  if (is_file || input.array) {
    if (std::ssize(values) == frames->about.count) {
      values = {values.begin() + first, values.begin() + first + count};
    } else if (std::ssize(values) != count) {
      fail_input("{} {} has {} values; expected one for each of the {} frames", flag, name,
                 values.size(), frames->about.count);
    }
  }
  for (int frame = first + static_cast<int>(values.size()); frame < first + count; ++frame) {
    const std::optional<std::string> text = frames->header_value(frame, name);
    if (!text) {
      fail_input("{} {} is neither a file nor a key in the header of {}", flag, name,
                 frames->name_of(frame));
    }
    values.push_back(io::to_number(text->substr(0, text->find(' '))).value_or(NAN));
  }
  for (int frame = first; const double value : values) {
    if (!std::isfinite(value))
      fail_input("{} {} is not a finite number for {}", flag, name, frames->name_of(frame));
    ++frame;
  }
  return values;
}

std::string Source::describe() const {
  const io::Frames::Description& about = frames->about;
  std::string text =
      fmt::format("{} frame{} of {} rows and {} columns, {} pixels masked", count,
                  count == 1 ? "" : "s", about.height, about.width, std::ranges::count(mask, 1));
  if (validity.dummy_low <= validity.dummy_high)
    text += fmt::format(", dummies from {} to {}", validity.dummy_low, validity.dummy_high);
  if (std::isfinite(validity.largest))
    text += fmt::format(", {} marks a bad pixel", validity.largest + 1);
  return text;
}

void await_frames(FrameOptions& options, const ImageShape& shape) {
  refuse_if(!options.inputs.empty() || options.range,
            "a stream takes its frames from add(), not from an input or a range");
  constexpr int planned_frames = 1024;
  options.inputs = {io::ArrayFrames::awaited(shape, planned_frames)};
}

Source open_source(const runtime::Engine& engine, const FrameOptions& options,
                   const Detector* detector, const RunOptions& run, const Hdf5Opener& open_hdf5) {
  Inputs inputs = open_inputs(
      options.inputs, open_hdf5,
      [&](std::size_t count, const auto& body) { engine.parallel_for(count, body); }, run);
  const io::Frames::Description& about = inputs.frames->about;
  check_shape(*inputs.frames, detector);
  const auto [first, end] = options.range.value_or(std::array{0, about.count});
  if (first < 0 || end <= first || end > about.count) {
    fail_input("--frames asks for frames {} to {}; expected some of the frames 0 to {}", first,
               end - 1LL, about.count - 1);
  }
  Source source{inputs.frames, first, end - first, std::move(inputs.mask)};
  for (int frame = first; !about.packing && frame < end; ++frame) source.frames->require(frame);
  source.validity = settle_validity(
      options, source.type(), detector != nullptr && detector->has_dummies(), inputs.is_eiger, run);

  source.mask.resize(source.frames->pixels());
  if (detector != nullptr) detector->mask_blind_pixels(about.width, source.mask);
  if (!options.mask.empty()) {
    const std::shared_ptr<const io::Frames> mask = open_images("--mask", options.mask, source);
    if (mask->about.count > 1)
      fail_input("--mask {} has {} images; expected one", options.mask.name, mask->about.count);
    add_to_mask(*mask, source.mask);
  }
  refuse_if(std::ranges::find(source.mask, 0) == source.mask.end(),
            "every pixel is masked; a mask is not zero where a pixel is bad");
  return source;
}

}  // namespace asterism::frames
