#include "io/codecs/bzip2_reader.hpp"

#include <algorithm>
#include <climits>

#include "base/fail.hpp"

namespace asterism::io {

Bzip2Reader::Bzip2Reader(const std::filesystem::path& path) : file_(path) {}

Bzip2Reader::~Bzip2Reader() { BZ2_bzDecompressEnd(&stream_); }

void Bzip2Reader::begin_stream() {
  BZ2_bzDecompressEnd(&stream_);
  if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
  is_between_streams_ = false;
}

std::size_t Bzip2Reader::read_some(std::uint64_t offset, std::span<char> bytes) {
  if (offset < position_) {
    taken_ = position_ = stream_.avail_in = 0;
    is_between_streams_ = true;
  }
  std::vector<char> skipped(std::min<std::uint64_t>(offset - position_, 1 << 16));
  while (position_ < offset) {
    if (read_on({skipped.data(), std::min<std::uint64_t>(offset - position_, skipped.size())}) == 0)
      return 0;
  }
  return read_on(bytes);
}

std::size_t Bzip2Reader::read_on(std::span<char> bytes) {
  std::size_t done = 0;
  while (done < bytes.size()) {
    if (stream_.avail_in == 0) {
      const std::span next(input_.data(),
                           std::min<std::uint64_t>(file_bytes_ - taken_, input_.size()));
      file_.read_at(taken_, std::as_writable_bytes(next));
      taken_ += next.size();
      stream_.next_in = next.data();
      stream_.avail_in = static_cast<unsigned>(next.size());
    }
    const bool has_input = stream_.avail_in > 0;
    if (is_between_streams_ && !has_input) break;
    if (is_between_streams_) begin_stream();
    const auto room = static_cast<unsigned>(std::min<std::size_t>(bytes.size() - done, UINT_MAX));
    stream_.next_out = &bytes[done];
    stream_.avail_out = room;
    const int status = BZ2_bzDecompress(&stream_);
    is_between_streams_ = status == BZ_STREAM_END;
    if (!is_between_streams_ && (status != BZ_OK || (!has_input && stream_.avail_out == room)))
      fail_input("{} is truncated or damaged: bzip2 cannot unpack it", file_.path().string());
    done += room - stream_.avail_out;
  }
  position_ += done;
  return done;
}

}  // namespace asterism::io
