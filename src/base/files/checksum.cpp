#include "base/files/checksum.hpp"

#include <isa-l/crc.h>

#include <algorithm>

namespace asterism {

std::uint32_t checksum(std::span<const std::byte> bytes, std::uint32_t start) {
  return crc32_gzip_refl(start, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

std::vector<std::size_t> spread(std::size_t count, std::size_t most) {
  std::vector<std::size_t> numbers(std::min(count, most));
  for (std::size_t i = 1; i < numbers.size(); ++i)
    numbers[i] = i * (count - 1) / (numbers.size() - 1);
  return numbers;
}

std::vector<ByteRange> sampled_blocks(std::size_t bytes, std::size_t most) {
  constexpr std::size_t block_bytes = 4096;
  std::vector<ByteRange> blocks;
  for (const std::size_t block : spread((bytes + block_bytes - 1) / block_bytes, most))
    blocks.push_back({block * block_bytes, std::min(block_bytes, bytes - block * block_bytes)});
  return blocks;
}

}  // namespace asterism
