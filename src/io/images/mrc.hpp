#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "io/core/image_layout.hpp"
#include "io/core/input_file.hpp"

namespace asterism::io {

/// Real stacks lack the stamp and the "MAP " mark, so only the sizes and the mode are trusted.
ImageLayout parse_mrc_header(ImageHeader bytes, const std::filesystem::path& path);

/// The shape of a voxel: its sides along x, y and z in Å, and the angles between them in degrees.
struct MrcVoxel {
  std::array<double, 3> sides;
  std::array<double, 3> angles;
};

/// Nothing if the voxels are cubes to 1 %, as far as the header says.
std::optional<MrcVoxel> uneven_voxel_of(ImageHeader bytes);

/// All ten, one after another.
std::string read_mrc_labels(const InputFile& file);

/// The contents of an MRC header that is to be written.
struct MrcHeader {
  /// Columns, rows and sections, and their spacing in Å.
  std::array<int, 3> size;
  bool is_volume;
  std::array<double, 3> spacing;
  std::optional<Statistics> statistics;
  /// Wrapped into the ten labels; what is not printable ASCII becomes '?'.
  std::string description;
  /// Where the first voxel lies, in voxels.
  std::array<float, 3> origin{};
};

/// An MRC2014 header for float32 sections.
std::vector<std::byte> format_mrc_header(const MrcHeader& header);

}  // namespace asterism::io
