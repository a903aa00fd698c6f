#pragma once

#include "io/core/finding.hpp"

namespace asterism::pipeline {

/// A reader's Finding with the options that would settle it. Those of all operations have the same
/// names, but for the one that holds the angles.
std::string advise(const io::Finding& finding, std::string_view angles_option);

/// Returns `read()`, and refuses with advice what it finds.
template <class Read>
auto with_advice(Read read, std::string_view angles_option = "`scan.angles`") {
  try {
    return read();
  } catch (const io::Finding& finding) {
    throw InputError(advise(finding, angles_option));
  }
}

}  // namespace asterism::pipeline
