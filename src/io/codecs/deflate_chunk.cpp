#include "io/codecs/deflate_chunk.hpp"

#include <isa-l/igzip_lib.h>

#include <memory>

#include "base/fail.hpp"

namespace asterism::io {
namespace {

template <std::size_t size>
void shuffle_bytes(std::span<const std::byte> elements, std::size_t pitch, std::uint8_t* planes) {
  const std::byte* bytes = elements.data();
  const std::size_t count = elements.size() / size;
#pragma GCC ivdep
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t byte = 0; byte < size; ++byte)
      planes[byte * pitch + i] = static_cast<std::uint8_t>(bytes[i * size + byte]);
  }
}

}  // namespace

std::span<const std::byte> ChunkDeflater::deflate(std::span<const std::byte> elements,
                                                  std::size_t element_bytes,
                                                  std::size_t chunk_elements) {
  const std::size_t bytes = chunk_elements * element_bytes;
  planes_.resize(std::max(planes_.size(), bytes));
  if (elements.size() < bytes) std::fill(planes_.begin(), planes_.end(), 0);
  (element_bytes == 4 ? shuffle_bytes<4> : shuffle_bytes<1>)(elements, chunk_elements,
                                                             planes_.data());
  // What does not compress is stored, with a few bytes for each 64 KiB.
  packed_.resize(planes_.size() + planes_.size() / 1000 + 1000);
  workspace_.resize(ISAL_DEF_LVL1_DEFAULT);

  const std::unique_ptr<isal_zstream> stream(new isal_zstream);
  isal_deflate_stateless_init(stream.get());
  stream->level = 1;
  stream->level_buf = workspace_.data();
  stream->level_buf_size = static_cast<std::uint32_t>(workspace_.size());
  stream->gzip_flag = IGZIP_ZLIB;
  stream->end_of_stream = 1;
  stream->next_in = planes_.data();
  stream->avail_in = static_cast<std::uint32_t>(bytes);
  stream->next_out = packed_.data();
  stream->avail_out = static_cast<std::uint32_t>(packed_.size());
  if (const int status = isal_deflate_stateless(stream.get()); status != COMP_OK)
    fail_run("ISA-L error {} while compressing {} bytes", status, bytes);
  return std::as_bytes(std::span(packed_).first(stream->total_out));
}

}  // namespace asterism::io
