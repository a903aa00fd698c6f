#include "io/images/mrc.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "base/fail.hpp"
#include "io/core/byte_order.hpp"

namespace asterism::io {
namespace {

constexpr std::size_t header_bytes = sizeof(ImageHeader);
constexpr int imod_stamp = 1146047817;

namespace word {
constexpr std::size_t size = 0, mode = 3, start = 4, grid = 7, cell = 10, cell_angles = 13,
                      axes = 16, minimum = 19, maximum = 20, mean = 21, space_group = 22,
                      extended_bytes = 23, version = 27, imod_stamp = 38, imod_flags = 39,
                      origin = 49, mark = 52, stamp = 53, deviation = 54, label_count = 55,
                      labels = 56;
}

bool is_plausible(const Words& words) {
  const auto within = [&](std::size_t at, int least, int most) {
    return words.get<int>(at) >= least && words.get<int>(at) <= most;
  };
  // 65536 read backwards is 256, so a side must stay below it for the order to be clear.
  return within(word::size, 1, longest_side - 1) && within(word::size + 1, 1, longest_side - 1) &&
         words.get<int>(word::size + 2) >= 0 && within(word::mode, 0, 255) &&
         words.get<int>(word::extended_bytes) >= 0;
}

// IMOD's bytes are unsigned unless a flag says otherwise. The standard's are signed.
bool has_unsigned_bytes(const Words& words) {
  return words.get<int>(word::imod_stamp) == imod_stamp &&
         words.get<std::uint32_t>(word::imod_flags) % 2 == 0;
}

PixelType pixel_type(const Words& words, const std::filesystem::path& path) {
  using enum PixelType;
  const std::map<int, PixelType> types = {{0, has_unsigned_bytes(words) ? uint8 : int8},
                                          {1, int16},
                                          {2, float32},
                                          {6, uint16},
                                          {12, float16}};
  const int mode = words.get<int>(word::mode);
  if (!types.contains(mode))
    fail_input("{} has MRC mode {}; expected 0, 1, 2, 6 or 12", path.string(), mode);
  return types.at(mode);
}

// Stacks often leave these words at 0.
std::array<std::uint8_t, 3> axes_of(const Words& words) {
  constexpr std::array<std::uint8_t, 3> usual{0, 1, 2};
  std::array<std::uint8_t, 3> axes{};
  for (std::size_t i = 0; i < 3; ++i)
    axes[i] = static_cast<std::uint8_t>(std::clamp(words.get<int>(word::axes + i), 0, 4) - 1);
  return std::ranges::is_permutation(axes, usual) ? axes : usual;
}

// Microscopy's programs give it in Å, and crystallography's as the first column, row and section.
std::array<float, 3> origin_of(const Words& words, const ImageLayout& layout) {
  std::array<float, 3> origin{};
  for (std::size_t i = 0; i < 3; ++i) {
    const float voxels = words.get<float>(word::origin + i) / layout.pixel_size;
    origin[i] = std::isfinite(voxels) ? voxels : 0;
  }
  if (origin != std::array<float, 3>{}) return origin;
  for (std::size_t i = 0; i < 3; ++i)
    origin.at(layout.axes[i]) = static_cast<float>(words.get<int>(word::start + i));
  return origin;
}

void write_labels(std::string_view text, const Words& words) {
  constexpr std::size_t width = 80;
  constexpr std::size_t most = 10;
  std::size_t count = 0;
  for (; count < most && text.find_first_not_of(' ') != std::string_view::npos; ++count) {
    text.remove_prefix(text.find_first_not_of(' '));
    const std::size_t length =
        text.size() <= width ? width : std::min(text.rfind(' ', width), width);
    for (std::size_t i = 0; i < width; ++i) {
      const char c = i < std::min(length, text.size()) ? text[i] : ' ';
      words.bytes[4 * word::labels + count * width + i] =
          static_cast<std::byte>(c >= ' ' && c <= '~' ? c : '?');
    }
    text.remove_prefix(std::min(length, text.size()));
  }
  words.set(word::label_count, static_cast<int>(count));
}

}  // namespace

ImageLayout parse_mrc_header(ImageHeader bytes, const std::filesystem::path& path) {
  const Words words{bytes, !is_plausible(Words{bytes})};
  if (!is_plausible(words)) {
    fail_input("{} is not an MRC file with sides below {}: its header gives {} x {} x {}, mode {}",
               path.string(), longest_side, Words{bytes}.get<int>(word::size),
               Words{bytes}.get<int>(word::size + 1), Words{bytes}.get<int>(word::size + 2),
               Words{bytes}.get<int>(word::mode));
  }

  const float pixel_size =
      words.get<float>(word::cell) / static_cast<float>(words.get<int>(word::grid));
  ImageLayout layout{.width = words.get<int>(word::size),
                     .height = words.get<int>(word::size + 1),
                     .count = words.get<int>(word::size + 2),
                     .type = pixel_type(words, path),
                     .big_endian = words.big_endian,
                     .axes = axes_of(words),
                     .pixel_size = std::isfinite(pixel_size) && pixel_size > 0 ? pixel_size : 0,
                     .first_offset = header_bytes + words.get<std::uint32_t>(word::extended_bytes)};
  layout.origin = origin_of(words, layout);
  return layout;
}

std::optional<MrcVoxel> uneven_voxel_of(ImageHeader bytes) {
  const Words words{bytes, !is_plausible(Words{bytes})};
  MrcVoxel voxel{};
  const auto differs = [](double value, double usual) {
    return std::isfinite(value) && value > 0 && std::abs(value / usual - 1) > 0.01;
  };
  bool is_uneven = false;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double cell = words.get<float>(word::cell + axis);
    const double side = voxel.sides[axis] = cell / words.get<int>(word::grid + axis);
    voxel.angles[axis] = words.get<float>(word::cell_angles + axis);
    // Programs that write a volume as a stack leave z at 1 Å, or count the wrong number of
    // sections.
    const bool is_of_stack =
        axis == 2 && (!is_stated_pixel_size(side) || cell == 1 || !differs(cell, voxel.sides[0]) ||
                      !differs(cell / words.get<int>(word::size + 2), voxel.sides[0]));
    is_uneven = is_uneven || (!is_of_stack && differs(side, voxel.sides[0])) ||
                (voxel.angles[axis] > 10 && differs(voxel.angles[axis], 90));
  }
  const bool has_size = std::isfinite(voxel.sides[0]) && voxel.sides[0] > 0;
  return has_size && is_uneven ? std::optional(voxel) : std::nullopt;
}

