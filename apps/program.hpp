#pragma once

#include <optional>

#include "asterism/launch.hpp"
#include "console.hpp"

namespace asterism::apps {

/// What the commands of a process share.
struct Program {
  Program() { console.attach(run); }

  Console console;
  RunOptions run;
  /// Made before any command runs.
  std::optional<Launch> launch;

  /// Of several ranks, only the first prints, and does what cannot be shared out.
  [[nodiscard]] bool is_first() const { return !launch || launch->rank() == 0; }

  [[nodiscard]] RuntimeOptions runtime_options() const {
    return {.verbose = console.verbose, .communicator = launch.value().communicator()};
  }
};

}  // namespace asterism::apps
