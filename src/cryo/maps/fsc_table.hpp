#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "asterism/fsc.hpp"
#include "base/files/output_plan.hpp"

namespace asterism::cryo {

inline const OutputKind fsc_table_kind{"an FSC table", {"# Asterism, FSC table"}};

/// With RELION's labels, so that both RELION's --fsc and read_fsc_table() can read it.
std::string format_fsc_table(const FscCurve& curve);

/// The table's curve at each shell of a map, whose `pixel_size` is 0 if it is not known. What the
/// table leaves out counts as noise, as in RELION.
std::vector<double> read_fsc_table(const std::filesystem::path& path, int box, double pixel_size);

}  // namespace asterism::cryo