std::string read_mrc_labels(const InputFile& file) {
  std::string labels(header_bytes - 4 * word::labels, ' ');
  file.read_at(4 * word::labels, std::as_writable_bytes(std::span(labels)));
  return labels;
}

std::vector<std::byte> format_mrc_header(const MrcHeader& header) {
  std::vector<std::byte> bytes(header_bytes);
  const Words words{bytes};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const int size = header.size[axis];
    const int grid = axis < 2 || header.is_volume ? size : 1;
    words.set(word::size + axis, size);
    words.set(word::grid + axis, grid);
    words.set(word::cell + axis, static_cast<float>(grid * header.spacing[axis]));
    words.set(word::cell_angles + axis, 90.0F);
    words.set(word::origin + axis, static_cast<float>(header.origin[axis] * header.spacing[axis]));
    words.set(word::axes + axis, static_cast<int>(axis) + 1);
  }
  // The standard's way of saying that the statistics are not known.
  const Statistics statistics = header.statistics.value_or(Statistics{0, -1, -2, -1});
  words.set(word::mode, 2);
  words.set(word::minimum, statistics.minimum);
  words.set(word::maximum, statistics.maximum);
  words.set(word::mean, statistics.mean);
  words.set(word::deviation, statistics.deviation);
  words.set(word::space_group, header.is_volume ? 1 : 0);
  words.set(word::version, 20140);
  words.set(word::mark, std::array{'M', 'A', 'P', ' '});
  words.set(word::stamp, 0x4444);
  write_labels(header.description, words);
  return bytes;
}

}  // namespace asterism::io
