#pragma once

#include <vector>

#include "base/fail.hpp"

namespace asterism::io {

/// A reader's refusal that an option may settle. It says what was found; the caller, who knows the
/// options, adds the advice.
class Finding : public InputError {
 public:
  enum class Cause {
    other,
    // Of particles. The `*_field`s are those of a .cs file.
    no_weights,
    weight_column,
    merit_column,
    half_column,
    class_column,
    classes_column,
    ctf_column,
    uid_field,
    half_field,
    class_field,
    /// The detail is what needs it.
    other_field,
    voltage,
    no_pixel_size,
    no_halves,
    two_stacks,
    no_tomograms,
    no_tilt_stacks,
    no_series,
    /// The detail of these two is the columns' labels.
    some_halves,
    unsupported_column,
    // Of scans and frames.
    /// The detail is the name that would pick a column.
    angle_column,
    angles_name,
    keys_name,
    /// The details are the likely frames, angles and image keys.
    unknown_layout,
    channel
  };

  explicit Finding(const std::string& message, Cause its_cause = Cause::other,
                   std::vector<std::string> its_details = {})
      : InputError(message), cause(its_cause), details(std::move(its_details)) {}

  /// Throws it through the table's fail(), which adds the place.
  template <class Table>
  [[noreturn]] void raise_in(const Table& table) const {
    try {
      table.fail(what());
    } catch (const InputError& placed) {
      throw Finding(placed.what(), cause, details);
    }
  }

  Cause cause;
  std::vector<std::string> details;
};

}  // namespace asterism::io
