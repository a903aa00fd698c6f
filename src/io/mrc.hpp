#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/image_layout.hpp"
#include "io/input_file.hpp"

namespace asterism::io {

/// Real stacks lack the stamp and the "MAP " mark, so only the sizes and the mode are trusted.
ImageLayout read_mrc_layout(const InputFile& file);

struct MrcHeader {
  int box;
  int sections;
  bool is_volume;
  double pixel_size;
  std::optional<Statistics> statistics;
  /// Wrapped into the ten labels; what is not printable ASCII becomes '?'.
  std::string description;
};

/// An MRC2014 header for square float32 sections.
std::vector<std::byte> format_mrc_header(const MrcHeader& header);

}  // namespace asterism::io
