#include "io/gzip_file.hpp"

#include <zlib.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "io/input_file.hpp"
#include "runtime/fail.hpp"

namespace asterism::io {

GzipFile::GzipFile(std::filesystem::path path) : path_(std::move(path)) {
  if (InputFile(path_).size() == 0) fail_input("{} is empty", path_.string());
  file_ = gzopen(path_.c_str(), "rbe");
  if (file_ == nullptr) fail_input("cannot read {}: {}", path_.string(), std::strerror(errno));
  // Once zlib has seen that a file is plain, it seeks without reading.
  gzdirect(file_);
}

GzipFile::~GzipFile() { gzclose(file_); }

std::size_t GzipFile::read_some(std::uint64_t offset, void* bytes, std::size_t most) {
  if (gzseek(file_, static_cast<z_off_t>(offset), SEEK_SET) < 0) return 0;
  const std::size_t count = gzfread(bytes, 1, most, file_);
  int status = Z_OK;
  const char* cause = gzerror(file_, &status);
  if (status != Z_OK) fail_input("cannot read {}", cause);
  return count;
}

std::string GzipFile::text_at(std::uint64_t offset, std::size_t most) {
  std::string text(most, '\0');
  text.resize(read_some(offset, text.data(), most));
  return text;
}

void GzipFile::read_at(std::uint64_t offset, std::span<std::byte> bytes) {
  if (read_some(offset, bytes.data(), bytes.size()) < bytes.size())
    fail_input("{} is truncated: its header needs {} bytes", path_.string(), offset + bytes.size());
}

void GzipFile::require_length(std::uint64_t bytes) {
  std::array<std::byte, 1> last{};
  read_at(bytes - 1, last);
}

}  // namespace asterism::io
