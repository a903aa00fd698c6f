#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "asterism/view.hpp"

namespace asterism {

/// An input of an operation: a name, as on the command line, or an array in its place.
struct Input {
  Input() = default;
  // NOLINTBEGIN(google-explicit-constructor): each is to be assigned to an option as it is
  Input(std::string its_name) : name(std::move(its_name)) {}
  Input(const char* its_name) : name(its_name) {}
  Input(std::string_view its_name) : name(its_name) {}
  Input(const std::filesystem::path& its_name) : name(its_name.string()) {}
  Input(const Array& its_array) : name("<array>"), array(its_array) {}
  Input(const View& its_view) : Input(Array(its_view)) {}
  // NOLINTEND(google-explicit-constructor)

  [[nodiscard]] bool empty() const { return name.empty(); }

  /// Beside an array, it serves only for messages. Assign a whole Input to name a file instead.
  std::string name;
  std::optional<Array> array;
};

}  // namespace asterism
