#pragma once

#include <optional>

#include "base/files/output_plan.hpp"

namespace asterism::cryo {

inline const OutputKind map_kind{"a map", {"Asterism reconstruct_fourier:"}};

/// The name of the other half map, if this is the name of a first one.
std::optional<std::string> second_half_of(const std::string& first);

/// Whether it is a map of reconstruct_fourier, or is named like any program's half map.
bool is_reconstruction(const std::filesystem::path& path);

/// For a file that is made from a map. Being named does not let it replace a reconstruction.
PlannedFile plan_derived_file(const std::filesystem::path& path, const OutputKind& kind);

}  // namespace asterism::cryo
