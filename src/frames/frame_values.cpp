#include "frames/source.hpp"

#include <fstream>

#include "base/fail.hpp"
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

// A list that was made beforehand ends in zeros or NaN until it is filled.
void drop_unwritten(const Source& source, std::vector<double>& values) {
  if (source.series.kind != WiderSeries::Kind::arriving) return;
  while (!values.empty() && (values.back() == 0 || std::isnan(values.back()))) values.pop_back();
}

// While frames arrive, a list may have a part without storage, or a line without its end.
std::vector<double> read_so_far(const Source& source, NumberReader read_file,
                                const std::string& name) {
  if (source.series.kind != WiderSeries::Kind::arriving) return read_file(name);
  try {
    const bool is_text = !io::Hdf5Name(name).is_hdf5();
    std::ifstream text(is_text ? name : "");
    const bool is_cut = is_text && text.seekg(-1, std::ios::end).get() != '\n';
    std::vector<double> values = read_file(name);
    if (is_cut && !values.empty()) values.pop_back();
    return values;
  } catch (const InputError&) {
    return {};
  }
}

std::vector<double> part_of(const std::vector<double>& values, int first, int count) {
  const auto at = [&](std::ptrdiff_t i) {
    return values.begin() + std::min(i, std::ssize(values));
  };
  return {at(first), at(first + count)};
}

std::vector<double> read_listed(const Source& source, std::string_view option, const Input& input,
                                NumberReader read_file) {
  std::vector<double> values;
  if (input.array) values = pipeline::numbers_in(input);
  for (const std::string& name :
       input.array ? std::vector<std::string>() : expand_pattern(input.name)) {
    const auto more =
        io::extension_of(name) == "npy"
            ? io::read_npy_numbers(name)
            : pipeline::with_advice([&] { return read_so_far(source, read_file, name); }, option);
    values.insert(values.end(), more.begin(), more.end());
  }
  const int all = source.frames->about.count;
  drop_unwritten(source, values);
  if (source.series.is_followed() ||
      (source.series.total > 0 && std::ssize(values) == source.series.total))
    return part_of(values, source.series.before + source.first, source.count);
  if (std::ssize(values) == all) return part_of(values, source.first, source.count);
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
    const io::Hdf5File file(name.file);
    if (!file.has_link(name.path)) {
      fail_input("{} {} is neither a file nor a key or a data set in {}", option, path,
                 name.file.string());
    }
    std::vector<double> own = read_so_far(source, read_file, name.file.string() + "::" + name.path);
    const bool is_one =
        own.size() == 1 && !(source.series.is_followed() && file.can_grow(name.path));
    if (!is_one && !source.series.is_followed() && std::ssize(own) != origin.frames_in_input) {
      fail_input(
          "{} {} has {} values in {}; expected one for each of its {} frames, or one for all",
          option, path, own.size(), name.file.string(), origin.frames_in_input);
    }
    if (!is_one) drop_unwritten(source, own);
    const int start = frame - origin.number_of(frame);
    for (; frame < std::min(end, start + origin.frames_in_input); ++frame) {
      const std::size_t number = is_one ? 0 : static_cast<std::size_t>(frame - start);
      if (number >= own.size()) return values;
      values.push_back(own[number]);
    }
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
  if (source.series.kind == WiderSeries::Kind::arrived && values.empty())
    fail_input("{} {} has no value for {}", option, input.name, frames.name_of(source.first));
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
