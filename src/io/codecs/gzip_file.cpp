#include "io/codecs/gzip_file.hpp"

#include <zlib.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "base/fail.hpp"
#include "io/codecs/bzip2_reader.hpp"
#include "io/core/text.hpp"

namespace asterism::io {

GzipFile::GzipFile(std::filesystem::path path) : path_(std::move(path)) {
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
  file_ = gzopen(path_.c_str(), "rbe");
  if (file_ == nullptr) fail_input("cannot read {}: {}", path_.string(), std::strerror(errno));
  // Once zlib has seen that a file is plain, it seeks without reading.
  gzdirect(file_);
}

GzipFile::~GzipFile() {
  if (file_ != nullptr) gzclose(file_);
}

std::size_t GzipFile::read_some(std::uint64_t offset, void* bytes, std::size_t most) {
  if (bzip2_) return bzip2_->read_some(offset, {static_cast<char*>(bytes), most});
  if (gzseek(file_, static_cast<z_off_t>(offset), SEEK_SET) < 0) return 0;
  const std::size_t count = gzfread(bytes, 1, most, file_);
  int status = Z_OK;
  const char* cause = gzerror(file_, &status);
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
