#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace asterism {

enum class Element { uint8, int16, uint16, int32, uint32, float32, float64 };

template <class T>
constexpr Element element_of() {
  if (std::is_same_v<T, std::uint8_t>) return Element::uint8;
  if (std::is_same_v<T, std::int16_t>) return Element::int16;
  if (std::is_same_v<T, std::uint16_t>) return Element::uint16;
  if (std::is_same_v<T, std::int32_t>) return Element::int32;
  if (std::is_same_v<T, std::uint32_t>) return Element::uint32;
  static_assert(std::is_same_v<T, std::uint8_t> || std::is_same_v<T, std::int16_t> ||
                std::is_same_v<T, std::uint16_t> || std::is_same_v<T, std::int32_t> ||
                std::is_same_v<T, std::uint32_t> || std::is_same_v<T, float> ||
                std::is_same_v<T, double>);
  return std::is_same_v<T, float> ? Element::float32 : Element::float64;
}

struct ImageShape {
  int width = 0;
  int height = 0;
  Element element = Element::float32;
};

/// Images in the caller's memory, as [image][row][column]. They are neither copied nor changed, and
/// must stay until the call returns. A temporary container is kept by the Array and its copies.
struct Array {
  /// `values` is a vector, span or the like, of a whole number of images.
  template <std::ranges::contiguous_range Values>
  Array(Values&& values, int width, int height)
      : size(std::ranges::size(values)),
        shape{width, height, element_of<std::ranges::range_value_t<Values>>()} {
    if constexpr (std::ranges::borrowed_range<Values>) {
      data = std::ranges::data(values);
    } else {
      const auto kept = std::make_shared<std::remove_cv_t<Values>>(std::forward<Values>(values));
      data = std::ranges::data(*kept);
      kept_ = kept;
    }
  }

  /// A list of numbers, such as angles.
  template <std::ranges::contiguous_range Values>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): an Array is no range
  explicit Array(Values&& values) : Array(std::forward<Values>(values), 1, 1) {}

  const void* data = nullptr;
  /// In elements.
  std::size_t size;
  ImageShape shape;

 private:
  std::shared_ptr<const void> kept_;
};

/// A name, as on the command line, or an array in its place.
struct Input {
  Input() = default;
  // NOLINTBEGIN(google-explicit-constructor): each is to be assigned to an option as it is
  Input(std::string its_name) : name(std::move(its_name)) {}
  Input(const char* its_name) : name(its_name) {}
  Input(std::string_view its_name) : name(its_name) {}
  Input(const std::filesystem::path& its_name) : name(its_name.string()) {}
  Input(const Array& its_array) : name("<array>"), array(its_array) {}
  // NOLINTEND(google-explicit-constructor)

  [[nodiscard]] bool empty() const { return name.empty(); }

  /// Beside an array, it serves only for messages. Assign a whole Input to name a file instead.
  std::string name;
  std::optional<Array> array;
};

}  // namespace asterism
