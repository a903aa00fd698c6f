#pragma once

#include "base/files/output_file.hpp"
#include "io/core/image_layout.hpp"
#include "operations/regrid/problem.hpp"

namespace asterism::regrid {

/// By the extension; none without an output. Also refuses a volume for which the disk has no room.
VolumeFormat resolve_format(const RegridOptions& options);

/// Writes all of a CXI file but its arrays, whose chunks are `chunk_layers` of one section. Returns
/// the paths of the means, the counts and the mask.
std::vector<std::string> lay_out_cxi(const OutputFile& file, const Problem& problem,
                                     int chunk_layers);

/// Of a NumPy or MRC file. Returns where the means start.
std::uint64_t write_plain_header(const OutputFile& file, const Problem& problem,
                                 const std::optional<io::Statistics>& statistics = {});

}  // namespace asterism::regrid
