#pragma once

#include "frames/source.hpp"

namespace asterism::frames {

/// Reads a text file or "file.h5::/path".
using NumberReader = std::vector<double> (*)(const std::string&);

/// A finite number for each frame that was asked for, such as its monitor or its angle. `input` is
/// an array, a text or NumPy file, "file.h5::/path", a pattern of those, a key of the frames'
/// headers, or the path of a data set in each input. Without `read_file`, it is a key.
std::vector<double> read_frame_values(const Source& source, std::string_view option,
                                      const Input& input, NumberReader read_file);

/// A NumberReader that takes one column or row of a text file.
std::vector<double> read_number_file(const std::string& text);

}  // namespace asterism::frames
