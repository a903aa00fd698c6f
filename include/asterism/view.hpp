#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <ranges>
#include <type_traits>
#include <utility>
#include <vector>

#include "asterism/device.hpp"
#include "asterism/export.hpp"

// Arrays in the caller's memory, on the host or on a GPU. docs/guide/library.md has their rules.
namespace asterism {

/// The type of an array's elements. A boolean takes one byte.
enum class Element {
  int8,
  uint8,
  int16,
  uint16,
  float16,
  int32,
  uint32,
  float32,
  int64,
  uint64,
  float64,
  boolean
};

template <class T>
requires std::is_arithmetic_v<T> &&(sizeof(T) <= 8) constexpr Element element_of() {
  using enum Element;
  if (std::is_same_v<T, bool>) return boolean;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? float32 : float64;
  if (sizeof(T) == 1) return std::is_signed_v<T> ? int8 : uint8;
  if (sizeof(T) == 2) return std::is_signed_v<T> ? int16 : uint16;
  if (sizeof(T) == 4) return std::is_signed_v<T> ? int32 : uint32;
  return std::is_signed_v<T> ? int64 : uint64;
}

/// The size and the type of the images that a stream takes.
struct ImageShape {
  int width = 0;
  int height = 0;
  Element element = Element::float32;
};

/// A number for each axis of an array, from the outermost to the columns.
using Sides = std::vector<std::int64_t>;

/// All about an array but its address. The members are those of a DLPack tensor, and a stream.
struct ASTERISM_API ArrayLayout {
  ArrayLayout(Element its_element, Sides its_sides, Sides its_strides = {}, Device its_device = {})
      : element(its_element),
        sides(std::move(its_sides)),
        strides(std::move(its_strides)),
        device(its_device) {}

  /// Packed images.
  ArrayLayout(Element its_element, std::size_t values, int width, int height);

  /// The number of elements.
  [[nodiscard]] std::size_t size() const;
  /// The last two axes, as an image.
  [[nodiscard]] ImageShape shape() const;

  Element element;
  /// At most four.
  Sides sides;
  /// In elements, and of either sign. Empty if the array is packed, with its last axis fastest.
  Sides strides;
  Device device;
  /// For a GPU: the cudaStream_t with the last work on the array. A call first waits for that work.
  void* stream = nullptr;
  /// If set, it keeps the memory alive.
  std::shared_ptr<const void> owner;
  /// Of packed images: the values after the last whole one. A call refuses an array that has any.
  std::size_t spare_values = 0;
};

/// An array that a call may write.
struct View : ArrayLayout {
  /// `first` is the address of the element whose indices are all 0.
  View(void* first, ArrayLayout layout) : ArrayLayout(std::move(layout)), data(first) {}

  /// `values` is a vector, span or the like, which holds images as [image][row][column].
  template <std::ranges::contiguous_range Values>
  requires std::ranges::borrowed_range<Values> View(Values&& values, int width, int height)
      : View(std::ranges::data(values), {element_of<std::ranges::range_value_t<Values>>(),
                                         std::ranges::size(values), width, height}) {}

  void* data;
};

/// An array that a call only reads. It is not copied, and must stay until the call returns. A
/// temporary container is kept by the Array and its copies.
struct Array : ArrayLayout {
  /// `first` is the address of the element whose indices are all 0.
  Array(const void* first, ArrayLayout layout) : ArrayLayout(std::move(layout)), data(first) {}

  // NOLINTNEXTLINE(google-explicit-constructor): what may be written may be read
  Array(const View& view) : Array(view.data, view) {}

  /// `values` is a vector, span or the like, which holds images as [image][row][column].
  template <std::ranges::contiguous_range Values>
  Array(Values&& values, int width, int height)
      : Array(nullptr, {element_of<std::ranges::range_value_t<Values>>(), std::ranges::size(values),
                        width, height}) {
    if constexpr (std::ranges::borrowed_range<Values>) {
      data = std::ranges::data(values);
    } else {
      const auto kept = std::make_shared<std::remove_cv_t<Values>>(std::forward<Values>(values));
      data = std::ranges::data(*kept);
      owner = kept;
    }
  }

  /// A list of numbers, such as angles.
  template <std::ranges::contiguous_range Values>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): an Array is no range
  explicit Array(Values&& values) : Array(std::forward<Values>(values), 1, 1) {}

  const void* data;
};

/// The place of a result in the caller's memory: a View, or a function that makes one. The function
/// is given the result's sides and type before the work starts.
struct Destination {
  Destination() = default;
  // NOLINTBEGIN(google-explicit-constructor): each is to be assigned to an option as it is
  Destination(const View& view) : make([view](const Sides&, Element) { return view; }) {}
  template <std::invocable<const Sides&, Element> Make>
  Destination(Make its_make) : make(std::move(its_make)) {}
  // NOLINTEND(google-explicit-constructor)

  std::function<View(const Sides&, Element)> make;
};

}  // namespace asterism
