#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

// Plain values as the bytes of a message or a checkpoint.

namespace asterism {

template <class T>
std::string pack(const std::vector<T>& values) {
  static_assert(std::is_trivially_copyable_v<T>);
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

template <class T>
std::string pack(const T& value) {
  return pack(std::vector<T>{value});
}

template <class T>
std::vector<T> unpack_all(std::string_view bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  if (!values.empty()) std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
  return values;
}

/// From the start of the bytes.
template <class T>
T unpack(std::string_view bytes) {
  return unpack_all<T>(bytes.substr(0, sizeof(T))).at(0);
}

}  // namespace asterism
