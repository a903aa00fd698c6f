#include "io/stacks/stack_writer.hpp"

#include <algorithm>
#include <sstream>

#include "base/fail.hpp"
#include "io/core/numbered_name.hpp"
#include "io/core/text.hpp"
#include "io/hdf5/hdf5_writer.hpp"
#include "io/images/map.hpp"
#include "io/images/mrc.hpp"
#include "io/images/tiff.hpp"

namespace asterism::io {
namespace {

namespace fs = std::filesystem;
using Format = StackName::Format;

std::uint64_t lay_out_nexus(const OutputFile& file, const StackHeader& header) {
  std::string axis = header.parameter;
  std::replace(axis.begin(), axis.end(), '-', '_');
  Hdf5Writer writer(file);
  writer.add_attribute("/", "default", {"entry"});
  writer.add_attribute("/", "asterism_format", {"1"});
  writer.add_group("/entry", "NXentry");
  writer.add_attribute("/entry", "default", {"data"});
  writer.add_text("/entry/title", header.description);
  writer.add_group("/entry/data", "NXdata");
  writer.add_attribute("/entry/data", "signal", {"data"});
  writer.add_attribute("/entry/data", "axes", {axis, ".", "."});
  writer.add_numbers("/entry/data/" + axis, header.values, header.parameter_unit);
  const auto [x, y, z] = header.spacing;
  if (x > 0) writer.add_numbers("/entry/voxel_size", {z, y, x}, "m");
  const std::uint64_t offset = writer.reserve("/entry/data/data", header.type,
                                              {header.depth(), header.height, header.width});
  writer.add_attribute("/entry/data/data", "units", {header.unit});
  writer.close();
  return offset;
}

}  // namespace

StackName::StackName(std::string_view option, const std::string& name, const Span& numbers,
                     const OutputKind& kind, const std::string& series_key) {
  if (name.empty()) return;
  const fs::path path = name.ends_with('/') ? name + "slice-%05d.tif" : name;
  const std::string extension = extension_of(path);
  const bool is_tiff = is_tiff_name(path);
  const NumberedName numbered(path);
  plan = numbered.plan(numbers, kind, series_key);
  if (numbered.has_field()) {
    if (!is_tiff) fail_input("{} is '{}'; a file for each slice must be .tif", option, name);
    std::error_code reported_on_writing;
    fs::create_directories(path.parent_path(), reported_on_writing);
    return;
  }
  if (is_tiff) {
    format = Format::tiff;
  } else if (is_hdf5_name(path)) {
    format = Format::hdf5;
  } else if (extension == "mrc" || extension == "rec") {
    format = Format::mrc;
  } else {
    fail_input(
        "{} is '{}'; expected .tif, .h5, .mrc, a pattern such as slice-%05d.tif, or a folder with "
        "a slash",
        option, name);
  }
}

StackWriter::StackWriter(StackName name, StackHeader header)
    : name_(std::move(name)), header_(std::move(header)), files_(name_.plan.files.size()) {
  if (name_.format == Format::tiff_series) {
    header_.description += "; " + name_.plan.series_key;
    return;
  }
  const OutputFile& file = files_[0].emplace_back(name_.plan.files[0].path);
  if (name_.format == Format::tiff) {
    const std::string directories = format_tiff_header(header_, 0, header_.depth());
    file.write(directories);
    pixels_at_ = directories.size();
  } else if (name_.format == Format::hdf5) {
    pixels_at_ = lay_out_nexus(file, header_);
  } else {
    statistics_.resize(header_.values.size());
    pixels_at_ = mrc_header({}).size();
  }
}

std::vector<std::byte> StackWriter::mrc_header(const Statistics& statistics) const {
  constexpr double angstrom = 1e-10;
  const StackHeader& h = header_;
  const std::string labels =
      fmt::format("{} from {:.9g} to {:.9g} in {} sections; {}", h.parameter, h.values.front(),
                  h.values.back(), h.depth(), h.description);
  std::vector<std::byte> bytes = format_mrc_header(
      {{h.width, h.height, h.depth()},
       true,
       {h.spacing[0] / angstrom, h.spacing[1] / angstrom, h.spacing[2] / angstrom},
       statistics,
       labels});
  constexpr std::size_t mode_at = 12;
  if (h.type == PixelType::uint16) bytes[mode_at] = std::byte{6};
  return bytes;
}

void StackWriter::write(int slice, std::span<const std::byte> pixels, std::size_t first_byte) {
  const auto number = static_cast<std::size_t>(slice);
  if (name_.format == Format::mrc) {
    std::vector<float> widened(header_.type == PixelType::float32 ? 0 : pixels.size() / 2);
    std::copy_n(reinterpret_cast<const std::uint16_t*>(pixels.data()), widened.size(),
                widened.begin());
    statistics_[number] =
        statistics_of(widened.empty() ? std::span(reinterpret_cast<const float*>(pixels.data()),
                                                  pixels.size() / sizeof(float))
                                      : std::span<const float>(widened));
  }
  if (name_.format != Format::tiff_series)
    return files_[0].front().write_at(pixels_at_ + number * pixels.size(), pixels);

  SliceFile& progress = series_[number];
  std::call_once(progress.creation, [&] {
    const std::string directory = format_tiff_header(header_, slice, 1);
    files_[number].emplace_front(name_.plan.files[number].path).write(directory);
    progress.pixels_at = directory.size();
  });
  OutputFile& file = files_[number].front();
  file.write_at(progress.pixels_at + first_byte, pixels);
  if (progress.bytes_written.fetch_add(pixels.size()) + pixels.size() == header_.slice_bytes())
    file.close();
}

void StackWriter::write_values(int slice, std::span<const float> values, std::size_t first_pixel) {
  const std::size_t first_byte = first_pixel * bytes_of(header_.type);
  if (header_.type == PixelType::float32) return write(slice, std::as_bytes(values), first_byte);
  const auto write_as = [&]<class Integer>(Integer) {
    const std::vector<Integer> levels(values.begin(), values.end());
    write(slice, std::as_bytes(std::span(levels)), first_byte);
  };
  header_.type == PixelType::uint8 ? write_as(std::uint8_t{}) : write_as(std::uint16_t{});
}

std::string StackWriter::hand_over() {
  std::string list;
  for (std::size_t number = 0; number < files_.size(); ++number) {
    for (OutputFile& file : files_[number])
      list += fmt::format("{} {}\n", number, file.hand_over());
  }
  return list;
}

void StackWriter::take_over(const std::string& list) {
  std::istringstream words(list);
  words.imbue(std::locale::classic());
  std::size_t number = 0;
  for (std::string hidden_name; words >> number >> hidden_name;)
    files_.at(number).emplace_back(name_.plan.files[number].path, hidden_name);
}

std::list<OutputFile> StackWriter::finish() {
  if (name_.format == Format::mrc) files_[0].front().write_at(0, mrc_header(pooled(statistics_)));
  std::list<OutputFile> all;
  for (std::list<OutputFile>& one : files_) all.splice(all.end(), one);
  return all;
}

}  // namespace asterism::io
