#pragma once

#include <filesystem>
#include <functional>

#include "asterism/option_table.hpp"

namespace asterism {

/// Lets a long run go on where an earlier one stopped. With a checkpoint, `cancel` saves first.
struct CheckpointOptions {
  /// It is read if it exists, and removed once the outputs are in place. The input must be files.
  std::filesystem::path file;
  double interval_seconds = 600;
  /// Asked as often as `cancel`. Each time it returns true, the run saves and goes on.
  std::function<bool()> is_requested;
};

ASTERISM_API OptionTable options_of(CheckpointOptions& options);

}  // namespace asterism
