#include "io/codecs/chunk_codecs.hpp"

#include <blosc.h>
#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lzf.h>
#include <zstd.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <map>
#include <memory>

#include "io/codecs/bitshuffle.hpp"
#include "io/core/byte_order.hpp"

namespace asterism::io {
namespace {

using CodecInput = std::span<const std::byte>;
using CodecOutput = std::span<std::byte>;
/// How many bytes a step wrote; nothing if its input is damaged or does not fit.
using Written = std::optional<std::size_t>;

unsigned value_of(const ChunkFilter& filter, std::size_t i) {
  return i < filter.values.size() ? filter.values[i] : 0;
}

unsigned size_of(CodecInput bytes) { return static_cast<unsigned>(bytes.size()); }

Written inflate(CodecInput in, CodecOutput out) {
  const std::unique_ptr<inflate_state> state(new inflate_state);
  isal_inflate_init(state.get());
  state->crc_flag = ISAL_ZLIB;
  state->next_in = reinterpret_cast<std::uint8_t*>(const_cast<std::byte*>(in.data()));
  state->avail_in = size_of(in);
  state->next_out = reinterpret_cast<std::uint8_t*>(out.data());
  state->avail_out = size_of(out);
  if (isal_inflate(state.get()) != ISAL_DECOMP_OK || state->block_state != ISAL_BLOCK_FINISH)
    return std::nullopt;
  return out.size() - state->avail_out;
}

template <std::size_t size>
void interleave(const std::byte* planes, std::size_t count, std::byte* elements) {
#pragma GCC ivdep
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t byte = 0; byte < size; ++byte)
      elements[i * size + byte] = planes[byte * count + i];
  }
}

Written unshuffle_bytes(CodecInput in, std::size_t size, CodecOutput out) {
  if (in.size() > out.size()) return std::nullopt;
  const std::size_t count = in.size() / size;
  auto* step = size == 8 ? interleave<8> : size == 4 ? interleave<4> : interleave<2>;
  (size == 1 ? interleave<1> : step)(in.data(), count, out.data());
  std::ranges::copy(in.subspan(count * size), out.data() + count * size);
  return in.size();
}

// Two sums of big-endian 16-bit words, modulo 65535.
Written check_fletcher32(CodecInput in, CodecOutput out) {
  constexpr std::uint64_t modulus = 65535;
  if (in.size() < 4 || in.size() - 4 > out.size()) return std::nullopt;
  const CodecInput data = in.first(in.size() - 4);
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  for (std::size_t i = 0; i < data.size(); i += 2) {
    low += std::to_integer<unsigned>(data[i]) << 8U |
           (i + 1 < data.size() ? std::to_integer<unsigned>(data[i + 1]) : 0);
    high += low;
    if (i % 0x10000 != 0) continue;
    low %= modulus;
    high %= modulus;
  }
  const std::byte* stored = &in[data.size()];
  if (load<std::uint16_t>(stored) % modulus != low % modulus ||
      load<std::uint16_t>(stored + 2) % modulus != high % modulus)
    return std::nullopt;
  std::ranges::copy(data, out.data());
  return data.size();
}

Written unpack_bzip2(CodecInput in, CodecOutput out) {
  unsigned size = size_of(out);
  if (BZ2_bzBuffToBuffDecompress(reinterpret_cast<char*>(out.data()), &size,
                                 reinterpret_cast<char*>(const_cast<std::byte*>(in.data())),
                                 size_of(in), 0, 0) != BZ_OK)
    return std::nullopt;
  return size;
}

Written unpack_lzf(CodecInput in, CodecOutput out) {
  const unsigned size = lzf_decompress(in.data(), size_of(in), out.data(), size_of(out));
  return size > 0 ? Written(size) : std::nullopt;
}

Written unpack_blosc(CodecInput in, CodecOutput out) {
  std::size_t size = 0;
  if (blosc_cbuffer_validate(in.data(), in.size(), &size) != 0 || size > out.size() ||
      blosc_decompress_ctx(in.data(), out.data(), size, 1) != static_cast<int>(size))
    return std::nullopt;
  return size;
}

Written unpack_zstd(CodecInput in, CodecOutput out) {
  const std::size_t size = ZSTD_decompress(out.data(), out.size(), in.data(), in.size());
  return ZSTD_isError(size) == 0 ? Written(size) : std::nullopt;
}

// Bitshuffle frames the blocks of zstd as it does those of LZ4.
bool unpack_zstd_blocks(CodecInput in, ChunkFormat format, CodecOutput out) {
  const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(),
                                                                        ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  const std::vector<Lz4Block> blocks = list_blocks(in, format, out.size());
  std::vector<std::byte> planes;
  for (const Lz4Block& block : blocks) {
    if (block.coding == Lz4Block::Coding::stored) {
      std::memcpy(&out[block.to], &in[block.from], block.raw_bytes);
      continue;
    }
    planes.resize(block.raw_bytes);
    if (ZSTD_decompressDCtx(context.get(), planes.data(), planes.size(), &in[block.from],
                            block.stored_bytes) != planes.size())
      return false;
    unshuffle_bits(planes.data(), planes.size(), format.element_bytes, &out[block.to]);
  }
  return !blocks.empty();
}

