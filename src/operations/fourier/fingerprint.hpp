#pragma once

#include "asterism/fourier.hpp"
#include "runtime/run/fingerprint.hpp"

namespace asterism::fourier {

/// The settings that shape the map, for the log and for the map's header.
std::string describe_method(const FourierOptions& options);

/// All that shape the map, beside the input files. Checkpoints store these very words.
runtime::RunFingerprint list_settings(const FourierOptions& options);

/// Lists Dataset::departures after those.
void add_departures(const std::vector<std::string>& departures,
                    runtime::RunFingerprint& fingerprint);

}  // namespace asterism::fourier
