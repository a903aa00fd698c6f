#pragma once

#include <cfloat>
#include <cstddef>
#include <cstdint>

namespace asterism::io {

/// The numeric type of a pixel.
enum class PixelType : std::uint8_t {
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
  float64
};

constexpr std::size_t bytes_of(PixelType type) {
  if (type <= PixelType::uint8) return 1;
  if (type <= PixelType::float16) return 2;
  return type <= PixelType::float32 ? 4 : 8;
}

inline const char* name_of(PixelType type) {
  constexpr const char* names[] = {"int8",   "uint8",   "int16", "uint16", "float16", "int32",
                                   "uint32", "float32", "int64", "uint64", "float64"};
  return names[static_cast<int>(type)];
}

/// The type in which integration and regridding take a detector's values, so that no count is
/// rounded and the largest can mark a bad pixel.
constexpr PixelType exact_type(PixelType stored) {
  return stored == PixelType::float16 || stored > PixelType::float32 ? PixelType::float32 : stored;
}

constexpr bool is_float(PixelType type) {
  return type == PixelType::float16 || type == PixelType::float32 || type == PixelType::float64;
}

constexpr bool is_unsigned(PixelType type) {
  return type == PixelType::uint8 || type == PixelType::uint16 || type == PixelType::uint32 ||
         type == PixelType::uint64;
}

/// A type that holds the values of both.
constexpr PixelType common_type(PixelType a, PixelType b) {
  if (a == b) return a;
  const PixelType wide = bytes_of(a) > bytes_of(b) ? a : b;
  const PixelType narrow = wide == a ? b : a;
  const bool holds = bytes_of(narrow) < bytes_of(wide) && !is_float(a) && !is_float(b) &&
                     (is_unsigned(narrow) || !is_unsigned(wide));
  return holds ? wide : PixelType::float64;
}

/// What a frame of floats holds where its own mask leaves a pixel out.
inline constexpr float masked_pixel = -FLT_MAX;

/// Calls `body` with a zero of that exact_type().
template <class Body>
void with_exact_type(PixelType type, Body&& body) {
  if (type == PixelType::int8) return body(std::int8_t{});
  if (type == PixelType::uint8) return body(std::uint8_t{});
  if (type == PixelType::int16) return body(std::int16_t{});
  if (type == PixelType::uint16) return body(std::uint16_t{});
  if (type == PixelType::int32) return body(std::int32_t{});
  if (type == PixelType::uint32) return body(std::uint32_t{});
  body(float{});
}

}  // namespace asterism::io
