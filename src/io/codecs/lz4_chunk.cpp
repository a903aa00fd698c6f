#include "io/codecs/lz4_chunk.hpp"

#include <lz4.h>

#include "io/codecs/bitshuffle.hpp"
#include "io/core/byte_order.hpp"

namespace asterism::io {
namespace {

using Coding = Lz4Block::Coding;

constexpr std::size_t usual_shuffled_block = 8192;
constexpr std::size_t length_bytes = 4;

// Bit planes hold whole bytes. The few elements that are left over follow as they are.
std::size_t coded_bytes(std::size_t raw_bytes, ChunkFormat format) {
  return format.is_shuffled ? raw_bytes - raw_bytes % (8 * format.element_bytes) : raw_bytes;
}

template <class T>
void append_big_endian(T value, std::vector<std::byte>& bytes) {
  for (std::size_t i = sizeof(T); i-- > 0;) bytes.push_back(static_cast<std::byte>(value >> 8 * i));
}

}  // namespace

std::optional<ChunkHeader> read_chunk_header(std::span<const std::byte> chunk, ChunkFormat format) {
  if (chunk.size() < ChunkHeader::bytes) return std::nullopt;
  ChunkHeader header{load<std::uint64_t>(chunk.data(), true), load<std::uint32_t>(&chunk[8], true)};
  if (format.is_shuffled && header.block_bytes == 0) header.block_bytes = usual_shuffled_block;
  if (header.block_bytes == 0 || header.raw_bytes == 0 || header.raw_bytes > LZ4_MAX_INPUT_SIZE ||
      coded_bytes(header.block_bytes, format) != header.block_bytes) {
    return std::nullopt;
  }
  header.block_bytes = std::min(header.block_bytes, header.raw_bytes);
  return header;
}

std::vector<Lz4Block> list_blocks(std::span<const std::byte> chunk, ChunkFormat format,
                                  std::size_t raw_bytes) {
  const std::optional<ChunkHeader> header = read_chunk_header(chunk, format);
  if (!header || header->raw_bytes != raw_bytes) return {};
  std::vector<Lz4Block> blocks;
  std::size_t from = ChunkHeader::bytes;
  const std::size_t coded = coded_bytes(raw_bytes, format);
  blocks.reserve(std::min(coded / header->block_bytes + 2, chunk.size() / length_bytes));
  for (std::size_t to = 0; to < coded; to += header->block_bytes) {
    if (chunk.size() - from < length_bytes) return {};
    const auto stored = load<std::uint32_t>(&chunk[from], true);
    from += length_bytes;
    if (stored == 0 || stored > LZ4_MAX_INPUT_SIZE || chunk.size() - from < stored) return {};
    const auto raw = static_cast<std::uint32_t>(std::min(header->block_bytes, coded - to));
    const Coding plain = stored == raw ? Coding::stored : Coding::lz4;
    blocks.push_back({from, to, stored, raw, format.is_shuffled ? Coding::bitshuffle_lz4 : plain});
    from += stored;
  }
  const auto rest = static_cast<std::uint32_t>(raw_bytes - coded);
  if (chunk.size() - from != rest) return {};
  if (rest > 0) blocks.push_back({from, coded, rest, rest, Coding::stored});
  return blocks;
}

bool decode_block(const Lz4Block& block, const std::byte* chunk, std::size_t element_bytes,
                  std::byte* raw, std::vector<std::byte>& scratch) {
  if (block.coding == Coding::stored) {
    std::memcpy(raw + block.to, chunk + block.from, block.raw_bytes);
    return true;
  }
  const bool is_shuffled = block.coding == Coding::bitshuffle_lz4;
  const auto size = static_cast<int>(block.raw_bytes);
  const int room = is_shuffled ? size + decoder_slack : size;
  if (is_shuffled && std::ssize(scratch) < room) scratch.resize(static_cast<std::size_t>(room));
  if (LZ4_decompress_safe(reinterpret_cast<const char*>(chunk + block.from),
                          reinterpret_cast<char*>(is_shuffled ? scratch.data() : raw + block.to),
                          static_cast<int>(block.stored_bytes), room) != size) {
    return false;
  }
  if (is_shuffled) unshuffle_bits(scratch.data(), block.raw_bytes, element_bytes, raw + block.to);
  return true;
}

bool decode_chunk(std::span<const std::byte> chunk, ChunkFormat format, std::span<std::byte> raw,
                  std::size_t first, std::size_t end) {
  const std::vector<Lz4Block> blocks = list_blocks(chunk, format, raw.size());
  std::vector<std::byte> scratch;
  return !blocks.empty() && std::all_of(blocks.begin(), blocks.end(), [&](const Lz4Block& block) {
    return block.to + block.raw_bytes <= first || block.to >= end ||
           decode_block(block, chunk.data(), format.element_bytes, raw.data(), scratch);
  });
}

std::vector<std::byte> encode_chunk(std::span<const std::byte> raw, ChunkFormat format) {
  const std::size_t block_bytes = format.is_shuffled ? usual_shuffled_block : raw.size();
  std::vector<std::byte> chunk;
  append_big_endian<std::uint64_t>(raw.size(), chunk);
  append_big_endian(static_cast<std::uint32_t>(block_bytes), chunk);
  std::vector<std::byte> planes(format.is_shuffled ? block_bytes : 0);
  std::vector<std::byte> packed(LZ4_COMPRESSBOUND(block_bytes));
  const std::size_t coded = coded_bytes(raw.size(), format);
  for (std::size_t first = 0; first < coded; first += block_bytes) {
    const std::size_t size = std::min(block_bytes, coded - first);
    const std::byte* source = &raw[first];
    if (format.is_shuffled) {
      shuffle_bits(source, size, format.element_bytes, planes.data());
      source = planes.data();
    }
    auto length = static_cast<std::size_t>(LZ4_compress_default(
        reinterpret_cast<const char*>(source), reinterpret_cast<char*>(packed.data()),
        static_cast<int>(size), static_cast<int>(packed.size())));
    if (format.is_shuffled || length < size) {
      source = packed.data();
    } else {
      length = size;
    }
    append_big_endian(static_cast<std::uint32_t>(length), chunk);
    chunk.insert(chunk.end(), source, source + length);
  }
  chunk.insert(chunk.end(), raw.data() + coded, raw.data() + raw.size());
  return chunk;
}

}  // namespace asterism::io
