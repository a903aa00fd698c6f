#include "io/codecs/gzip_file.hpp"

#include <bzlib.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstring>

#include "base/fail.hpp"
#include "io/core/input_file.hpp"
#include "io/core/text.hpp"

namespace asterism::io {

/// The contents of a file of one or more bzip2 streams. Going back starts it anew.
class Bzip2Reader {
 public:
  explicit Bzip2Reader(const std::filesystem::path& path) : file_(path) {}
  ~Bzip2Reader() { BZ2_bzDecompressEnd(&stream_); }

  /// Returns how many bytes it filled, which is fewer at the end.
  std::size_t read_some(std::uint64_t offset, std::span<char> bytes) {
    if (offset < position_) {
      taken_ = position_ = stream_.avail_in = 0;
      is_between_streams_ = true;
    }
    std::vector<char> skipped(std::min<std::uint64_t>(offset - position_, 1 << 16));
    while (position_ < offset) {
      const auto count = std::min<std::uint64_t>(offset - position_, skipped.size());
      if (read_on({skipped.data(), count}) == 0) return 0;
    }
    return read_on(bytes);
  }

 private:
  void begin_stream() {
    BZ2_bzDecompressEnd(&stream_);
    if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
    is_between_streams_ = false;
  }

  std::size_t read_on(std::span<char> bytes) {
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

  InputFile file_;
  std::uint64_t file_bytes_ = file_.size();
  std::vector<char> input_ = std::vector<char>(1 << 16);
  bz_stream stream_{};
  bool is_between_streams_ = true;
  /// In the file, and in its contents.
  std::uint64_t taken_ = 0;
  std::uint64_t position_ = 0;
};

GzipFile::GzipFile(std::filesystem::path path) : path_(std::move(path)), file_(nullptr, gzclose) {
  const InputFile file(path_);
  const std::uint64_t size = file.size();
  if (size == 0) fail_input("{} is empty", path_.string());
  // "BZh", a digit, and the mark of the first block.
  std::array<char, 10> start{};
  if (size >= start.size()) file.read_at(0, std::as_writable_bytes(std::span(start)));
  if (const std::string_view text(start.data(), start.size());
      text.starts_with("BZh") && text.ends_with("1AY&SY")) {
    bzip2_ = std::make_unique<Bzip2Reader>(path_);
    return;
  }
  file_.reset(gzopen(path_.c_str(), "rbe"));
  if (!file_) fail_input("cannot read {}: {}", path_.string(), std::strerror(errno));
  // Once zlib has seen that a file is plain, it seeks without reading.
  gzdirect(file_.get());
}

GzipFile::~GzipFile() = default;

std::size_t GzipFile::read_some(std::uint64_t offset, void* bytes, std::size_t most) {
  if (bzip2_) return bzip2_->read_some(offset, {static_cast<char*>(bytes), most});
  if (gzseek(file_.get(), static_cast<z_off_t>(offset), SEEK_SET) < 0) return 0;
  const std::size_t count = gzfread(bytes, 1, most, file_.get());
  int status = Z_OK;
  const char* cause = gzerror(file_.get(), &status);
  if (status != Z_OK) fail_input("cannot read {}", cause);
  return count;
}

// The room grows with what is there, because `most` may come from a damaged header.
std::string GzipFile::text_at(std::uint64_t offset, std::size_t most) {
  std::string text;
  for (std::size_t room = 0; text.size() == room && room < most;) {
    const std::size_t done = text.size();
    room = std::min(most, std::max<std::size_t>(4 * room, 1 << 24));
    text.resize(room);
    text.resize(done + read_some(offset + done, &text[done], room - done));
  }
  return text;
}

std::vector<std::byte> GzipFile::bytes_at(std::uint64_t offset, std::size_t count) {
  std::vector<std::byte> bytes(count);
  read_at(offset, bytes);
  return bytes;
}

void GzipFile::read_at(std::uint64_t offset, std::span<std::byte> bytes) {
  if (read_some(offset, bytes.data(), bytes.size()) < bytes.size())
    fail_input("{} is truncated: its header needs {} bytes", path_.string(), offset + bytes.size());
}

void GzipFile::require_length(std::uint64_t bytes) {
  std::array<std::byte, 1> last{};
  read_at(bytes - 1, last);
}

bool is_compressed_name(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  return extension == "gz" || extension == "bz2";
}

}  // namespace asterism::io
