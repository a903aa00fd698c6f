#pragma once

#include <string>
#include <vector>

#include "asterism/input.hpp"
#include "io/core/number_table.hpp"
#include "io/core/pixels.hpp"
#include "io/core/strided_images.hpp"
#include "runtime/run/fingerprint.hpp"

// How the host reads and writes a caller's array, wherever it lies.
namespace asterism::pipeline {

io::PixelType pixel_type_of(Element element);

/// Gives an array these sides if its own differ from them only by sides of 1, and says whether they
/// do.
bool reshape(ArrayLayout& array, const Sides& sides);

/// Refuses an array that is empty or malformed, and waits for the work on its stream.
io::StridedImages images_of(const Array& array, std::string_view name);

/// These two take whole rows of one image, and may be called from any thread.
void read_rows(const io::StridedImages& images, int image, int first_row,
               const io::PixelBuffer& pixels);
void write_rows(const io::StridedImages& images, int image, int first_row,
                std::span<const std::byte> pixels);

/// Whether the two may have a byte in common.
bool overlap(const io::StridedImages& a, const io::StridedImages& b);

/// All the values of an input that is an array, without rounding.
std::vector<double> numbers_in(const Input& input);

/// Those of a text file, or an array's in rows of `per_line`.
std::vector<io::NumberLine> read_number_lines(const Input& input, std::size_t per_line);

/// If the first input is an array, adds its size and a checksum of some of its rows.
runtime::RunFingerprint with_sample(runtime::RunFingerprint fingerprint,
                                    const std::vector<Input>& inputs);

}  // namespace asterism::pipeline
