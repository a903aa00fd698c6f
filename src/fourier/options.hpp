#pragma once

#include <string>

#include "asterism/fourier.hpp"
#include "io/particles.hpp"
#include "runtime/settings.hpp"

namespace asterism::fourier {

inline constexpr int smallest_box = 4;

/// Refuses values out of range and combinations that make no sense, naming the flag.
void check_options(const FourierOptions& options);

inline bool wants_halves(const FourierOptions& options) {
  return options.half_maps || !options.xmipp_half_map_root.empty();
}

io::ParticleRequest particle_request(const FourierOptions& options);

/// The settings that shape the map, for the log and for the map's header.
std::string describe_method(const FourierOptions& options);

/// All that shape the map, beside the input files. Checkpoints store these very words.
runtime::Settings list_settings(const FourierOptions& options);

}  // namespace asterism::fourier
