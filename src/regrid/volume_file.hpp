#pragma once

#include "io/image_layout.hpp"
#include "regrid/inputs.hpp"
#include "runtime/output_file.hpp"

namespace asterism::regrid {

enum class VolumeFormat { cxi, npy, mrc };

/// By the extension. Also refuses a volume for which the disk has no room.
VolumeFormat settle_format(const RegridOptions& options);

/// The settings of a run, as a command line.
std::string format_command(const Demand& demand);

/// Where each array of [z][y][x] starts in the file.
struct VolumeArrays {
  std::uint64_t means;
  /// Only in CXI.
  std::optional<std::uint64_t> counts{};
  std::optional<std::uint64_t> mask{};
};

/// Writes all but the arrays. MRC's header is written again once the statistics are known.
VolumeArrays write_volume_header(const runtime::OutputFile& file, VolumeFormat format,
                                 const Demand& demand,
                                 const std::optional<io::Statistics>& statistics = {});

}  // namespace asterism::regrid
