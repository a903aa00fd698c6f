#include "io/core/input_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/fail.hpp"
#include "base/files/input_record.hpp"

namespace asterism::io {

InputFile::InputFile(std::filesystem::path path) : path_(std::move(path)) {
  InputRecord::note(path_);
  // O_NONBLOCK keeps a named pipe from hanging the open; regular files take no notice of it.
  descriptor_ = open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor_ < 0) fail_input("cannot read {}: {}", path_.string(), std::strerror(errno));
}

InputFile::~InputFile() { close(descriptor_); }

std::uint64_t InputFile::size() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) {
    fail_input("cannot read {}: it is not a regular file", path_.string());
  }
  return static_cast<std::uint64_t>(status.st_size);
}

void InputFile::read_at(std::uint64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count =
        pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_run("cannot read {}: {}", path_.string(), std::strerror(errno));
    if (count == 0) fail_run("{} shrank while it was being read", path_.string());
    bytes = bytes.subspan(static_cast<std::size_t>(count));
    offset += static_cast<std::uint64_t>(count);
  }
}

void InputFile::prefetch(std::uint64_t offset, std::size_t bytes) const {
  posix_fadvise(descriptor_, static_cast<off_t>(offset), static_cast<off_t>(bytes),
                POSIX_FADV_WILLNEED);
}

}  // namespace asterism::io
