#pragma once

#include "io/stacks/frames.hpp"

namespace asterism::io {

/// By the first bytes of a file. An EDF file starts with a brace too.
bool is_smv(std::string_view start);

/// The image of an SMV file, as ADSC's detectors and Rigaku's d*TREK write it.
std::shared_ptr<Frames> open_smv_frames(const std::filesystem::path& path);

}  // namespace asterism::io
