#pragma once

#include <string_view>

#include "asterism/sart.hpp"

namespace asterism::sart {

/// All that can be checked without the scan.
void check_options(const SartOptions& options);

inline bool is_fan(const SartOptions& o) {
  return o.geometry == SartGeometry::fanflat || o.geometry == SartGeometry::fanflat_vec;
}

inline bool has_vectors(const SartOptions& o) {
  return o.geometry == SartGeometry::parallel_vec || o.geometry == SartGeometry::fanflat_vec;
}

inline double voxel_size_of(const SartOptions& o) { return o.voxel_size.value_or(o.scan.bin); }

/// As the table of options spells it.
std::string_view name_of(SartGeometry geometry);

}  // namespace asterism::sart