Written unpack_blocks(CodecInput in, ChunkFormat format, bool is_zstd, CodecOutput out) {
  const std::optional<ChunkHeader> header = read_chunk_header(in, format);
  if (!header || header->raw_bytes > out.size()) return std::nullopt;
  const CodecOutput raw = out.first(header->raw_bytes);
  if (!(is_zstd ? unpack_zstd_blocks(in, format, raw) : decode_chunk(in, format, raw)))
    return std::nullopt;
  return raw.size();
}

// Without a compressor there is no framing. A block has 8 KiB unless the filter says otherwise.
Written unshuffle_blocks(CodecInput in, std::size_t size, std::size_t block_elements,
                         CodecOutput out) {
  if (in.size() > out.size() || block_elements % 8 != 0) return std::nullopt;
  const std::size_t block = block_elements > 0 ? block_elements * size : 8192;
  const std::size_t shuffled = in.size() - in.size() % (8 * size);
  for (std::size_t first = 0; first < shuffled; first += block)
    unshuffle_bits(&in[first], std::min(block, shuffled - first), size, &out[first]);
  std::ranges::copy(in.subspan(shuffled), out.data() + shuffled);
  return in.size();
}

// The filters that are undone without any of their values.
const std::map<int, Written (*)(CodecInput, CodecOutput)> plain_codecs = {
    {ChunkFilter::gzip, inflate},       {ChunkFilter::fletcher32, check_fletcher32},
    {ChunkFilter::bzip2, unpack_bzip2}, {ChunkFilter::lzf, unpack_lzf},
    {ChunkFilter::blosc, unpack_blosc}, {ChunkFilter::zstd, unpack_zstd}};

Written undo(const ChunkFilter& filter, CodecInput in, CodecOutput out) {
  if (plain_codecs.contains(filter.id)) return plain_codecs.at(filter.id)(in, out);
  if (filter.id == ChunkFilter::shuffle) return unshuffle_bytes(in, filter.values[0], out);
  if (filter.id == ChunkFilter::lz4) return unpack_blocks(in, {false, 1}, false, out);
  const unsigned compressor = value_of(filter, 4);
  if (compressor == ChunkFilter::none)
    return unshuffle_blocks(in, filter.values[2], value_of(filter, 3), out);
  return unpack_blocks(in, {true, filter.values[2]}, compressor == ChunkFilter::with_zstd, out);
}

bool is_among(unsigned value, std::initializer_list<unsigned> list) {
  return std::ranges::find(list, value) != list.end();
}

}  // namespace

bool can_decode(const ChunkFilter& filter) {
  using F = ChunkFilter;
  if (filter.id == F::shuffle) return is_among(value_of(filter, 0), {1, 2, 4, 8});
  if (filter.id == F::bitshuffle) {
    return is_among(value_of(filter, 2), {1, 2, 4, 8}) &&
           is_among(value_of(filter, 4), {F::none, F::with_lz4, F::with_zstd});
  }
  return filter.id == F::lz4 || plain_codecs.contains(filter.id);
}

std::optional<ChunkFormat> lz4_format_of(std::span<const ChunkFilter> filters) {
  if (filters.size() != 1) return std::nullopt;
  const ChunkFilter& filter = filters.front();
  if (filter.id == ChunkFilter::lz4) return ChunkFormat{false, 1};
  if (filter.id == ChunkFilter::bitshuffle && value_of(filter, 4) == ChunkFilter::with_lz4)
    return ChunkFormat{true, filter.values[2]};
  return std::nullopt;
}

bool undo_filters(std::span<const ChunkFilter> filters, unsigned skipped,
                  std::span<const std::byte> chunk, std::span<std::byte> raw) {
  // The codecs count in 32 bits. A step's input may be a little longer than the pixels.
  const std::size_t room = raw.size() + raw.size() / 8 + 1024;
  if (chunk.empty() || std::max(chunk.size(), room) > UINT_MAX) return false;
  std::vector<const ChunkFilter*> steps;
  for (std::size_t i = filters.size(); i-- > 0;) {
    if ((skipped >> i & 1U) == 0) steps.push_back(&filters[i]);
  }
  if (steps.empty() && chunk.size() == raw.size()) std::ranges::copy(chunk, raw.data());
  std::unique_ptr<std::byte[]> between;
  for (const ChunkFilter* filter : steps) {
    std::unique_ptr<std::byte[]> next(filter == steps.back() ? nullptr : new std::byte[room]);
    const CodecOutput out = next ? CodecOutput(next.get(), room) : raw;
    const Written written = undo(*filter, chunk, out);
    if (written.value_or(0) == 0) return false;
    chunk = out.first(*written);
    between = std::move(next);
  }
  return chunk.size() == raw.size();
}

}  // namespace asterism::io
