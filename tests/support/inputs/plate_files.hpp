#pragma once

#include "support/inputs/frame_files.hpp"

// The files of image plates and CCDs, written without the product's code.

namespace support {

/// Of "<u2" or ">i4". `items` are further lines of the header.
std::string format_smv(const Stack& frame, const TypeName& type, const std::string& items = "");
/// `version` is that of CCP4's packing, 1 or 2.
std::string format_mar345(const Stack& frame, int version, bool big_endian);
/// With a byte for each pixel. `format` is 86, or 100, which gets a baseline of 32.
std::string format_bruker(const Stack& frame, int format);

std::string compress_bzip2(std::string bytes);

}  // namespace support
