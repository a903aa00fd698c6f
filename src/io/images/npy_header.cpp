#include "io/images/npy_header.hpp"

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "io/core/byte_order.hpp"

namespace asterism::io {

NpyHeader read_npy_header(const InputFile& file) {
  constexpr std::size_t longest = std::size_t{1} << 20U;
  std::array<std::byte, 12> start{};
  if (file.size() >= start.size()) file.read_at(0, start);
  if (std::memcmp(start.data(), npy_mark.data(), npy_mark.size()) != 0) {
    fail_input("{} is not a NumPy array; a compressed .cs file has to be exported first",
               file.path().string());
  }
  const bool is_short = start[6] == std::byte{1};
  const std::size_t length =
      is_short ? load<std::uint16_t>(&start[8]) : load<std::uint32_t>(&start[8]);
  const std::uint64_t data_offset = (is_short ? 10 : 12) + length;
  if (length > longest || data_offset > file.size()) {
    fail_input("{} is truncated or damaged: its header claims {} bytes", file.path().string(),
               length);
  }
  std::string text(length, ' ');
  file.read_at(data_offset - length, std::as_writable_bytes(std::span(text)));
  return {text, data_offset};
}

std::string format_npy_header(const std::vector<int>& shape) {
  // With the ten bytes in front, the data start at 128.
  constexpr char length = 118;
  const std::string text = fmt::format(
      "{{'descr': '<f4', 'fortran_order': False, 'shape': ({}), }}", fmt::join(shape, ", "));
  return fmt::format("{}\1{}{}{}{:{}}\n", npy_mark, '\0', length, '\0', text, length - 1);
}

}  // namespace asterism::io
