#include "runtime/output_file.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <map>
#include <random>
#include <set>
#include <utility>

#include "runtime/fail.hpp"

namespace asterism::runtime {

namespace fs = std::filesystem;

namespace {

using Identity = std::pair<dev_t, ino_t>;

// Zeros if there is no such file.
Identity identity_of(const fs::path& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? Identity(status.st_dev, status.st_ino) : Identity();
}

// The room is claimed first, as a mapping reports a full file system with a signal.
bool copy_through_mapping(int descriptor, std::uint64_t offset, std::span<const std::byte> bytes) {
  const std::size_t lead = offset % static_cast<std::size_t>(getpagesize());
  const std::size_t size = lead + bytes.size();
  const auto start = static_cast<off_t>(offset - lead);
  if (fallocate(descriptor, 0, start, static_cast<off_t>(size)) != 0) return false;
  void* window = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, start);
  if (window == MAP_FAILED) return false;
  std::memcpy(static_cast<std::byte*>(window) + lead, bytes.data(), bytes.size());
  munmap(window, size);
  return true;
}

}  // namespace

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  // Write through a symbolic link instead of replacing it.
  std::error_code error;
  target_ = fs::weakly_canonical(fs::absolute(path_), error);
  if (error) fail_input("cannot write {}: {}", path_.string(), error.message());
  if (fs::exists(target_) && !fs::is_regular_file(target_)) {
    fail_input("cannot write {}: it exists and is not a regular file", path_.string());
  }
  if (fs::exists(target_) && access(target_.c_str(), W_OK) != 0) {
    fail_input("cannot write {}: {}", path_.string(), std::strerror(errno));
  }
  partial_ = target_.parent_path() / fmt::format(".asterism-{:08x}{:08x}.partial",
                                                 std::random_device()(), std::random_device()());
  descriptor_ = open(partial_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail_input("cannot write {}: {}", path_.string(), std::strerror(errno));
  struct statfs system {};
  is_in_memory_ = fstatfs(descriptor_, &system) == 0 && system.f_type == TMPFS_MAGIC;
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!partial_.empty()) unlink(partial_.c_str());
}

void write_whole(int descriptor, const fs::path& name, std::uint64_t offset,
                 std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t written =
        pwrite(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) fail_run("cannot write {}: {}", name.string(), std::strerror(errno));
    bytes = bytes.subspan(static_cast<std::size_t>(written));
    offset += static_cast<std::uint64_t>(written);
  }
}

void OutputFile::write_at(std::uint64_t offset, std::span<const std::byte> bytes) const {
  // pwrite serves one thread at a time. A mapping serves all, but costs more for each page: it
  // gains only in a crowd, and never on a disk.
  constexpr std::size_t least_mapped = 65536;
  const bool is_crowded = writers_++ >= 2;
  const bool maps = is_in_memory_ && is_crowded && bytes.size() >= least_mapped;
  if (!maps || !copy_through_mapping(descriptor_, offset, bytes))
    write_whole(descriptor_, path_, offset, bytes);
  --writers_;
}

void OutputFile::close() {
  // Network file systems report a full disk only on closing.
  if (descriptor_ >= 0 && ::close(std::exchange(descriptor_, -1)) != 0) {
    fail_run("cannot write {}: {}", path_.string(), std::strerror(errno));
  }
}

void OutputFile::commit() {
  close();
  if (rename(partial_.c_str(), target_.c_str()) != 0) {
    fail_run("cannot write {}: {}", path_.string(), std::strerror(errno));
  }
  partial_.clear();
}

void check_outputs(const std::vector<fs::path>& outputs, const std::vector<fs::path>& inputs) {
  std::map<Identity, const fs::path*> input_files;
  for (const fs::path& input : inputs) input_files.emplace(identity_of(input), &input);
  input_files.erase(Identity());
  std::set<fs::path> seen;
  for (const fs::path& output : outputs) {
    if (output.empty()) continue;
    if (const auto same = input_files.find(identity_of(output)); same != input_files.end()) {
      fail_input("the output {} is also the input {}", output.string(), same->second->string());
    }
    const OutputFile trial(output);
    if (!seen.insert(fs::weakly_canonical(fs::absolute(output))).second) {
      fail_input("two outputs are both named {}", output.string());
    }
  }
}

}  // namespace asterism::runtime
