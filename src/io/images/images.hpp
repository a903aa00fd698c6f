#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string_view>

#include "io/core/image_layout.hpp"
#include "io/core/input_file.hpp"

namespace asterism::io {

/// The format of a file of particle images or of a map.
enum class ImageFormat : std::uint8_t { mrc, spider };

/// A file's name and its format, from the extension or from a suffix such as in "a.dat:mrcs".
struct ImageName {
  std::filesystem::path path;
  ImageFormat format;
};

ImageName parse_image_name(std::string_view name);

ImageLayout parse_header(const ImageHeader& header, const ImageName& name);

/// Also checks that the file is as long as its header says.
ImageLayout read_layout(const InputFile& file, ImageFormat format);

/// `index` counts from 0, and `pixels` has room for one image.
void read_image(const InputFile& file, const ImageLayout& layout, std::uint64_t index,
                std::span<float> pixels);

/// The position of the first value that is NaN or infinite.
std::optional<std::size_t> find_non_finite(std::span<const float> values);

}  // namespace asterism::io
