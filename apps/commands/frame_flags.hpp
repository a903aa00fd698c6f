#pragma once

#include "asterism/frames.hpp"
#include "command_line.hpp"

namespace asterism::apps {

/// The odd spellings of the options for diffraction frames. `wavelength` may also be given as an
/// energy.
void spell_frame_flags(Flags& flags, FrameOptions& frames, std::optional<double>& wavelength);

}  // namespace asterism::apps
