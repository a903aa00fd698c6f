#include <algorithm>

#include "codelets/frames/decode.hpp"
#include "io/codecs/bitshuffle.hpp"
#include "runtime/cuda/cuda_worker.hpp"

// A warp decodes a block. All its lanes follow the tokens, and they share the copying.

namespace asterism::frames {
namespace {

using Byte = unsigned char;
using Coding = io::Lz4Block::Coding;

constexpr unsigned warp_lanes = 32;
constexpr unsigned most_warps = 4;

__device__ void copy_bytes(const Byte* from, Byte* to, unsigned count, unsigned lane) {
  for (unsigned i = lane; i < count; i += warp_lanes) to[i] = from[i];
}

// The high bit planes of counts are one long run of zeros.
__device__ void fill_bytes(Byte value, Byte* to, unsigned count, unsigned lane) {
  const unsigned head =
      min(count, static_cast<unsigned>(-reinterpret_cast<std::uintptr_t>(to) % 16));
  const unsigned vectors = (count - head) / 16;
  const unsigned word = value * 0x01010101U;
  if (lane < head) to[lane] = value;
  for (unsigned i = lane; i < vectors; i += warp_lanes)
    reinterpret_cast<uint4*>(to + head)[i] = {word, word, word, word};
  if (const unsigned i = head + 16 * vectors + lane; i < count) to[i] = value;
}

// A match may overlap itself, and then repeats its first `distance` bytes.
__device__ void copy_match(Byte* to, unsigned distance, unsigned count, unsigned lane) {
  const Byte* from = to - distance;
  if (distance >= count) return copy_bytes(from, to, count, lane);
  if (distance == 1) return fill_bytes(*from, to, count, lane);
  for (unsigned i = lane; i < count; i += warp_lanes) to[i] = from[i % distance];
}

struct BlockInput {
  const Byte* __restrict__ bytes;
  unsigned size;
  unsigned position;

  [[nodiscard]] __device__ unsigned left() const { return size - position; }
  __device__ unsigned next() { return __ldg(bytes + position++); }

  // Above `most` if the input ends within it.
  __device__ unsigned length(unsigned nibble, unsigned most) {
    unsigned total = nibble;
    for (unsigned more = nibble == 15 ? 255 : 0; more == 255 && total <= most; total += more) {
      if (left() == 0) return most + 1;
      more = next();
    }
    return total;
  }
};

__device__ bool decode_lz4(BlockInput in, Byte* out, unsigned size, unsigned lane) {
  constexpr unsigned shortest_match = 4;
  unsigned written = 0;
  while (in.left() > 0) {
    const unsigned token = in.next();
    const unsigned literals = in.length(token >> 4U, size);
    if (literals > in.left() || literals > size - written) return false;
    copy_bytes(in.bytes + in.position, out + written, literals, lane);
    in.position += literals;
    written += literals;
    if (in.left() < 2) return in.left() == 0 && written == size;

    const unsigned low = in.next();
    const unsigned distance = low | in.next() << 8U;
    const unsigned count = in.length(token & 15U, size) + shortest_match;
    if (distance == 0 || distance > written || count > size - written) return false;
    __syncwarp();
    copy_match(out + written, distance, count, lane);
    written += count;
  }
  return false;
}

// A lane turns a byte of each plane into eight elements.
template <class Element>
__device__ void unshuffle(const Byte* planes, unsigned bytes, Byte* out, unsigned lane) {
  struct alignas(8 * sizeof(Element)) Eight {
    Element elements[8];
  };
  const unsigned columns = bytes / sizeof(Eight);
  for (unsigned column = lane; column < columns; column += warp_lanes) {
    Eight eight{};
#pragma unroll
    for (unsigned byte = 0; byte < sizeof(Element); ++byte) {
      std::uint64_t bits = 0;
#pragma unroll
      for (unsigned bit = 0; bit < 8; ++bit)
        bits |= std::uint64_t{planes[(8 * byte + bit) * columns + column]} << 8 * bit;
      if (bits == 0) continue;
      bits = io::transpose_bits(bits);
#pragma unroll
      for (unsigned i = 0; i < 8; ++i)
        eight.elements[i] |= static_cast<Element>((bits >> 8 * i & 0xffU) << 8 * byte);
    }
    reinterpret_cast<Eight*>(out)[column] = eight;
  }
}

template <class Element>
__global__ void decode_blocks(Decoding d, unsigned room) {
  extern __shared__ uint4 shared[];
  const std::size_t number = std::size_t{blockIdx.x} * blockDim.y + threadIdx.y;
  if (number >= d.frames * d.blocks_per_frame) return;
  const unsigned lane = threadIdx.x;
  const io::Lz4Block block = d.blocks[number];
  const BlockInput in{reinterpret_cast<const Byte*>(d.packed) + block.from, block.stored_bytes, 0};
  Byte* out = reinterpret_cast<Byte*>(d.pixels) + block.to;

  bool is_whole = true;
  if (block.coding == Coding::stored) {
    copy_bytes(in.bytes, out, block.raw_bytes, lane);
  } else if (block.coding == Coding::lz4) {
    is_whole = decode_lz4(in, out, block.raw_bytes, lane);
  } else {
    // Tokens are read one after another, so each would wait for memory in turn.
    constexpr unsigned sector = 32;
    for (unsigned i = sector * lane; i < in.size; i += sector * warp_lanes)
      asm volatile("prefetch.global.L1 [%0];" ::"l"(in.bytes + i));
    Byte* planes = reinterpret_cast<Byte*>(shared) + threadIdx.y * room;
    is_whole = decode_lz4(in, planes, block.raw_bytes, lane);
    __syncwarp();
    if (is_whole) unshuffle<Element>(planes, block.raw_bytes, out, lane);
  }
  if (!is_whole && lane == 0) atomicOr(&d.damage[number / d.blocks_per_frame], 1);
}

}  // namespace

void decode(const Decoding& d, runtime::CudaWorker& worker) {
  const auto frames = static_cast<std::size_t>(d.frames);
  runtime::check_cuda(cudaMemsetAsync(d.damage, 0, frames * sizeof(int), worker.stream()),
                      "decoding frames");
  const unsigned room = divide_up(d.longest_block, 16U) * 16;
  const unsigned warps = std::min(most_warps, io::longest_short_block / std::max(room, 1U));
  const auto grid =
      static_cast<unsigned>(divide_up<std::size_t>(frames * d.blocks_per_frame, warps));
  auto* kernel = d.element_bytes == 4   ? decode_blocks<std::uint32_t>
                 : d.element_bytes == 2 ? decode_blocks<std::uint16_t>
                                        : decode_blocks<std::uint8_t>;
  kernel<<<grid, dim3(warp_lanes, warps), warps * room, worker.stream()>>>(d, room);
  runtime::check_cuda(cudaGetLastError(), "decoding frames");
}

}  // namespace asterism::frames
