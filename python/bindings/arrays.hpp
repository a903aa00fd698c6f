#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <string_view>
#include <vector>

#include "asterism/view.hpp"

namespace asterism::python {

namespace nb = nanobind;

/// The Python arrays that a call uses. They are held here, and not by each Array's owner, so that
/// no thread of the library needs the GIL to let one go.
class HeldArrays {
 public:
  /// These take an object with the buffer protocol, or a DLPack capsule. `name` is for messages.
  Array read(nb::handle object, std::string_view name);
  View write(nb::handle object, std::string_view name);

  void clear() { arrays_.clear(); }

 private:
  std::vector<nb::ndarray<nb::ro>> arrays_;
};

}  // namespace asterism::python
