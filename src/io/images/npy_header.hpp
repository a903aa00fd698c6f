#pragma once

#include <charconv>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include "io/core/input_file.hpp"

namespace asterism::io {

inline constexpr std::string_view npy_mark = "\x93NUMPY";

/// The text of a .npy file's header, and where its data start.
struct NpyHeader {
  std::string text;
  std::uint64_t data_offset;
};

NpyHeader read_npy_header(const InputFile& file);

/// For an array of floats with two or more axes.
std::string format_npy_header(const std::vector<int>& shape);

/// A cursor in the Python literal of a header. Once something is not as expected, it stays failed.
struct NpyCursor {
  std::string_view rest;
  bool failed = false;

  bool accept(char mark) {
    rest.remove_prefix(std::min(rest.find_first_not_of(" ,:"), rest.size()));
    if (failed || !rest.starts_with(mark)) return false;
    rest.remove_prefix(1);
    return true;
  }

  void expect(char mark) { failed = !accept(mark); }

  void seek(std::string_view key) {
    const std::size_t found = rest.find(key);
    failed = failed || found == std::string_view::npos;
    if (!failed) rest.remove_prefix(found + key.size());
  }

  std::string_view quoted() {
    accept('u');
    expect('\'');
    const std::string_view text = rest.substr(0, rest.find('\''));
    seek("'");
    return text;
  }

  /// The numbers of a tuple whose opening bracket has been accepted.
  std::vector<std::uint32_t> tuple() {
    std::vector<std::uint32_t> numbers;
    while (!failed && !accept(')')) {
      std::uint32_t number = 0;
      const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
      failed = error != std::errc();
      rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
      accept('L');
      numbers.push_back(number);
    }
    return numbers;
  }

  double product() {
    const std::vector<std::uint32_t> factors = tuple();
    return std::accumulate(factors.begin(), factors.end(), 1.0, std::multiplies());
  }
};

}  // namespace asterism::io
