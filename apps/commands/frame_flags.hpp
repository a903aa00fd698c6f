#pragma once

#include "asterism/frames.hpp"
#include "command_line.hpp"

namespace asterism::apps {

/// The flags for diffraction frames and their bad pixels.
void add_frame_flags(CLI::App& app, FrameOptions& frames);

/// -w and -e, for a wavelength in Å.
void add_wavelength_flags(CLI::App& app, std::optional<double>& wavelength);

}  // namespace asterism::apps
