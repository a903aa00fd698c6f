#include "frames/source.hpp"

#include "base/fail.hpp"
#include "frames/inputs.hpp"
#include "io/core/number_table.hpp"
#include "io/core/text.hpp"
#include "io/images/npy_frames.hpp"
#include "io/stacks/hdf5_frames.hpp"
#include "pipeline/advice.hpp"
#include "pipeline/arrays.hpp"

namespace asterism::frames {
namespace {

bool names_files(const std::string& name) {
  std::error_code absent;
  return name.find("::") != std::string::npos || std::filesystem::exists(name, absent) ||
         (name.find_first_of("*?") != std::string::npos && !io::extension_of(name).empty());
}

std::vector<double> read_listed(const Source& source, std::string_view option, const Input& input,
                                NumberReader read_file) {
  std::vector<double> values;
  if (input.array) values = pipeline::numbers_in(input);
  for (const std::string& name :
       input.array ? std::vector<std::string>() : expand_pattern(input.name)) {
    const auto more = io::extension_of(name) == "npy"
                          ? io::read_npy_numbers(name)
                          : pipeline::with_advice([&] { return read_file(name); }, option);
    values.insert(values.end(), more.begin(), more.end());
  }
  const int all = source.frames->about.count;
  if (std::ssize(values) == all)
    return {values.begin() + source.first, values.begin() + source.first + source.count};
  if (std::ssize(values) != source.count) {
    fail_input("{} {} has {} values; expected one for each of the {} frames", option, input.name,
               values.size(), all);
  }
  return values;
}

// A single value holds for all the frames of its input, as an exposure time does.
std::vector<double> read_in_each_input(const Source& source, std::string_view option,
                                       const std::string& path, NumberReader read_file) {
  std::vector<double> values;
  const int end = source.first + source.count;
  for (int frame = source.first; frame < end;) {
    const io::Origin& origin = source.frames->about.origin_of(frame);
    const io::Hdf5Name name(origin.file.string() + "::" + path);
    if (!io::Hdf5File(name.file).has_link(name.path)) {
      fail_input("{} {} is neither a file nor a key or a data set in {}", option, path,
                 name.file.string());
    }
    const std::vector<double> own = read_file(name.file.string() + "::" + name.path);
    if (own.size() != 1 && std::ssize(own) != origin.frames_in_input) {
      fail_input(
          "{} {} has {} values in {}; expected one for each of its {} frames, or one for all",
          option, path, own.size(), name.file.string(), origin.frames_in_input);
    }
    for (; frame < std::min(end, origin.frames.end()); ++frame)
      values.push_back(
          own[own.size() == 1 ? 0 : static_cast<std::size_t>(origin.number_of(frame))]);
  }
  return values;
}

std::vector<double> read_in_headers(const Source& source, std::string_view option,
                                    const std::string& key) {
  std::vector<double> values;
  for (int frame = source.first; frame < source.first + source.count; ++frame) {
    const std::optional<std::string> text = source.frames->header_value(frame, key);
    if (!text) {
      fail_input("{} {} is neither a file nor a key in the header of {}", option, key,
                 source.frames->name_of(frame));
    }
    values.push_back(io::to_number(text->substr(0, text->find(' '))).value_or(NAN));
  }
  return values;
}

}  // namespace

std::vector<double> read_frame_values(const Source& source, std::string_view option,
                                      const Input& input, NumberReader read_file) {
  const io::Frames& frames = *source.frames;
  std::vector<double> values;
  if (input.array || (read_file != nullptr && names_files(input.name))) {
    values = read_listed(source, option, input, read_file);
  } else if (read_file != nullptr && !frames.header_value(source.first, input.name) &&
             io::Hdf5Name(frames.about.origin_of(source.first).file).is_hdf5()) {
    values = read_in_each_input(source, option, input.name, read_file);
  } else {
    values = read_in_headers(source, option, input.name);
  }
  for (int frame = source.first; const double value : values) {
    if (!std::isfinite(value))
      fail_input("{} {} is not a finite number for {}", option, input.name, frames.name_of(frame));
    ++frame;
  }
  return values;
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

}  // namespace asterism::frames
